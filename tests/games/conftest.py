import pytest


@pytest.fixture
def chromium(host):
    return host.chromium
