import pytest

from harness.audit.trace import Stage
from harness.runner.plan import prepare_scenario


@pytest.fixture
def chromium(host):
    return host.chromium


@pytest.fixture
def stage_for(chromium, tmp_path):
    return lambda game: Stage(prepare_scenario(game, "dom-assisted"), chromium, tmp_path)
