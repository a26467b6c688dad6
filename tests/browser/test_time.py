import asyncio
import io
import subprocess
import sys
import time

import pytest
from PIL import Image

from harness.core.actions import Click, Hover, Press, Scroll, Type, Wait
from harness.core.ports import Setup
from harness.seeds import Seeds
from tests.browser.support import png

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
ON_KEY = "<script>const mark = (what) => log.push([what, Math.round(performance.now() - from)]);"
ON_KEY += "let from; onkeydown = () => { from = performance.now(); begin() }</script>"
START = "2025-01-15T12:00:00Z"
TAP = Press(key=("a",), ticks=0)


def gif():
    data = io.BytesIO()
    first, second = (Image.new("RGB", (20, 20), colour) for colour in (RED, BLUE))
    first.save(data, "GIF", save_all=True, append_images=[second], duration=500, loop=0)
    return data.getvalue()


async def test_a_key_held_for_30_ticks_is_down_for_30_frames(play):
    game = await play("""<script>let down; onkeydown = () => down = 1; onkeyup = () => down = 0;
      (function loop(t) { if (down) log.push(t); requestAnimationFrame(loop) })()</script>""")
    times = await game.do(Press(key=("ArrowUp",), ticks=30), Wait(ticks=10))
    assert len(times) == 30
    assert times[-1] - times[0] == pytest.approx(29_000 / 60)


async def test_timers_run_in_order_at_their_own_time(play):
    game = await play(f"""{ON_KEY}<script>function begin() {{
      setTimeout(mark, 100, "late");
      clearTimeout(setTimeout(mark, 5, "cancelled"));
      setTimeout(() => {{ Promise.resolve("promise").then(mark); throw 1 }}, 10);
      setTimeout("mark('text')", 10);
      const id = setInterval(() => (mark("interval"), log.length > 5 && clearInterval(id)), 40);
      const channel = new MessageChannel();
      channel.port1.onmessage = () => mark("channel");
      channel.port2.postMessage(0);
      requestIdleCallback(() => mark("idle"));
    }}</script>""")
    assert await game.do(TAP, Wait(ticks=6)) == [
        *(["channel", 0], ["promise", 10], ["text", 10], ["idle", 16]),
        *(["interval", 40], ["interval", 80], ["late", 100]),
    ]


async def test_work_of_no_delay_cannot_stop_time(play):
    game = await play("""<script>(function again() { setTimeout(again) })();
      onkeydown = () => { const end = Date.now() + 50; while (Date.now() < end); log.push(1) }
      </script>""")
    assert await game.do(Press(key=("a",))) == [1]


async def test_date_zone_locale_and_scale_are_fixed(play):
    game = await play("<script>log.push(new Date().toISOString())</script>", start_time=START)
    assert await game.do(Wait(ticks=59)) == ["2025-01-15T12:00:00.000Z"]
    assert await game.js("""[new Date().toLocaleTimeString("de"), Intl.DateTimeFormat().format(),
      navigator.language, devicePixelRatio, new Event("x").timeStamp]""") == [
        *("12:00:01", "1/15/2025", "en-US", 1, 1000)
    ]
    cookie = "(document.cookie = `a=1; expires=${new Date(Date.now() + 1e6).toUTCString()}`"
    assert await game.js(f"{cookie}, document.cookie)") == "a=1"


async def test_randomness_follows_every_bit_of_its_own_seed(play):
    game = await play(
        """<script>log.push([Math.random(), crypto.randomUUID(),
          ...crypto.getRandomValues(new Uint32Array(2))])</script>""",
        adapter="""({reset: ({secretRandom}) => log.push(secretRandom()),
          truth: () => log, status: () => ({})})""",
    )

    async def draws(seed, secret):
        await game.reset(Seeds(seed, secret))
        return await game.truth()

    same = "5" * 32
    visible, hidden = await draws(same, same)
    for other in ("4" + same[1:], same[1:] + "4"):
        assert (twin := await draws(same, other))[0] == visible and twin[1] != hidden
        assert (twin := await draws(other, same))[1] == hidden
        assert all(a != b for a, b in zip(twin[0], visible, strict=True))


async def test_animations_move_by_ticks_and_end_on_time(play):
    game = await play(f"""{ON_KEY}<style>@keyframes go {{ to {{ translate: 100px }} }}
      div {{ width: 10px; height: 10px; background: red; transition: opacity .2s }}</style>
      <div id=a></div><div id=b></div><div id=c></div><script>
      const shadow = c.attachShadow({{mode: "closed"}}); shadow.innerHTML = "<p>";
      function begin() {{
        a.style.animation = "go 1s linear"; a.onanimationend = () => mark("animation");
        b.style.opacity = 0; b.ontransitionend = () => mark("transition");
        shadow.firstChild.animate({{opacity: 0}}, 700).finished.then(() => mark("script"));
      }}</script>""")
    await game.do(TAP, Wait(ticks=30))
    assert [game.pixel(x, 5) for x in (49, 50, 59, 60)] == [WHITE, RED, RED, WHITE]
    assert await game.do(Wait(ticks=100)) == [
        *(["transition", 200], ["script", 700], ["animation", 1000])
    ]


async def test_frames_share_the_clock_and_may_be_detached(play):
    inner = "<script>setInterval(() => top.eval('log').push(performance.now()), 100)</script>"
    game = await play(
        """<iframe src=inner.html></iframe>
        <script>setTimeout(() => document.querySelector("iframe").remove(), 350)</script>""",
        files={"inner.html": inner},
        setup=Setup(("screenshot", "dom")),
    )
    assert await game.do(Wait(ticks=60)) == [100, 200, 300]


async def test_loading_takes_no_game_time_and_ends_in_order(play):
    game = await play(
        f"""{ON_KEY}<script>function begin() {{
          fetch("big.txt").then(() => mark("fetch"));
          const request = new XMLHttpRequest();
          request.onload = () => mark("xhr " + request.responseText);
          request.open("GET", "small.txt"); request.send();
          Object.assign(new Image(), {{onload: () => mark("image"), src: "a.png"}});
          Object.assign(new Image(), {{src: "none.png", onerror: () => mark("missing")}});
          const other = Object.assign(new Image(), {{src: "a.png?2"}});
          other.decode().then(() => mark("decoded"));
          setTimeout(() => document.body.append(Object.assign(document.createElement("script"),
            {{src: "late.js"}})), 100);
          setTimeout(() => indexedDB.open("saves").onsuccess = () => mark("database"), 200);
          document.documentElement.style.background = "url(a.png?3)";
        }}</script>""",
        files={"big.txt": "x" * 3_000_000, "small.txt": "s", "a.png": png(BLUE)}
        | {"late.js": "mark('script')"},
    )
    await game.do(TAP)
    assert game.pixel(5, 5) == BLUE
    assert await game.do(Wait(ticks=30)) == [
        *([what, 0] for what in ("fetch", "xhr s", "image", "missing", "decoded")),
        *(["script", 100], ["database", 200]),
    ]


async def test_animated_images_follow_ticks(play):
    game = await play(
        """<img src=a.gif><br><svg width=200 height=20><rect width=10 height=20 fill=red>
        <animate attributeName=x from=0 to=120 dur=2s /></rect></svg>""",
        files={"a.gif": gif()},
    )
    await asyncio.sleep(0.6)
    await game.do(Wait(ticks=6))
    assert game.pixel(5, 5) == RED
    await game.do(Wait(ticks=33))
    assert game.pixel(5, 5) == (BLUE if "shell" in game.facts.browser else RED)
    assert [game.pixel(x, 30) for x in (38, 45, 52)] == [WHITE, RED, WHITE]


BUSY = """<style>button { transition: background .5s } button:hover { background: red }
  #spin { animation: spin 1.3s infinite; width: 30px } @keyframes spin { to { rotate: 1turn } }
  html { scroll-behavior: smooth }</style>
  <input size=5><button onclick="box.scrollTo({top: 70, behavior: 'smooth'})">Go</button>
  <progress style="width: 30px"></progress><div id=spin>spin</div>
  <img src=a.gif><canvas id=c width=50 height=30>
  </canvas><div id=box style="overflow: auto; height: 60px"><p style="height: 400px">a<br>b</div>
  <script>(function draw(t) { const g = c.getContext("2d"); g.clearRect(0, 0, 50, 30);
    g.fillText(Math.random() + Date.now() % 1000, 0, 20); requestAnimationFrame(draw) })();
  for (const type of ["scroll", "click", "wheel", "mouseover", "keydown"])
    addEventListener(type, (e) => log.push([type, e.timeStamp]), true)</script>"""


async def test_frames_do_not_depend_on_think_time_or_load(play):
    actions = [Click(x=10, y=10), Type(text="hi"), Wait(), Hover(x=85, y=10), Click(x=85, y=10)]
    actions += [Scroll(x=50, y=110, dy=40), Scroll(dy=-15), Press(key=("Tab",)), Wait(ticks=50)]
    quick = await play(BUSY, files={"a.gif": gif()})
    truth = await quick.do(*actions)
    await quick.close()
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as load:
        try:
            slow = await play(BUSY, files={"a.gif": gif()})
            for action in actions:
                await asyncio.sleep(0.3)
                await slow.do(action)
        finally:
            load.kill()
    assert await slow.truth() == truth
    assert [a == b for a, b in zip(quick.frames, slow.frames, strict=True)] == [True] * 10
    assert len(set(quick.frames)) == 10


async def test_an_invalid_field_takes_the_focus_and_nothing_moves(play):
    game = await play("<form><button>Send</button><input id=a required size=5></form>")
    await game.do(Click(x=9, y=9), Wait(ticks=30))
    assert await game.js("document.activeElement.id") == "a"
    assert game.frames[1] == game.frames[2]


async def test_what_is_not_stepped_is_named(play):
    game = await play(
        """<iframe src="data:text/html,x" style="margin: 9px"></iframe>
        <script>new Worker("w.js").postMessage(new SharedArrayBuffer(1));
        setTimeout(() => Object.assign(new Audio(), {srcObject: new MediaStream()}).play());
        onclick = () => import("./w.js")</script>""",
        files={"w.js": ""},
    )
    assert game.facts.unstepped == ("audio", "frame of another origin", "shared memory")
    await game.do(Click(x=1, y=1))
    assert "module loaded in play" in game.facts.unstepped
    await game.close()
    assert (await play("<p>still")).facts.unstepped == ()


async def test_realtime_runs_while_the_agent_thinks(play):
    game = await play(
        "<script>(function loop() { log.push(1); requestAnimationFrame(loop) })()</script>",
        setup=Setup(time_mode="realtime"),
    )
    before = len(await game.truth())
    await asyncio.sleep(0.5)
    assert len(await game.truth()) > before
    began = time.monotonic()
    await game.do(Wait(ticks=30), Hover(x=5, y=5), Click(x=9, y=9))
    assert time.monotonic() - began >= 0.5
    assert game.pixel(5, 5) == WHITE
