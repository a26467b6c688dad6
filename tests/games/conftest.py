import pytest

from harness.audit.trace import Stage
from harness.runner.contest import prepare_contest


@pytest.fixture
def chromium(host):
    return host.chromium


@pytest.fixture
def stage_for(chromium, tmp_path):
    return lambda game: Stage(prepare_contest(game, "dom-assisted"), chromium, tmp_path)
