"""A board that was made from edited records is not confirmed."""

import json
import shutil

import pytest

from harness.board.build import build_report
from harness.board.confirm import confirm
from harness.board.results import read_results
from harness.suite.evaluate import evaluate
from tests.stored.test_release_0_1 import RELEASE
from tests.suite.fixtures import press, write_agent, write_game, write_suite
from tests.support import fogbox

HANOI = {"game": "text/tower-of-hanoi", "params": {"difficulty": 1}}
AGENTS = {
    # Wins its first game, and gives up the second.
    "half": """for number, game in enumerate(games()):
    for move in ["A C", "A B", "C B", "A C", "B A", "B C", "A C"] * (number == 0):
        game.call("play", move=move)""",
    "crash": "game = next(games()); game.call('play', move='A B'); import os; os._exit(1)",
}


def play(folder):
    return evaluate(folder / "suite.yaml", folder / "out", backend="bubblewrap", audit=False)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    for name, code in AGENTS.items():
        (folder / f"{name}.py").write_text(f"from sandbox.sdk import games\n{code}\n")
    agents = [f"{name}.py" for name in AGENTS]
    write_suite(folder, games=[HANOI], agents=agents, seeds=1, games_per_run=2)
    play(folder)
    return folder


@pytest.fixture
def folder(played, tmp_path):
    return shutil.copytree(played, tmp_path / "copy")


def publish_and_confirm(out):
    board = out.with_name("board.json")
    board.write_text(json.dumps(build_report(read_results(out)).as_json()))
    return confirm(read_results(out), board)


def edit(out, agent, *, game=None, **changes):
    (path,) = out.glob(f"runs/*_{agent}_*/00000-1/run.json") if agent else [out / "run.json"]
    file = json.loads(path.read_text())
    (file["result"] if game is None else file["result"]["games"][game]).update(changes)
    path.write_text(json.dumps(file))


def test_honest_records_are_confirmed_with_a_list_of_what_is_not_covered(folder):
    assert publish_and_confirm(folder / "out").replayed == 2
    done = fogbox("board", folder / "out", "--confirm", folder / "board.json")
    assert (done.returncode, done.stdout[:9]) == (0, "Confirmed")
    assert "that no run or suite was deleted" in done.stdout.partition("does not cover")[2]


FAULT = {"status": "infra_error", "success": None, "score": None}
MACHINE = FAULT | {"cause": "The browser died", "ruling": {"fault": "machine", "evidence": ""}}
GAME = FAULT | {"cause": "It broke", "ruling": {"fault": "game", "evidence": "", "final": True}}


@pytest.mark.parametrize(
    ("agent", "changes", "finding"),
    [
        ("half", {"steps": 1}, "records 1 steps, but its logs show 8"),
        ("half", {"tokens": 7}, "records 7 tokens, but its logs show 0"),
        ("half", {"cost": 0.5}, "records a cost of 0.5, but its logs show 0"),
        ("half", {"game": 1, "success": True}, "another result for game 2"),
        ("half", {"game": 1, "score": 1}, "another result for game 2"),
        ("half", {"game": 1, "ended_by": "abort"}, "a game that has no result"),
        ("half", FAULT, "records none"),
        ("half", MACHINE, "shows every game ended"),
        ("half", MACHINE | {"games": []}, "shows every game ended"),
        ("crash", {"game": 0, "ended_by": "game", "success": True}, "end is not in its transcript"),
        ("crash", FAULT, "though the game was not at fault"),
        ("crash", FAULT | {"ruling": None}, "the fault that it records is the agent's"),
        ("crash", GAME, "does not recur on replay"),
    ],
)
def test_an_edited_result_is_found(folder, agent, changes, finding):
    edit(folder / "out", agent, **changes)
    play(folder)
    assert finding in "\n".join(publish_and_confirm(folder / "out").mismatches)


def test_a_win_that_is_forged_in_every_file_fails_its_replay(folder):
    edit(folder / "out", "half", game=1, success=True)
    (path,) = folder.glob("out/runs/*_half_*/*/truth.jsonl")
    *entries, last = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*entries, last.replace('"success": false', '"success": true')]))
    assert "the replay gives another truth" in publish_and_confirm(folder / "out").mismatches[0]


def test_a_win_cannot_be_kept_from_an_attempt_that_never_was(folder):
    (path,) = folder.glob("out/runs/*_half_*/*/run.json")
    edit(folder / "out", "crash", kept=json.loads(path.read_text())["result"]["games"][:1])
    assert "not those of its earlier" in publish_and_confirm(folder / "out").mismatches[0]


def test_a_fault_that_leaves_no_evidence_is_named_and_not_covered(folder):
    edit(folder / "out", "crash", **MACHINE)
    play(folder)
    found = publish_and_confirm(folder / "out")
    assert found.confirmed
    assert [each for each in found.not_covered if "_crash_" in each and "00000-1" in each]


def test_a_game_that_ended_cannot_pass_as_interrupted(folder):
    edit(folder / "out", "half", status="unfinished", games=[])
    assert "had ended" in publish_and_confirm(folder / "out").unchecked[0]


def test_a_game_kept_from_an_interrupted_attempt_is_replayed(folder):
    (attempt,) = folder.glob("out/runs/*_half_*/*")
    for name, length in (("transcript.jsonl", 15), ("truth.jsonl", 8)):
        lines = (attempt / name).read_text().splitlines(keepends=True)
        (attempt / name).write_text("".join(lines[:length]))
    first = json.loads((attempt / "run.json").read_text())["result"]["games"][:1]
    edit(attempt, None, status="unfinished", games=first)
    assert play(folder).played == 1
    found = publish_and_confirm(folder / "out")
    assert (found.confirmed, found.replayed) == (True, 3)


@pytest.mark.parametrize("log", ["model.jsonl", "truth.jsonl", "transcript.jsonl"])
def test_tokens_are_held_to_every_log(tmp_path, log):
    run = shutil.copytree(RELEASE / "runs/text-model", tmp_path / "out/run")
    assert publish_and_confirm(tmp_path / "out").confirmed
    text = (run / log).read_text()
    (run / log).write_text(text.replace('tokens": 120', 'tokens": 1').replace(":120", ":1"))
    if log == "model.jsonl":
        (run / log).write_text(text.replace('"input": 100', '"input": 1'))
    assert "disagree on the tokens" in publish_and_confirm(tmp_path / "out").mismatches[0]


def test_a_page_of_the_release_is_confirmed():
    assert confirm(read_results(RELEASE / "results"), RELEASE / "text-board.html").confirmed


@pytest.mark.sweep
@pytest.mark.parametrize("label", [MACHINE, GAME])
def test_a_page_that_the_agent_hung_cannot_pass_for_a_fault(tmp_path, label):
    write_game(tmp_path / "tiny")
    write_agent(tmp_path / "hang.py", press("h"))
    write_suite(tmp_path, games=["tiny"], agents=["hang.py"], seeds=1)
    play(tmp_path)
    assert publish_and_confirm(tmp_path / "out").confirmed
    edit(tmp_path / "out", "hang", **label)
    assert "the fault is the agent's" in publish_and_confirm(tmp_path / "out").mismatches[0]


def test_every_repeat_is_checked_and_none_can_be_a_copy(tmp_path):
    write_suite(tmp_path, seeds=1, repeats=2)
    play(tmp_path)
    assert publish_and_confirm(tmp_path / "out").replayed == 2
    first, second = sorted(tmp_path.glob("out/runs/*/*"))
    shutil.copytree(first, second, dirs_exist_ok=True)
    assert "the same id" in publish_and_confirm(tmp_path / "out").mismatches[0]
