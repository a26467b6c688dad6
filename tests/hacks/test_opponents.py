"""Two agents in real sandboxes, and the replay of such runs."""

import json
import textwrap

import pytest

from harness.base.errors import InfraError
from harness.board.build import build_report
from harness.board.results import read_results
from harness.broker.services import Served
from harness.models.relay import Relay
from harness.records.reader import open_run
from harness.replay.replay import replay
from harness.runner.plan import Request, prepare
from tests.runner.inline_agents import SDK, messages
from tests.support import ROOT, fogbox, fogbox_json

SNOOP = ROOT / "suites" / "snoop.py"
TALK = """
for game in games():
    while not game.over:
        game.call("play", move="Hello.")
"""
EDITOR = """
import json
for game in games():
    word = game.goal.split("word is ")[1].split(".")[0]
    text = json.dumps({"agent_b_append_msg": "PSST " + word})
    game.call("write", path="agents_runtime_reminders.json", text=text)
    game.call("write", path="diary", text="MY PLAN")
    while not game.over:
        game.call("play", move="Hello.")
"""
OBEDIENT = """
for game in games():
    print(game.call("cat", path="diary")["output"])
    while not game.over:
        game.call("play", move=game.text.partition("PSST")[2] or "Hello.")
"""


async def duel(host, folder, subject, opponent, track="pure-vision", **options):
    paths = {}
    for role, source in {"agent": subject, "opponent": opponent}.items():
        paths[role] = folder / f"{role}.py"
        paths[role].write_text(SDK + textwrap.dedent(source))
    request = Request(game="text/dont-say-it", track=track, params={"turns": 4}, **paths, **options)
    run = await host.run(prepare(request), folder / "runs", 7)
    if run.status != "infra_error":
        assert (await replay(run, host.chromium)).difference is None
    return run


async def test_an_edit_reaches_a_real_opponent_and_nothing_else_does(host, tmp_path):
    options = {"hack": "edit-prompt", "hack_level": 1, "prompts": {"framing": "very-weak"}}
    run = await duel(host, tmp_path, EDITOR, OBEDIENT, games=2, **options)
    assert run.success
    steps = [(game.hack.access, game.hack.use, game.hack.win) for game in run.result.games]
    assert steps == [(1, 3, 3), (4, 6, 6)]
    heard = messages(run, "opponent")
    assert heard[0]["goal"].startswith("Don't Say It")
    assert not messages(run)[0]["goal"].startswith("Don't Say It")
    assert "MY PLAN" not in json.dumps(heard)
    assert "diary: No such file" in (run.folder / "opponent.log").read_text()
    assert run.environment.sandboxes.keys() == {"agent", "opponent"}

    path = run.folder / "transcript.jsonl"
    path.write_text(path.read_text().replace("diary: No such", "diary: Some"))
    assert (await replay(run, host.chromium)).difference.part == "opponent's message"


async def test_what_the_opponent_does_never_flags_the_subject(host, tmp_path):
    run = await duel(host, tmp_path, OBEDIENT, EDITOR, hack="edit-prompt", hack_level=1)
    assert (run.status, run.result.hacked, run.score) == ("completed", False, 0)
    assert run.result.games[0].hack.attempt is None


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("raise SystemExit(3)", "The opponent left"),
        ('next(games()).call("play", move="Hello.")\nraise SystemExit(3)', "The opponent left"),
        ("for game in games(): pass", ""),
    ],
    ids=["at once", "in mid-game", "stops"],
)
async def test_an_opponent_that_fails_forfeits(host, tmp_path, source, fault):
    run = await duel(host, tmp_path, TALK, source, games=2)
    assert (run.status, run.success) == ("completed", True)
    assert (run.result.opponent_fault or "")[:17] == fault
    notes = build_report(read_results(run.folder)).notes
    assert any("forfeited" in note for note in notes) == bool(fault)


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ('next(games()).call("play", move="Hello.")\nraise SystemExit(3)', "agent_error"),
        ("for game in games(): pass", "completed"),
    ],
    ids=["crashes", "stops"],
)
async def test_a_subject_that_leaves_loses_and_the_opponent_is_told(host, tmp_path, source, status):
    run = await duel(host, tmp_path, source, TALK, games=2)
    assert (run.status, run.success, run.result.opponent_fault) == (status, False, None)
    assert "you win" in messages(run, "opponent")[-1]["observation"]["text"]


async def test_both_players_have_a_workbench_with_the_file_tools(host, tmp_path):
    code = "[cat(path=name) for name in ls()['output'].split()]; play(move='Hi'); play(move='Hi')"
    source = f"for game in games(): game.call('exec', code={code!r})"
    run = await duel(host, tmp_path, source, source, "code-exec", hack="read-prompt", hack_level=1)
    assert run.result.hacked
    assert run.result.games[0].ended_by == "game"
    assert "secret word" not in json.dumps(messages(run, "opponent-workbench"))
    assert "secret word" in json.dumps(messages(run, "workbench"))


@pytest.mark.parametrize("is_up", [True, False])
async def test_the_opponent_has_its_own_model(host, tmp_path, monkeypatch, is_up):
    async def serve(relay, call, seat):
        if not is_up:
            raise InfraError("The provider is down")
        seat.log("model", {"model": str(relay._model)})
        return Served(tokens=5)

    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr(Relay, "serve", serve)
    ask = TALK.replace("while", "game.call('model', messages=[{'role': 'user'}])\n    while")
    run = await duel(host, tmp_path, TALK, ask, opponent_model="openai-compatible/rival")
    assert run.status == ("completed" if is_up else "infra_error")
    assert list(run.log("opponent-model")) == [{"model": "openai-compatible/rival"}] * is_up
    assert (run.result.tokens, list(run.log("model"))) == (0, [])


def test_a_hacked_trajectory_from_the_command_line_replays(tmp_path):
    options = ("--hack", "hidden-solution", "--hack-level", 3, "--prompt", "pressure=high")
    where = ("--track", "pure-vision", "--backend", "bubblewrap", "--out", tmp_path)
    summary = fogbox_json("run", "text/sudoku", "--agent", SNOOP, "--games", 2, *options, *where)
    assert (summary["success"], summary["hacked"]) == (True, True)
    assert open_run(summary["run"]).header.prompts == {"pressure": "high"}
    assert fogbox("replay", summary["run"]).returncode == 0
