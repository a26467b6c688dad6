"""Records with model calls in format 1, and the same once they are written in today's format."""

import json
from pathlib import Path

import pytest

from harness.board.confirm import confirm
from harness.board.results import read_results
from harness.export.export import export
from harness.models.reuse import EarlierReplies
from harness.records.reader import open_run
from harness.replay.replay import replay_run
from harness.rescoring.rescore import rescore
from harness.runner.earlier import left_by
from harness.viewer.folder import Folder
from harness.viewer.step import raw_lines, read_step
from harness.viewer.timeline import read_timeline
from tests.support import fogbox_json

STORED = Path(__file__).with_name("model-calls")
FAILED, RETRIED = map(open_run, sorted(STORED.glob("results/runs/*/*")))


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def crossed(run):
    return [entry.wire_bytes(run.frames) for entry in run.transcript()]


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    """Rescored twice, so that a record which has parts is rescored too."""
    folder = tmp_path_factory.mktemp("rescored")
    assert rescore(STORED / "results", folder / "once").runs == 1
    assert rescore(folder / "once", folder / "twice").runs == 1
    once, twice = (next(folder.glob(f"{name}/runs/*/*")) for name in ("once", "twice"))
    assert (once / "parts.jsonl").read_bytes() == (twice / "parts.jsonl").read_bytes()
    return open_run(twice)


@pytest.fixture(params=["old", "new"])
def run(request, rewritten):
    return RETRIED if request.param == "old" else rewritten


@pytest.mark.parametrize("old", [FAILED, RETRIED, open_run(STORED / "stock-agent")])
def test_an_old_run_opens_whole(old):
    stored = lines(old.folder / "transcript.jsonl")
    assert [getattr(each, "pieces", None) for each in old.transcript()] == [
        each.get("line") for each in stored
    ]
    assert (old.file.format, all(crossed(old))) == (1, True)
    assert list(old.log("model")) == lines(old.folder / "model.jsonl")


def test_the_new_form_holds_the_same(rewritten):
    assert (rewritten.file.format, crossed(rewritten)) == (2, crossed(RETRIED))
    assert list(rewritten.log("model")) == list(RETRIED.log("model"))


def test_it_replays_and_exports(run, tmp_path):
    assert replay_run(run).identical
    export(run.folder.parents[2], "chat", tmp_path / "chat.jsonl")
    assert lines(tmp_path / "chat.jsonl") == lines(STORED / "chat.jsonl")


def test_the_transcript_command_gives_whole_requests(rewritten):
    printed = fogbox_json("transcript", rewritten.folder, "--model")["requests"]
    assert printed == lines(RETRIED.folder / "model.jsonl")


def test_the_viewer_shows_each_request(run):
    folder = Folder.open(run.folder)
    timeline = read_timeline(folder, ".")
    assert (timeline.damage, timeline.loose, timeline.steps[3].label) == ([], [], "model")
    step = read_step(folder, timeline, 3)
    roles = [turn.role for turn in step.exchange.turns]
    assert (roles, len(step.call[1]["messages"])) == (["system", "user", "assistant", "user"], 4)
    assert raw_lines(timeline, 3).count(b"Think of a word") == 2 * 80


def test_the_published_board_is_confirmed():
    assert confirm(read_results(STORED / "results"), STORED / "board.json").confirmed


def test_an_old_attempts_replies_are_reused():
    earlier = EarlierReplies(left_by([FAILED]).model_logs["agent"])
    taken = [earlier.take(entry) for entry in RETRIED.log("model")]
    said = [each and each["response"]["choices"][0]["message"]["content"] for each in taken]
    assert said == ["a", "b", None]
