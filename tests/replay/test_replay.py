import json

import pytest
from PIL import Image

import harness
from harness.replay.replay import replay
from tests.runner.inline_agents import SDK, play
from tests.support import fogbox, fogbox_json

AGENT = f"""{SDK}
for game in games():
    game.call("press", key="a")
    game.call("nonsense")
    game.call("exec", code="import os; press(key='a'); print(os.urandom(8))")
    game.call("exec", code="import os; os._exit(1)")
    game.call("exec", code="while True: press(key='a')")
"""


@pytest.fixture
async def run(host, tmp_path):
    return await play(host, tmp_path, AGENT, "code-exec", games=2)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_a_run_replays_and_makes_a_gif(run, tmp_path):
    moved = (tmp_path / "game").rename(tmp_path / "moved")
    assert fogbox("replay", run.folder).returncode == 2
    report = fogbox_json("replay", run.folder, "--game", moved, "--gif", tmp_path / "run.gif")
    assert (report["identical"], report["steps"]) == (True, 14)
    assert Image.open(tmp_path / "run.gif").n_frames == 8

    edit(moved / "index.html", "++score", "++score + '!'")
    report = fogbox_json("replay", run.folder, "--game", moved, status=1)
    assert (report["identical"], report["build_changed"]) == (False, True)
    assert (report["difference"]["step"], report["difference"]["part"]) == (1, "frame")


async def test_an_altered_record_is_found_out(host, run):
    frame = run.frames.path(next(run.transcript()).frame).relative_to(run.folder)
    original = json.loads((run.folder / "run.json").read_text())
    better = original | {"result": original["result"] | {"score": 99}}
    for name, alter, part in [
        ("truth.jsonl", lambda data: data.replace(b'"hidden": "', b'"hidden": "0'), "truth"),
        ("transcript.jsonl", lambda data: data.replace(b'"endTick":6', b'"endTick":7'), "message"),
        ("transcript.jsonl", lambda data: data.replace(b'"name":"wait"', b'"name":"w"'), "message"),
        ("manifest.json", lambda data: data.replace(b'"steps":300', b'"steps":301'), "header"),
        ("run.json", lambda data: json.dumps(better).encode(), "result"),
        (frame, lambda data: data + b"\0", "frame"),
    ]:
        path = run.folder / name
        kept = path.read_bytes()
        path.write_bytes(alter(kept))
        outcome = await replay(harness.open_run(run.folder), host.chromium)
        path.write_bytes(kept)
        assert (outcome.identical, outcome.difference.part) == (False, part)


@pytest.mark.parametrize(
    ("last", "status", "page_fault"),
    [
        ("raise SystemExit", "agent_error", False),
        ("game.call('press', key='h')", "agent_error", True),
    ],
)
async def test_a_failed_run_replays_to_its_failure(host, tmp_path, last, status, page_fault):
    run = await play(
        host, tmp_path, f"{SDK}game = next(games())\ngame.call('press', key='a')\n{last}"
    )
    outcome = await replay(run, host.chromium)
    assert (run.status, outcome.identical, outcome.page_fault) == (status, True, page_fault)


async def test_a_tools_wording_and_schema_may_have_changed_since(host, tmp_path):
    run = await play(host, tmp_path, f"{SDK}next(games()).call('stop')")
    edit(run.folder / "transcript.jsonl", '"description":"', '"description":"In other words: ')
    edit(run.folder / "transcript.jsonl", '"inputSchema":{', '"inputSchema":{"title":"Old",')
    assert (await replay(run, host.chromium)).identical
