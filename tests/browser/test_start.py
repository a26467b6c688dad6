from datetime import datetime

import pytest

from harness.base.errors import InputError, PageError
from harness.core.actions import Press
from harness.core.ports import Setup
from harness.seeds import Seeds

WAITS = "({ready: () => window.state, truth: () => state, status: () => ({})})"
DATE = "<script>log.push(new Date().toISOString())</script>"


async def test_the_start_time_follows_the_seed_alone(play):
    game = await play(DATE)

    async def start(seed, secret):
        await game.reset(Seeds(seed * 32, secret * 32))
        [shown] = await game.truth()
        assert datetime.fromisoformat(shown) == datetime.fromisoformat(game.facts.start_time)
        return shown

    first, twin, other = await start("1", "1"), await start("1", "2"), await start("2", "1")
    assert first == twin
    assert first[:10] != other[:10]
    assert all("2025" < each < "2035" for each in (first, other))


async def test_the_game_or_the_released_rules_fix_the_start_time(play):
    fixed = await play(DATE, start_time="1999-12-31T23:00:00Z")
    assert await fixed.truth() == ["1999-12-31T23:00:00.000Z"]
    released = await play(DATE, setup=Setup(time_rules=1))
    assert await released.truth() == ["2025-01-15T12:00:00.000Z"]


@pytest.mark.parametrize(
    "reload",
    [
        "location.reload(); return {method: 'reload'}",
        "setTimeout(() => location.reload(), 200); return {method: 'reload'}",
        "location.href = location.href; await new Promise(() => {})",
    ],
)
async def test_a_game_api_may_reset_by_reloading(play, reload):
    game = await play(
        f"""<script>const level = +(sessionStorage.level ?? 1); let status = "playing";
          onkeydown = () => location.reload();
          window.gameAPI = {{ getState: () => ({{status, level, resets: sessionStorage.resets}}),
            async reset(options) {{ status = "loading"; sessionStorage.level = options.level;
              sessionStorage.resets += "!"; {reload} }} }};
          sessionStorage.resets ??= ""</script>""",
        params={"level": {"default": 3}},
        task={"field": "level", "target": 5},
    )
    assert await game.truth() == {"status": "playing", "level": 3, "resets": "!"}
    assert game.facts.blocked == ()
    await game.do(Press(key=("a",)))
    assert game.facts.blocked == ("reload",)


async def test_an_adapter_that_always_reloads_does_so_once(play):
    game = await play(
        "<script>log.push(sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1)</script>",
        adapter="({reset() { location.reload() }, truth: () => log, status: () => ({})})",
    )
    assert await game.truth() == [2]


async def test_a_service_worker_is_refused_and_the_game_goes_on(play):
    body = "<script>navigator.serviceWorker.register('sw.js').catch((e) => state = e.name)</script>"
    assert await (await play(body, adapter=WAITS)).truth() == "SecurityError"


async def test_an_entry_may_be_a_route_of_a_single_page_app(play):
    body = "<script>log.push(location.pathname); onkeydown = () => location = '/'</script>"
    game = await play(body, entry="tasks/two")
    assert await game.do(Press(key=("a",))) == ["/tasks/two"]
    with pytest.raises(InputError, match="no such file"):
        await play(body, entry="tasks/two.html")


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("<script src=../engine.js></script><script>Engine.start()</script>", "/engine.js.*404"),
        ("<script>(async () => missing())()</script>", "missing is not defined"),
        pytest.param(
            "<script>navigator.serviceWorker.register('sw.js')</script>",
            "service worker",
            marks=pytest.mark.sweep,
        ),
        pytest.param("<script>new Worker('w.js')</script>", "/w.js.*404", marks=pytest.mark.sweep),
        pytest.param(
            "<script>setInterval(() => {}, 9); fetch('a.json').then((r) => r.json())</script>",
            "/a.json.*404.*JSON",
            marks=pytest.mark.sweep,
        ),
    ],
)
async def test_a_game_that_cannot_start_says_why_without_waiting(play, body, named):
    with pytest.raises(PageError, match=f"did not start; .*{named}"):
        await play(body, adapter=WAITS, load_timeout=600)


async def test_an_adapters_fault_names_the_missing_file(play):
    adapter = "({reset: () => Engine.start(), truth() {}, status() {}})"
    with pytest.raises(InputError, match=r"Engine is not defined; the request for /engine\.js"):
        await play("<script src=engine.js></script>", adapter=adapter)
