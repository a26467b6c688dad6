import pytest

from harness.core.actions import Click, Hover, Press, Scroll, Type, Wait
from harness.core.ports import Setup

SEEING = Setup(("screenshot", "dom"))
CITIES = """<form onsubmit="log.push('sent'); return false"><input id=f list=o
  onchange="log.push(value)"></form><datalist id=o><option>Lisbon<option>Oslo<option>Lima
  <option disabled>Lille<option value=DUB>Dublin</datalist>
  <button style="position: fixed; top: 125px" onclick="log.push('button')">Go</button>"""
TITLES = """<div title="Opens at nine" style="height: 60px" onclick="log.push('click')">
  <p style="margin: 0">Hours</p><p title="" style="margin: 0">None</p></div>
  <svg width=40 height=30><rect width=40 height=30 /><title>A <tspan>chart</tspan></title></svg>
  <button disabled title="<b>Not yet" style="position: fixed; right: 0; bottom: 0">Pay</button>"""
FORM = """<form><input id=a value=x required><br><input id=b required><br><input id=c required>
  <button hidden></button></form>"""


def seen(game):
    return " ".join(node.text for node in game.scene.dom)


def keys(*names):
    return [Press(key=tuple(name.split("+"))) for name in names]


async def pick(game, *labels):
    for label in labels:
        await game.do(Click(ref=[node.ref for node in game.scene.dom if node.text == label][-1]))


async def test_suggestions_follow_what_is_typed_and_are_chosen_by_key(play):
    game = await play(CITIES, setup=SEEING)
    await game.do(Click(x=20, y=10))
    assert "Oslo" in seen(game)
    await game.do(Type(text="li"))
    assert all(city in seen(game) for city in ("Lisbon", "Lima", "Dublin"))
    assert "Oslo" not in seen(game) and "Lille" not in seen(game)
    assert await game.do(*keys("ArrowDown", "ArrowDown", "Enter")) == ["Lima"]
    assert "Lisbon" not in seen(game)
    assert await game.do(*keys("Tab")) == ["Lima"]


async def test_a_suggestion_is_clicked_and_the_page_beside_it_still_works(play):
    game = await play(CITIES, setup=SEEING)
    await game.do(Click(x=20, y=10))
    await pick(game, "Oslo")
    assert await game.js("[f.value, document.activeElement.id]") == ["Oslo", "f"]
    await game.do(*keys("Backspace", "Escape"))
    assert "Oslo" not in seen(game)
    await game.do(*keys("ArrowDown"))
    assert "Oslo" in seen(game)
    assert await game.do(Click(x=10, y=135)) == ["Oslo", "Osl", "button"]
    assert "Oslo" not in seen(game)


async def test_enter_with_no_suggestion_marked_sends_the_form(play):
    game = await play(CITIES, setup=SEEING)
    assert await game.do(Click(x=20, y=10), Type(text="Li\n")) == ["Li", "sent"]
    assert "Lisbon" not in seen(game)


async def test_suggestions_that_come_late_are_drawn(play):
    game = await play(
        """<input list=o autofocus oninput="setTimeout(() => o.append(new Option('Lima')), 500)">
        <datalist id=o></datalist>""",
        setup=SEEING,
    )
    await game.do(Type(text="L"), Wait(ticks=60))
    assert "Lima" in seen(game)


async def test_a_tooltip_comes_after_half_a_second_of_game_time(play):
    game = await play(TITLES + "<style>::backdrop { background: red }</style>", setup=SEEING)
    await game.do(Hover(x=20, y=8, ticks=29))
    assert "Opens at nine" not in seen(game)
    await game.do(Wait(ticks=1))
    assert "Opens at nine" in seen(game) and game.pixel(190, 90) == (255, 255, 255)
    assert await game.do(Click(x=40, y=35), Wait(ticks=60)) == ["click"]
    assert game.frames[-1] == game.frames[0]


async def test_whose_tooltip_is_shown(play):
    game = await play(TITLES, setup=SEEING)
    await game.do(Hover(x=20, y=8, ticks=60), Hover(x=20, y=28, ticks=60))
    assert game.frames[-1] == game.frames[0]
    await game.do(Hover(x=20, y=70, ticks=60))
    assert "A chart" in seen(game)
    await game.do(Hover(x=190, y=140, ticks=60))
    assert "<b>Not yet" in seen(game) and "A chart" not in seen(game)
    await game.do(Scroll(dy=1))
    assert "Not yet" not in seen(game)


async def test_the_first_invalid_field_says_what_is_wrong(play):
    game = await play(FORM, setup=SEEING, viewport=[300, 150])
    await game.js("b.checkValidity()")
    await game.do(Click(x=20, y=10))
    assert "fill" not in seen(game)
    await game.do(*keys("Enter"))
    assert seen(game).count("Please fill") == 1
    await game.do(Type(text="y"))
    assert "fill" not in seen(game) and await game.js("b.value") == "y"
    await game.js("(a.value = '', c.setCustomValidity('Taken'), c.reportValidity())")
    await game.do(Wait())
    assert "Taken" in seen(game) and await game.js("document.activeElement.id") == "c"


@pytest.mark.parametrize(
    ("kind", "start", "typed", "picks", "value"),
    [
        ("date", "2024-01-31", "02292024", [">", "29"], "2024-02-29"),
        ("week", "2024-W01", "072024", [">", "14"], "2024-W07"),
        ("month", "2024-01", "Mar\t2023", ["<", "Mar"], "2023-03"),
        ("time", "09:00", "0245P", ["14", "45"], "14:45"),
        (
            "datetime-local",
            "2024-01-31T23:00",
            "01152025\t0245P",
            [">>", "15", "14", "45"],
            "2025-01-15T14:45",
        ),
    ],
)
async def test_a_date_or_time_is_typed_or_picked(play, kind, start, typed, picks, value):
    game = await play(
        f"""<input type={kind} id=a autofocus><br>
        <input type={kind} id=b value={start} onchange="log.push(value)">""",
        setup=SEEING,
        viewport=[300, 240],
    )
    await game.do(Type(text=typed), Click(x=12, y=32), *keys(" "))
    await pick(game, *picks)
    assert await game.js("[a.value, b.value, log]") == [value, value, [value]]


async def test_a_calendar_that_the_page_opens_keeps_to_its_range(play):
    game = await play(
        """<button onclick="d.showPicker()">When</button>
        <input type=date id=d min=2040-05-10 max=2040-06-20 style="width: 0; opacity: 0">""",
        setup=SEEING,
        viewport=[300, 240],
    )
    await pick(game, "When", "9")
    assert "May 2040" in seen(game) and await game.js("d.value") == ""
    await game.do(*keys("PageDown", "ArrowDown", "ArrowRight", "Enter"))
    assert await game.js("d.value") == "2040-06-09"


async def test_the_rules_of_the_release_draw_none_of_these_and_add_shift(play):
    body = f"""<body title=Hello>{CITIES}<input type=date id=d><input id=r required>
      <script>onkeydown = (e) => e.code === "KeyA" && log.push(e.shiftKey)</script>"""
    game = await play(body, setup=Setup(time_rules=1))
    is_drawn = "Boolean(document.querySelector('fogbox-picker'))"
    for action in (Click(x=20, y=10), Type(text="L"), Hover(x=90, y=10, ticks=60)):
        await game.do(action)
        assert not await game.js(is_drawn)
    assert await game.do(*keys("Control+A")) == [True]
    for call in ("d.showPicker()", "r.reportValidity()"):
        await game.js(f"[{call}]")
        assert not await game.js(is_drawn)
