import json

import pytest

from harness.base.errors import FogboxError, GameError, InputError
from harness.core.actions import Click, Press, Wait
from harness.core.scene import Status

SCORED = "({truth: () => score, status: () => ({done: over, success: over, score})})"


@pytest.mark.parametrize(
    "ending",
    [
        "over = true; setTimeout(wipe, 20)",
        "over = true; alert('Game over'); wipe()",
        "over = true; location.reload()",
        "over = true; onkeyup = wipe",
        "setTimeout(() => over = true, 3); setTimeout(wipe, 4)",
        "over = true; requestAnimationFrame(wipe)",
    ],
)
async def test_an_ending_that_is_wiped_still_counts(play, ending):
    game = await play(
        f"""<script>let over = false, score = 0; const wipe = () => {{ over = false; score = 0 }};
        onkeydown = () => {{ score = 7; {ending} }}</script>""",
        adapter=SCORED,
    )
    await game.do(Press(key=("a",)))
    assert await game.status() == Status(True, True, 7)


async def test_every_method_may_be_async(play):
    game = await play(
        """<script>let level; requestAnimationFrame(() => setTimeout(async () =>
          level = await (await fetch("level.json")).json(), 1000))</script>""",
        files={"level.json": "3"},
        given={"size": 4},
        adapter="""// a comment
        ({async ready() { return level },
          async reset({params}) {
            await new Promise((go) => setTimeout(go, 500)); log.push(level * params.size) },
          async goal() { return "Reach " + log },
          async truth() { return new Set([await (await fetch("level.json")).json()]) },
          async status() { return {score: 1.5} }, async shown() { return {score: 1} },
          async events() { return log.splice(0) }, async revealed() { return null },
          async solution() { return "Go left." }});""",
    )
    assert (game.goal, game.scene.shown, game.scene.events) == ("Reach 12", {"score": 1}, [12])
    insight = await game.ports.oracle.hidden_state()
    assert (insight.truth, insight.declares_revealed) == ([3], True)
    assert await game.ports.oracle.solution() == "Go left."
    assert await game.status() == Status(score=1.5)


async def test_a_bare_object_may_await_timers_while_the_game_stands_still(play):
    game = await play(
        "<script>let beats = 0; setInterval(() => beats++, 10)</script>",
        adapter="""/* no brackets */ {
          async truth() {
            await new Promise((go) => setTimeout(go, 30));
            await new Promise(requestAnimationFrame);
            return beats },
          async status() { await new Promise((go) => setTimeout(go)); return {done: beats > 30} },
        };""",
    )
    assert [await game.truth(), await game.do(Wait(ticks=6))] == [1, 11]
    assert await game.do(Wait(ticks=600)) == 31
    assert (await game.status()).done


async def test_ready_may_wait_for_reset(play):
    game = await play(
        adapter="""({reset() { setTimeout(() => log.push(1), 100) }, ready: () => log.length,
          truth: () => log, status: () => ({})})"""
    )
    assert await game.truth() == [1]


async def test_truth_is_evaluated_only_for_insight(play):
    game = await play(adapter="({truth: () => log.push(0), status: () => ({})})")
    await game.ports.player.act(Wait())
    await game.ports.player.observe()
    await game.status()
    assert await game.truth() == 1


@pytest.mark.parametrize(
    ("adapter", "cause"),
    [
        ("truth() {},\n status() {}", "one expression"),
        ("({truth() {}})", "status must be a function"),
        ("({truth() {}, status: () => ({}), reset() { nope }})", r"reset\(\) threw ReferenceError"),
        ("({truth() {}, status: () => true})", r"status\(\) must give"),
        ("({truth() {}, status: () => ({score: NaN})})", "score must be a number"),
        ("({truth() {}, status: () => ({}), shown: () => window})", "not JSON"),
    ],
)
async def test_a_faulty_adapter_is_named(play, adapter, cause):
    with pytest.raises(InputError, match=cause):
        await play(adapter=adapter)


async def test_a_game_that_never_loads_says_what_it_waits_for(play):
    with pytest.raises(FogboxError, match=r"load_timeout.*ready\(\).*engine is not defined.*oops"):
        await play(
            "<script>setInterval(() => {}, 99); oops</script>",
            adapter="({ready: () => engine, truth() {}, status() {}})",
            load_timeout=3,
        )


async def test_a_fault_in_play_is_no_result(play):
    game = await play(
        "<script>let state = {}; onclick = () => state = null</script>",
        adapter="({truth() {}, status: () => ({done: state.over})})",
    )
    with pytest.raises(GameError, match=r"status\(\) threw TypeError"):
        await game.do(Click(x=1, y=1))


async def test_a_game_api_needs_no_adapter(play):
    game = await play(
        """<script>let points = -1; onkeydown = (e) => points += Number(e.key) || -4;
        window.gameAPI = {async init() {}, async reset() { points = 10 }, getState: () =>
          ({status: "playing", terminal: {isTerminal: false}, game_state: {points}})}</script>""",
        task={"field": "game_state.points", "start": 10, "target": 20},
    )
    truth = await game.do(Press(key=("5",)), Press(key=("x",)))
    assert '"points": 11' in json.dumps(truth)
    assert await game.status() == Status(False, False, 0.5)
    await game.do(Press(key=("9",)))
    assert await game.status() == Status(True, True, 1)
