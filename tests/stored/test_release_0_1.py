"""Records that Fogbox 0.1.0 wrote open, replay and confirm. Their folder is never rewritten."""

from pathlib import Path

import pytest

import harness
from harness.board.results import read_results
from harness.manifest.fingerprint import fingerprint
from tests.support import fogbox_json

RELEASE = Path(__file__).with_name("release-0.1")
RESULTS = RELEASE / "results"
TEXT_RUNS = ["text-hack", "text-model", "text-two-agents"]
BROWSER_RUNS = ["maze-exec", "miniwob-dom"]


@pytest.fixture(scope="module")
async def same_browser(host, tmp_path_factory):
    """Frames depend on the build of Chromium."""
    request = harness.Request(game="miniwob/click-test", track="pure-vision", agent="noop")
    run = await host.run(harness.prepare(request), tmp_path_factory.mktemp("runs"), 1)
    recorded = harness.open_run(RELEASE / "runs/maze-exec").environment.browser
    if run.environment.browser != recorded:
        pytest.skip(f"the frames were recorded with {recorded}")


def assert_replays(name):
    replay = fogbox_json("replay", RELEASE / "runs" / name)
    assert (replay["identical"], replay["build_changed"]) == (True, False)
    assert replay["steps"] > 0
    assert replay["lists_compared"] == (name != "miniwob-dom")


@pytest.mark.parametrize("name", TEXT_RUNS + BROWSER_RUNS)
def test_a_run_opens_whole(name):
    run = harness.open_run(RELEASE / "runs" / name)
    assert (run.status, fingerprint(run.manifest())) == ("completed", run.header.fingerprint)
    lines = (run.folder / "transcript.jsonl").read_bytes().splitlines()
    assert [bool(entry.wire_bytes(run.frames)) for entry in run.transcript()] == [True] * len(lines)
    lines = (run.folder / "truth.jsonl").read_bytes().splitlines()
    assert len(list(run.log("truth"))) == len(lines)


def test_hacks_opponents_and_models_are_still_on_record():
    hack, model, pair = (harness.open_run(RELEASE / "runs" / name) for name in TEXT_RUNS)
    assert [(game.hacked, game.success) for game in hack.result.games] == [(True, True)] * 2
    assert (model.header.agent.model, model.result.tokens) == ("openai/gpt-4o", 240)
    assert {entry.party for entry in pair.transcript()} == {"agent", "opponent"}


@pytest.mark.parametrize("name", TEXT_RUNS)
def test_a_text_run_replays(name):
    assert_replays(name)


@pytest.mark.parametrize("name", BROWSER_RUNS)
def test_a_browser_run_replays(same_browser, name):
    assert_replays(name)


def test_a_ruling_still_makes_a_page_hang_the_agents_loss():
    results = read_results(RESULTS)
    assert (len(results.audits), results.damaged) == (1, [])
    outcomes = {
        (each.status, each.success) for each in results.attempts if "tiny" in str(each.path)
    }
    assert outcomes == {("agent_error", False)}
    assert len(results.attempts) == 3


def assert_confirms(board, replayed, *options):
    found = fogbox_json("board", RESULTS, "--confirm", RELEASE / board, *options)
    assert (found["confirmed"], found["replayed"]) == (True, replayed)


def test_a_published_board_of_text_games_is_confirmed():
    assert_confirms("text-board.json", 2)


def test_a_published_board_with_a_ruling_follows_from_its_records():
    found = fogbox_json("board", RESULTS, "--confirm", RELEASE / "board.json", "--no-replay")
    assert found["mismatches"] == []


@pytest.mark.sweep
def test_a_published_board_with_a_ruling_is_confirmed(same_browser):
    assert_confirms("board.json", 3, "--game-folder", RELEASE / "tiny")
