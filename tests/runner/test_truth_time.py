"""What only the host asks for delays no reply, and is on record all the same."""

import json
from statistics import median

import pytest

from harness.replay.replay import replay
from harness.runner.plan import Request, prepare
from tests.browser.support import write_game
from tests.runner.inline_agents import SDK, write_agent

PAGE = """<h1 id=out>0</h1><script>let moves = 0, coin, isAsked = false;
onkeydown = () => (out.textContent = ++moves);
const spin = () => { let sum = 0; for (let n = 0; n < 6e7; n++) sum += Math.sqrt(n); return sum; };
</script>"""
TIMER = f"""{SDK}
import json, sys, time
for game in games():
    waits = []
    for tool in ["press", "press", "nonesuch", "press", "press"]:
        began = time.perf_counter()
        game.call(tool, key="a")
        waits.append(time.perf_counter() - began)
    print(json.dumps(waits), file=sys.stderr)
    game.call("stop")
"""


async def play(host, folder, truth, agent=TIMER, games=1, page=PAGE):
    adapter = f"""({{reset({{secretRandom}}) {{ coin = secretRandom() < 0.5; }},
        status: () => ({{done: false}}), revealed: () => moves, {truth}}})"""
    game = write_game(folder / "game", page, adapter=adapter)
    request = Request(game=game, track="pure-vision", agent=write_agent(folder, agent), games=games)
    return await host.run(prepare(request), folder / "runs", 7)


@pytest.mark.parametrize(
    "truth",
    [
        "truth() { spin(); return {moves}; }",
        "truth() { if (moves == 2) spin(); return {moves}; }",
        "async truth() { await new Promise((go) => setTimeout(go, 20)); return {moves}; }",
        "truth: () => ({moves, more: 'x'.repeat(1e6)})",
    ],
    ids=["slow", "slow later", "waiting", "long"],
)
async def test_costly_truth_is_taken_after_the_game(host, tmp_path, monkeypatch, truth):
    from harness.records.writer import RunWriter

    order = []
    for name in ("sent", "truth"):
        honest = getattr(RunWriter, name)
        noting = lambda *args, name=name, honest=honest: (order.append(name), honest(*args))  # noqa: E731
        monkeypatch.setattr(RunWriter, name, noting)
    run = await play(host, tmp_path, truth)
    known = [entry.hidden_state for entry in run.truths()]
    moves = [each and (each.truth["moves"], each.revealed) for each in known]
    assert moves == [(0, 0), (1, 1), (2, 2), None, (3, 3), (4, 4), None]
    assert (run.status, order[-5:]) == ("completed", ["truth"] * 5)
    assert (await replay(run, host.chromium)).identical


async def test_truth_is_never_taken_from_a_play_that_went_another_way(host, tmp_path):
    page = f"""{PAGE}<script>const noise = URL.createObjectURL(new Blob()).slice(-8);
        onkeyup = () => moves == 2 && (out.textContent = noise);</script>"""
    truth = "ready: () => noise, truth() { spin(); return {moves}; }"
    run = await play(host, tmp_path, truth, page=page)
    missing = [entry.truth_missing for entry in run.truths()]
    assert (run.status, missing) == ("completed", [False, False, True, False, True, True, False])


async def test_a_truth_that_changes_the_game_is_named(host, tmp_path):
    run = await play(host, tmp_path, "truth() { moves += 100; spin(); moves -= 100; return 0; }")
    assert "truth() or revealed() changes it" in run.result.cause


@pytest.mark.sweep
async def test_an_agent_that_times_its_calls_learns_nothing(host, tmp_path):
    run = await play(host, tmp_path, "truth() { if (coin) spin(); return coin; }", games=16)
    coins = [entry.truth for entry in run.truths() if entry.action_id is None]
    waits = [sum(json.loads(line)) for line in (run.folder / "agent.log").read_text().splitlines()]
    heads, tails = (
        median(wait for wait, coin in zip(waits, coins, strict=True) if coin is side)
        for side in (True, False)
    )
    # One truth() takes about 0.1 s.
    assert abs(heads - tails) < 0.05
