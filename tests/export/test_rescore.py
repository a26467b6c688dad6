import hashlib

import pytest

from harness.base.errors import InputError
from harness.board.build import build_report
from harness.board.results import read_results
from harness.records.reader import open_run
from harness.replay.replay import replay_run
from harness.rescoring.rescore import rescore
from harness.suite.evaluate import evaluate
from tests.runner.inline_agents import SDK, write_game
from tests.suite.fixtures import write_suite
from tests.support import ROOT, fogbox, fogbox_json

PRESSES = (
    SDK
    + """
for game in games():
    for _ in range({count}):
        if not game.over:
            game.call("press", key="a")
    {then}
"""
)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def digest(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(bytes(path) + path.read_bytes() for path in files)).digest()


def wins(folder):
    (board,) = build_report(read_results(folder)).boards
    return {row.agent: (row.success, row.missing) for row in board.rows}


@pytest.fixture
def suite(tmp_path):
    """Three presses win. `three` wins, `two` gives up and `crash` fails after two."""
    write_game(tmp_path / "game")
    scripts = {"three": (3, "pass"), "two": (2, "pass"), "crash": (2, "raise SystemExit(1)")}
    for name, (count, then) in scripts.items():
        (tmp_path / f"{name}.py").write_text(PRESSES.format(count=count, then=then))
    path = write_suite(tmp_path, games=["game"], agents=[f"{n}.py" for n in scripts], seeds=1)
    evaluate(path, tmp_path / "old", backend="bubblewrap", audit=False)
    return path


def test_a_mended_judge_changes_results_and_leaves_the_old_folder(suite, tmp_path):
    before = digest(tmp_path / "old")
    edit(tmp_path / "game/adapter.js", "success: score >= 3", "success: score == 2")
    found = fogbox_json("rescore", tmp_path / "old", "--out", tmp_path / "new")
    assert (found["runs"], found["changed"], found["not_rescored"]) == (3, 2, [])
    assert wins(tmp_path / "new") == {"three": (0, 0), "two": (1, 0), "crash": (0, 0)}
    assert digest(tmp_path / "old") == before
    assert "Rescored: 3 run(s)" in fogbox("board", tmp_path / "new").stdout
    assert evaluate(suite, tmp_path / "new", audit=False).played == 0

    # A game that now ends sooner had the same calls until then.
    edit(tmp_path / "game/adapter.js", "done: score >= 3", "done: score >= 2")
    assert rescore(tmp_path / "old", tmp_path / "sooner").changed == 3
    assert set(wins(tmp_path / "sooner").values()) == {(1, 0)}
    for each in read_results(tmp_path / "sooner").attempts:
        assert replay_run(open_run(tmp_path / "sooner" / each.path)).identical


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("index.html", "= ++score;", "= ++score == 3 ? 3 : score + '!';", "frame at step 1"),
        ("adapter.js", "done: score >= 3", "done: score >= 4", "message at step 3"),
    ],
    ids=["it looks otherwise", "it goes on"],
)
def test_a_run_that_saw_otherwise_is_left_to_be_played(suite, tmp_path, file, old, new, cause):
    edit(tmp_path / "game" / file, old, new)
    found = rescore(tmp_path / "old", tmp_path / "new")
    assert found.not_rescored and all(cause in each["cause"] for each in found.not_rescored)
    assert wins(tmp_path / "new")["three"] == (None, 1)
    again = evaluate(suite, tmp_path / "new", backend="bubblewrap", audit=False)
    assert (again.played, again.completed) == (len(found.not_rescored), 3)


def test_released_runs_rescore_unchanged(tmp_path):
    stored = ROOT / "tests/stored/release-0.1/runs"
    found = rescore(stored, tmp_path / "new")
    # Frames follow the browser's build.
    assert all("frame" in each["cause"] for each in found.not_rescored)
    assert (found.runs + len(found.not_rescored), found.changed) == (5, 0)
    for out, cause in ((stored / "x", "is inside"), (tmp_path / "new", "is not empty")):
        with pytest.raises(InputError, match=cause):
            rescore(stored, out)
