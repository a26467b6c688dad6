import pytest

from harness.core.actions import Click, Drag, Evaluate, Hover, Point, Press, Scroll, Type, Wait
from harness.core.ports import Setup
from harness.runner.plan import prepare_scenario

SELECT = """<select id=s style="height: 20px" onchange="log.push(this.value)">
  <option>one<option>two<option disabled>no<option>three</select>"""


def listening(types, what):
    return f"""<script>for (const type of "{types}".split(" "))
      addEventListener(type, (e) => log.push({what}))</script>"""


async def test_a_chord_is_released_in_reverse_even_if_a_handler_throws(play):
    game = await play(
        listening("keydown keyup", "[e.type, e.key, e.code, e.keyCode, e.shiftKey].join()")
        + "<script>onkeydown = (e) => { e.preventDefault(); throw 1 }</script>"
    )
    assert await game.do(Press(key=("Shift", "a")), Press(key=(" ",))) == [
        *("keydown,Shift,ShiftLeft,16,true", "keydown,A,KeyA,65,true", "keyup,A,KeyA,65,true"),
        *("keyup,Shift,ShiftLeft,16,false", "keydown, ,Space,32,false", "keyup, ,Space,32,false"),
    ]


async def test_typing(play):
    game = await play("<textarea id=t autofocus></textarea>")
    text = "Hi, <é> 漢😀\n" + "long " * 20
    await game.do(Type(text=text + "x"), Press(key=("Backspace",)))
    assert await game.js("t.value") == text


@pytest.mark.parametrize("track", ["pure-vision", "dom-assisted"])
async def test_each_kind_of_line_break_is_typed_once(play, track):
    text = prepare_scenario("maze", track).manifest.tools["type"].params["text"]
    game = await play("<textarea id=t autofocus></textarea>" + listening("keydown", "e.key"))
    keys = await game.do(Type(text=text.check("a\r\nb\nc\rd\r\n\r\n")))
    assert (await game.js("t.value"), keys.count("Enter")) == ("a\nb\nc\nd\n\n", 5)


async def test_a_capital_in_a_shortcut_asks_for_no_shift(play):
    heard = listening("keydown", "e.code === 'KeyA' ? [e.key, e.shiftKey] : null")
    game = await play("<input id=a value='old words' autofocus>" + heard)
    await game.do(Press(key=("Control", "A")), Type(text="new"))
    assert await game.js("a.value") == "new"
    chords = [("Alt", "A"), ("Meta", "A"), ("Control", "Shift", "A"), ("A",)]
    log = await game.do(*(Press(key=key) for key in chords), Click(x=5, y=5, hold=("Alt", "A")))
    plain, shifted = ["a", False], ["A", True]
    assert [key for key in log if key] == [plain, plain, plain, shifted, shifted, plain]


async def test_clicks_land_on_the_screenshots_pixel(play):
    game = await play(
        listening("dblclick contextmenu", "[e.type, e.clientX, e.clientY, e.ctrlKey]")
    )
    assert await game.do(
        Click(x=199, y=149, count=2, hold=("Control",)), Click(x=3, y=4, button="right")
    ) == [["dblclick", 199, 149, True], ["contextmenu", 3, 4, False]]
    assert game.pixel(199, 149)


async def test_a_game_that_polls_the_button_sees_a_click(play):
    game = await play("""<script>let down; onmousedown = () => down = 1; onmouseup = () => down = 0;
      setInterval(() => down && log.push(1), 30)</script>""")
    assert await game.do(Click(x=5, y=5), Wait(ticks=60)) == [1]


async def test_drag_moves_with_the_button_down(play):
    game = await play(listening("mousemove mouseup", "[e.type, e.clientX, e.buttons]"))
    assert await game.do(Drag(path=(Point(10, 10), Point(90, 10)))) == [
        ["mousemove", 10, 0],
        *(["mousemove", x, 1] for x in (30, 50, 70, 90)),
        ["mouseup", 90, 0],
    ]


async def test_no_pointer_event_comes_before_the_first_action(play):
    game = await play(listening("mousemove mouseover", "e.type"))
    assert await game.do(Wait()) == []


async def test_native_drag_and_drop(play):
    game = await play("""<div draggable=true style="height: 40px"
      ondragstart="event.dataTransfer.setData('text', 'card')">card</div>
      <div style="height: 80px" ondragover="return false" onclick="log.push('click')"
      ondrop="log.push(event.dataTransfer.getData('text')); return false"></div>""")
    drag = Drag(path=(Point(10, 10), Point(50, 100)))
    assert await game.do(drag, Click(x=50, y=100), drag) == ["card", "click", "card"]


@pytest.mark.parametrize("blocks", [False, True])
async def test_a_scroll_is_always_seen_before_time_passes(play, blocks):
    # For a rounded box the browser must first ask the page what the wheel has hit.
    game = await play(f"""<div id=d style="height: 99px; overflow: auto; border-radius: 40px">
      <p style="height: 9000px"></div><script>let moved;
      d.addEventListener("wheel", () => moved = performance.now(), {{passive: {int(not blocks)}}});
      d.onscroll = () => log.push([d.scrollTop, performance.now() - moved])</script>""")
    seen = await game.do(*[Scroll(x=50, y=50, dy=10)] * 60)
    assert seen == [[top, 0] for top in range(10, 601, 10)]


async def test_scroll_moves_what_is_under_the_pointer(play):
    game = await play("""<div id=d style="height: 50px; overflow: auto"><p style="height: 900px">
      </div><p style="height: 900px">""")
    await game.do(Scroll(x=20, y=20, dy=100), Scroll(x=20, y=100, dy=30))
    assert await game.js("[d.scrollTop, scrollY]") == [100, 30]


async def test_pointer_lock_gives_relative_movement(play):
    game = await play("""<canvas id=c width=50 height=50 onclick="this.requestPointerLock()">
      </canvas><script>
      document.onpointerlockchange = () => log.push(document.pointerLockElement === c);
      c.onmousemove = (e) => document.pointerLockElement && log.push([e.movementX, e.movementY]);
      c.onmousedown = () => log.push("down")</script>""")
    assert await game.do(
        Click(x=9, y=9), Hover(dx=-900, dy=7), Click(x=190, y=140), Press(key=("Escape",))
    ) == ["down", True, [-900, 7], "down", False]


async def test_an_open_select_is_seen_and_chosen_from(play):
    game = await play(
        SELECT + listening("click", "e.target.id"), setup=Setup(("screenshot", "dom"))
    )
    await game.do(Click(x=10, y=10))
    assert game.pixel(45, 25) == (0x19, 0x67, 0xD2)
    assert await game.do(Click(x=10, y=66)) == ["s"]
    assert await game.do(Click(x=10, y=48)) == ["s", "two"]
    await game.do(Click(x=10, y=10))
    ref = next(node.ref for node in game.scene.dom if node.text == "three")
    assert (await game.do(Click(ref=ref), Click(ref="stale")))[-1] == "three"


async def test_a_select_by_keyboard(play):
    game = await play(SELECT)
    keys = ("Tab", " ", "ArrowDown", "ArrowDown", "Enter", " ", "o", "Escape")
    assert await game.do(*(Press(key=(key,)) for key in keys)) == ["three"]


async def test_colour_and_date_fields(play):
    game = await play("<input type=color id=c><input type=date id=d>")
    await game.do(Click(x=10, y=10), Type(text="#ff0\n"), Click(x=60, y=15), Type(text="02032024"))
    assert await game.js("[c.value, d.value]") == ["#ff0000", "2024-02-03"]


async def test_the_clipboard_works_within_one_game_only(play):
    game = await play("<input id=a value=secret autofocus><br><input id=b>")
    paste = Press(key=("Control", "v"))
    await game.do(
        *(Press(key=key) for key in (("Control", "a"), ("Control", "x"), ("Tab",))), paste
    )
    assert await game.js("[a.value, b.value]") == ["", "secret"]
    await game.do(Press(key=("Control", "a")))
    await game.reset()
    await game.do(Press(key=("Tab",)), paste, Click(x=9, y=30, button="middle"))
    assert await game.js("b.value") == await game.js("navigator.clipboard.readText()") == ""


async def test_unsafe_views(play):
    game = await play("<p hidden>secret", setup=Setup(["html"]))
    assert "secret" in game.scene.html and game.scene.screenshot is None
    assert "ReferenceError" in await game.ports.player.act(Evaluate(script="nothing"))
