"""Each way in which a run can end without a result, and that an agent gains nothing by it."""

import asyncio
import json
import os
import signal
import subprocess
from functools import partial

import pytest

import harness
from harness.base.errors import InfraError, PageError
from harness.board.build import build_report
from harness.board.results import read_results
from harness.board.text import render_terminal
from harness.browser.controller import Controller
from harness.games.text.match import Match
from harness.games.text.table import TextPorts
from harness.replay.replay import replay
from harness.runner.live import LiveRun
from harness.suite import schedule
from harness.suite.evaluate import evaluate
from tests.board.records import write_run
from tests.runner import breakable
from tests.runner.inline_agents import SDK, write_agent
from tests.suite.fixtures import wait_until, write_suite
from tests.support import FOGBOX

sweep = partial(pytest.param, marks=pytest.mark.sweep)
HANOI = {"game": "text/tower-of-hanoi", "params": {"difficulty": 1}}
SOLVE = '[g.call("play", move=m) for m in "A C,A B,C B,A C,B A,B C,A C".split(",")]'


@pytest.fixture(autouse=True)
def _hasty(monkeypatch):
    monkeypatch.setattr("harness.browser.game_page.SPIN_SECONDS", 0.5)
    monkeypatch.setattr(schedule, "PAUSE_SECONDS", 0)


async def press(host, folder, *games, more="", adapter=None):
    """Each of `games` holds the keys for one game, which is then stopped."""
    game = breakable.write_game(folder / "game", more)
    if adapter:
        (game / "adapter.js").write_text(adapter)
    source = f"{SDK}for g, keys in zip(games(), {games!r}):\n"
    source += (
        "    for key in keys: g.over or g.call('press', key=key)\n    g.over or g.call('stop')"
    )
    request = {"game": game, "track": "pure-vision", "agent": write_agent(folder, source)}
    plan = harness.prepare(harness.Request(**request, games=len(games)))
    return await host.run(plan, folder / "out", 7)


def row_of(folder):
    (board,) = build_report(read_results(folder / "out")).boards
    return board.rows[0]


async def assert_agrees(run, host):
    assert harness.open_run(run.folder).file == run.file
    outcome = await replay(run, host.chromium)
    assert outcome.identical, outcome


def play_suite(folder, source, **keys):
    agent = write_agent(folder, SDK + source)
    suite = write_suite(folder, **{"games": [HANOI], "agents": [agent.name], "seeds": 1} | keys)
    return evaluate(suite, folder / "out", audit=False, backend="bubblewrap")


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("t", "line 2: truth() threw ReferenceError"),
        ("s", "line 3: status() threw"),
        sweep("r", "line 4: revealed() threw"),
        sweep("d", "line 5: shown() threw"),
        sweep("e", "line 6: events() threw"),
        sweep("y", "ran without a break"),
        sweep("n", "must be a number"),
        sweep("i", "must be a number"),
    ],
)
async def test_breaking_the_game_earns_neither_credit_nor_a_retry(host, tmp_path, key, cause):
    run = await press(host, tmp_path, "w", key + "w", "w")
    ruling = run.result.ruling
    assert (run.status, run.success, ruling.fault) == ("infra_error", None, "game")
    assert run.result.counts and cause in run.result.cause
    row = row_of(tmp_path)
    assert (row.success, row.undecided, row.agent_errors, row.infra_errors) == (1 / 3, 1, 0, 0)
    assert cause in render_terminal(build_report(read_results(tmp_path / "out")))
    await assert_agrees(run, host)


@pytest.mark.parametrize("key", ["d", sweep("t"), sweep("r"), sweep("e"), sweep("z")])
async def test_a_result_that_status_gave_stands(host, tmp_path, key):
    run = await press(host, tmp_path, "x" + key, "l")
    assert (run.status, run.score, run.result.ruling.fault) == ("completed", 0.5, "game")
    row = row_of(tmp_path)
    assert (row.success, row.undecided, len(row.game_faults)) == (0.5, 0, 1)
    await assert_agrees(run, host)


async def test_a_score_outside_the_range_voids_that_game_alone(host, tmp_path):
    run = await press(host, tmp_path, "o", "w")
    assert (run.status, run.score, run.result.counts) == ("infra_error", None, True)
    assert "outside 0 to 1" in run.result.cause
    assert (row_of(tmp_path).success, row_of(tmp_path).score) == (0.5, 0.5)
    await assert_agrees(run, host)


async def test_an_adapter_that_fails_at_a_later_deal_gives_no_second_try(host, tmp_path):
    second = harness.seeds.Seeds.from_root(7, 1).seed
    adapter = breakable.ADAPTER.replace(
        "({", f"({{reset({{seed}}) {{ seed == '{second}' && no; }},"
    )
    run = await press(host, tmp_path, "l", "w", adapter=adapter)
    assert (run.result.ruling.fault, run.result.counts) == ("game", True)
    assert "line 1: reset() threw" in run.result.cause
    await assert_agrees(run, host)


async def test_a_hang_is_a_loss_in_a_game_that_does_not_repeat(host, tmp_path):
    noise = "<script>deal.textContent = URL.createObjectURL(new Blob()).slice(-8)</script>"
    run = await press(host, tmp_path, "w", "aaah", more=noise)
    assert (run.status, run.score, run.result.ruling.fault) == ("agent_error", 0.5, "agent")
    assert row_of(tmp_path).success == 0.5


async def test_a_crash_that_does_not_recur_is_nobodys_loss(host, tmp_path, monkeypatch):
    act, crashes = Controller.act, [PageError("The game's page crashed")] * 2

    async def crash_twice(self, action):
        if crashes:
            raise crashes.pop()
        return await act(self, action)

    monkeypatch.setattr(Controller, "act", crash_twice)
    run = await press(host, tmp_path, "w")
    assert (run.status, run.result.ruling.fault) == ("infra_error", "machine")
    assert not run.result.counts


def test_an_exception_in_a_text_games_rules_is_played_once(tmp_path, monkeypatch):
    monkeypatch.setattr(Match, "play", lambda *_: 1 / 0)
    for played in (1, 0):
        summary = play_suite(tmp_path, "next(games()).call('play', move='x')")
        assert (summary.played, summary.undecided, summary.agent_errors) == (played, 1, 0)
    (fault,) = row_of(tmp_path).game_faults
    assert "of test_rulings.py, ZeroDivisionError" in fault


def test_a_bug_of_the_hosts_that_calls_reach_gives_no_second_try(tmp_path, monkeypatch):
    monkeypatch.setattr(TextPorts, "act", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        play_suite(tmp_path, "next(games()).call('play', move='x')")
    again = play_suite(tmp_path, "next(games()).call('play', move='x')")
    assert (again.played, again.undecided, row_of(tmp_path).success) == (0, 1, 0)


def test_games_won_before_a_crash_stand(tmp_path):
    source = f"for n, g in enumerate(games()):\n    assert n < 2\n    {SOLVE}"
    assert play_suite(tmp_path, source, games_per_run=5).agent_errors == 1
    (record,) = tmp_path.glob("out/runs/*/*/run.json")
    row = row_of(tmp_path)
    assert row.success == row.raw_score == harness.open_run(record).score == 0.4


SUICIDES = {
    "itself": "os.kill(os.getpid(), 9)",
    "its group": "os.killpg(0, 9)",
    "its init": "[os.kill(1, n) for n in (15, 2, 9)]; os._exit(137)",
}


@pytest.mark.parametrize("way", SUICIDES)
async def test_an_agent_cannot_pass_for_killed_from_outside(each_host, tmp_path, way):
    source = f"import os, contextlib\ninput()\nwith contextlib.suppress(OSError): {SUICIDES[way]}"
    request = harness.Request(**HANOI, track="pure-vision", agent=write_agent(tmp_path, source))
    run = await each_host.run(harness.prepare(request), tmp_path / "out")
    assert (run.status, run.result.ruling.fault) == ("agent_error", "agent")


def test_a_retry_keeps_the_games_that_had_ended(tmp_path, monkeypatch):
    reset, deals = TextPorts.reset, []

    async def fail_once(self, seeds, params):
        deals.append(seeds)
        if len(deals) == 2:
            raise InfraError("The disk hiccuped")
        # In the first attempt the agent is told to give up.
        return await reset(self, seeds, params) + " Give up." * (len(deals) == 1)

    monkeypatch.setattr(TextPorts, "reset", fail_once)
    source = f"for g in games():\n    'Give up' in g.goal or {SOLVE}"
    assert play_suite(tmp_path, source, games_per_run=2).retries == 1
    second = harness.open_run(max(tmp_path.glob("out/runs/*/*/run.json")))
    assert [game.success for game in second.result.games] == [True, True]
    assert (second.success, second.score, row_of(tmp_path).success) == (False, 0.5, 0.5)
    assert harness.replay.replay.replay_run(second).identical


def test_a_fault_after_the_last_game_changes_nothing(tmp_path, monkeypatch):
    async def fail(*_):
        raise InfraError("The engine is down")

    monkeypatch.setattr(LiveRun, "_see_off", fail)
    assert play_suite(tmp_path, "for g in games(): pass").retries == 0
    # As if the command had been killed just before it ruled.
    (record,) = tmp_path.glob("out/runs/*/*/run.json")
    file = json.loads(record.read_text())
    file["result"] |= {"status": "unfinished", "ruling": None, "cause": None}
    record.write_text(json.dumps(file))
    assert play_suite(tmp_path, "for g in games(): pass").completed == 1
    assert [(e.status, e.success) for e in read_results(tmp_path / "out").attempts] == [
        ("completed", 0)
    ]


@pytest.mark.parametrize("processes", ["1", sweep("2")])
def test_ctrl_c_is_no_fault(tmp_path, processes):
    breakable.write_game(tmp_path / "game")
    write_agent(tmp_path, "import time\ntime.sleep(600)")
    suite = write_suite(tmp_path, games=["game"], agents=["my_agent.py"])
    options = "--no-audit", "--workers", "2", "--processes", processes
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [FOGBOX, "eval", suite, "--out", tmp_path / "out", *options]
    with subprocess.Popen(command, preexec_fn=heed, start_new_session=True) as started:
        logs = partial(tmp_path.glob, "out/runs/*/*/truth.jsonl")
        wait_until(lambda: sum(bool(each.stat().st_size) for each in logs()) == 2)
        # As a terminal does, to the whole group that this test started.
        os.killpg(started.pid, signal.SIGINT)
    row = row_of(tmp_path)
    assert (row.missing, row.infra_errors, row.agent_errors) == (2, 0, 0)


def test_intervals_and_ranks_allow_for_either_result(tmp_path):
    for seed in range(12):
        write_run(tmp_path / "out", "winner", seed, True)
        write_run(tmp_path / "out", "loser", seed, False)
        write_run(tmp_path / "out", "breaker", seed, False, status="infra_error")
    for record in tmp_path.glob("out/**/run.json"):
        if (file := json.loads(record.read_text()))["header"]["agent"]["name"] == "breaker":
            file["result"]["games"][0]["ended_by"] = "abort"
            file["result"]["ruling"] = {"fault": "game", "evidence": "", "final": True}
            file["result"]["cause"] = f"/home/me/game/judge.py raised on {'ab' * 16}"
            record.write_text(json.dumps(file))
    (board,) = build_report(read_results(tmp_path / "out")).boards
    rows = {row.agent: row for row in board.rows}
    assert [rows[name].rank for name in ("winner", "breaker", "loser")] == [(1, 2), (1, 3), (2, 3)]
    assert (rows["breaker"].success, rows["breaker"].success_interval) == (0, (0, 1))
    assert rows["breaker"].game_faults == {"…/judge.py raised on …": 12}


async def test_in_gymnasium_a_hang_ends_the_episode_as_a_loss(tmp_path):
    gym = pytest.importorskip("harness.gym.env")

    def episode():
        game = breakable.write_game(tmp_path / "game")
        with gym.FogboxEnv(game, "pure-vision", actions="keys") as env:
            env.reset(seed=1)
            return env.step(env.keys.index("h"))[1:4], env.last_run.status

    assert await asyncio.to_thread(episode) == ((0, True, False), "agent_error")
