"""Stock games repeat byte for byte, and twins look alike until something is revealed."""

import subprocess
import sys
from dataclasses import replace

import pytest

from harness.audit.trace import Script
from harness.authoring.check import check_game, compare_repeat, compare_twins, random_script
from harness.runner.plan import prepare_scenario
from harness.runner.scripted import Step, call_line
from harness.seeds import Seeds
from tests.games.table import STOCK

IDLE = [Step(call_line("wait", ticks=600))] * 3
START = Step(call_line("press", key="ArrowRight"))


@pytest.mark.parametrize("name", STOCK)
async def test_it_repeats_under_cpu_load_and_its_twins_look_alike(stage_for, name):
    stage, seeds = stage_for(name), Seeds.from_root(1)
    script = Script("mix", (*IDLE, START, *(await random_script(stage, seeds, 16)).steps))
    first = await stage.play(script, seeds)
    assert len({moment.scene.screenshot for moment in first.moments}) > 1

    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as load:
        try:
            again, twin = await stage.play_all(script, [seeds, replace(seeds, secret="f" * 32)])
        finally:
            load.kill()
    assert compare_repeat(first, again).result == "pass", compare_repeat(first, again)
    assert compare_twins(first, [twin]).result == "pass", compare_twins(first, [twin])
    assert twin.sent()[: len(IDLE) + 1] == first.sent()[: len(IDLE) + 1]


@pytest.mark.sweep
@pytest.mark.parametrize("root", range(4))
@pytest.mark.parametrize("name", STOCK)
async def test_longer_play_on_more_seeds(chromium, name, root):
    report = await check_game(prepare_scenario(name, "dom-assisted"), chromium, root, steps=80)
    assert [check.result for check in report.checks] == ["pass"] * 3, report
    assert not report.notes
