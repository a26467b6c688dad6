import os

import pytest

from harness.isolation.backends import BACKENDS
from harness.runner.host import Host
from tests.isolation.backends import required

# No test reads or fills the user's cache of audits. Those that need one name their own.
os.environ["FOGBOX_AUDIT_CACHE"] = "off"


@pytest.fixture(scope="session")
async def host():
    """One browser for the whole session, and the backend that starts fastest."""
    async with Host("bubblewrap") as shared:
        yield shared


@pytest.fixture(scope="session", params=BACKENDS)
async def backend(request):
    async with required(request.param) as opened:
        yield opened


@pytest.fixture(scope="session")
async def each_host(backend):
    async with Host(backend.name) as own:
        yield own
