import json
import shutil
from itertools import pairwise

import pytest
from ag_ui.core import Event
from pydantic import TypeAdapter

from harness.base.errors import InputError
from harness.recording.check import check_file
from harness.recording.export import export_run
from harness.recording.reading import read
from harness.recording.story import ToldCall
from tests.runner.inline_agents import SDK, messages, play
from tests.support import fogbox_json

OFFICIAL = TypeAdapter(Event)
ODD_LINES = [b"\xff\xfe\x00\x1b", b'{"tool":""}', b'{"tool":"x","args":{"__proto__":-0.0}}']
TWO_GAMES = f"""
import sys
out, replies = sys.stdout.buffer, sys.stdin.buffer
win = [b'{{"tool":"press","args":{{"key":"a"}}}}'] * 3
huge = [("😀\\x01" * 150_000).encode()]
for lines in ({ODD_LINES!r} + win, huge + [b"?"] * 1800 + win):
    replies.readline()
    for line in lines:
        out.write(line + b"\\n")
        out.flush()
        replies.readline()
"""


@pytest.fixture(scope="module")
async def long_run(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    run = await play(host, folder, TWO_GAMES, games=2, budgets={"refused_calls": 5000})
    assert run.success
    return run


def stories(files):
    for file in files:
        for entry in read(file.name, file.read_bytes()):
            assert not OFFICIAL.validate_python(entry.event).model_extra
    return [check_file(file).story for file in files]


def calls(parts):
    return [item for part in parts for item in part.timeline if isinstance(item, ToldCall)]


def test_a_long_run_becomes_linked_recordings_that_lose_nothing(long_run, tmp_path):
    files = export_run(long_run.folder, tmp_path)
    parts = stories(files)
    assert len(parts) > 2
    assert sorted(tmp_path.iterdir()) == files
    for before, after in pairwise(parts):
        assert after.first["parentRunId"] == before.first["runId"]
        assert before.last["result"] == {"continuedIn": after.first["runId"]}
    assert all(check_file(file).report().error is None for file in files)

    told, sent = calls(parts), messages(long_run)
    replies = [message for message in sent if message["type"] != "start"]
    assert [json.loads(call.result) for call in told] == replies
    assert [call.id for call in told] == [reply["receipt"]["actionId"] for reply in replies]
    assert [(call.name, call.text) for call in told[:4]] == [
        ("(not a call)", "\\xff\\xfe\x00\x1b"),
        ("(not a call)", '{"tool":""}'),
        ("x", '{"__proto__":-0.0}'),
        ("press", '{"key":"a"}'),
    ]
    name = json.loads(told[6].text)["inMessagesNamed"]
    pieces = [item.text for part in parts for item in part.timeline if item.name == name]
    assert "".join(pieces) == "😀\x01" * 150_000
    assert parts[-1].last["result"] == {"status": "completed"}
    assert parts[-1].state["gameNumber"] == 2
    assert parts[-1].state["screenshot"] == sent[-1]["observation"]["screenshot"]

    text = "".join(file.read_text() for file in files)
    assert next(long_run.log("truth"))["truth"]["hidden"] not in text
    assert "iVBOR" not in text


async def test_a_failed_run_with_code_in_every_form(host, tmp_path):
    code = "press(key='a'); wait(ticks=1)"
    source = f"{SDK}next(games()).call('exec', code={code!r})\nraise SystemExit(4)"
    run = await play(host, tmp_path, source, "code-exec")
    files = [*export_run(run.folder, tmp_path, "json"), *export_run(run.folder, tmp_path, "jsonl")]
    printed = fogbox_json("export", run.folder, "--format", "SSE", cwd=tmp_path)["files"]
    first, *others = stories([*files, tmp_path / printed[0]])
    assert others == [first, first]
    assert (first.ending, first.last["code"]) == ("failed", "agent_error")
    assert run.result.cause not in files[0].read_text()
    assert [(call.name, call.id) for call in calls([first])] == [
        ("press", "action-2"),
        ("wait", "action-3"),
        ("exec", "action-1"),
    ]


def copy_with(run, folder, change_lines):
    shutil.copytree(run.folder, folder)
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | {"result": {}}))
    transcript = folder / "transcript.jsonl"
    transcript.write_text("".join(change_lines(transcript.read_text().splitlines(True))))
    return folder


@pytest.mark.parametrize("kept", [0, 4])
def test_a_run_cut_short_is_a_failure(long_run, tmp_path, kept):
    cut = copy_with(long_run, tmp_path / "run", lambda lines: [*lines[:kept], lines[kept][:9]])
    [story] = stories(export_run(cut, tmp_path))
    assert story.last["code"] == "unfinished"
    assert [call.result is None for call in calls([story])] == [False, True][:kept]


def test_values_outside_the_profile_and_opponents_stay_out_of_the_state(long_run, tmp_path):
    observation = {"text": "\ud800", "reward": -0.0, "state": {"constructor": 1}}
    entries = [
        {"to": "agent", "message": {"type": "start", "goal": "g", "observation": observation}},
        {"to": "opponent", "message": {"type": "start", "goal": "its word", "observation": {}}},
    ]
    odd = copy_with(long_run, tmp_path / "run", lambda _: [json.dumps(e) + "\n" for e in entries])
    [story] = stories(export_run(odd, tmp_path))
    assert story.state["omitted"] == ["reward", "state", "text"]
    assert [json.loads(item.text) for item in story.timeline] == [entries[0]["message"]]


def test_a_damaged_record_leaves_no_files(long_run, tmp_path):
    damaged = copy_with(long_run, tmp_path / "run", lambda lines: [*lines[:20], "{\n"])
    with pytest.raises(InputError, match=r"transcript\.jsonl:21"):
        export_run(damaged, tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())
