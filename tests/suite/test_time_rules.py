"""Runs under the release's rules of time and under today's never share a row."""

import json
import shutil
from pathlib import Path

import pytest

from harness.board.build import build_report
from harness.board.results import read_results
from harness.suite.expand import load_suite
from harness.suite.identity import identify
from tests.browser.support import write_game
from tests.support import fogbox_json

RELEASE = Path(__file__).parents[1] / "stored/release-0.1"


def write_suite(folder, games, seeds):
    suite = {"games": games, "tracks": ["pure-vision"], "agents": ["noop"], "seeds": seeds}
    (folder / "suite.yaml").write_text(json.dumps(suite))
    return folder / "suite.yaml"


def test_a_released_folder_goes_on_by_its_own_rules(tmp_path):
    shutil.copytree(RELEASE / "results", tmp_path / "old")
    suite = write_suite(tmp_path, [str(RELEASE / "tiny"), "maze"], 2)
    resumed, fresh = (load_suite(suite, tmp_path / out).cells for out in ("old", "new"))
    assert [cell.header.game.time_rules for cell in (*resumed, *fresh)] == [1, 2, 2, 2]
    assert resumed[0].plan.scenario.setup().time_rules == 1
    assert identify(resumed[0].header).task != identify(fresh[0].header).task


@pytest.mark.sweep
def test_a_board_counts_seeds_that_gave_one_deal_as_one_trial(tmp_path):
    body = "<script>log.push(Date.now())</script>"
    write_game(tmp_path / "fixed", body, name="fixed", start_time="2025-01-15")
    write_game(tmp_path / "varied", body, name="varied")
    suite = write_suite(tmp_path, ["./fixed", "./varied"], 3)
    fogbox_json("eval", suite, "--out", tmp_path / "out", "--no-audit")
    report = build_report(read_results(tmp_path / "out"))
    assert any("same deal in fixed." in note for note in report.notes)
    highs = [game.rows[0].success_interval[1] for game in report.boards[0].games]
    assert highs == pytest.approx([0.793, 0.561], abs=0.001)
