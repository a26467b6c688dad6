"""On dom-labelled, a painted control has what its markup says, and nothing else has."""

import pytest

from harness.audit.audit import audit_scenario
from harness.core.actions import Click, Scroll, Wait
from harness.core.ports import Setup
from harness.runner.plan import prepare_scenario
from tests.browser.dom.shown_pages import show, start
from tests.browser.support import write_game

ICON = '<svg width=16 height=16><path d="M0 16 8 0l8 16z"/></svg>'
BARE = "border:0;background:none;"
AT = "position:absolute;left:10px;top:10px;width:60px;height:30px;"


def button(style="", inside=ICON):
    return f'<button aria-label=ZEBRA47 style="{AT}{style}">{inside}</button>'


def told(dom):
    return [(node.role, node.text, node.name, *node.marks) for node in dom]


@pytest.fixture(scope="module")
async def labelled(chromium, tmp_path_factory):
    setup = Setup(("screenshot", "dom", "labels"))
    game = await start(chromium, tmp_path_factory.mktemp("labelled"), setup=setup)
    yield game
    await game.close()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"<button aria-label=Archive style={BARE}>{ICON}</button>", [("button", "", "Archive")]),
        ("<button disabled style=pointer-events:none>Go</button>", [("button", "Go", "Go", "dim")]),
        (
            "See <a href=# style=all:unset>this</a> now",
            [("text", "See", ""), ("link", "this", "this"), ("text", "now", "")],
        ),
        (
            "<label><input type=checkbox checked> Salt</label>",
            [("checkbox", "✓", "Salt", "checked"), ("text", "Salt", "")],
        ),
        ("<input placeholder=City>", [("textbox", "City", "City", "dim")]),
        ("<input type=password value=abc title=Key>", [("textbox", "•••", "Key")]),
        ("<input type=date value=2025-11-15 title=Due>", [("textbox", "11/15/2025", "Due")]),
        ("<select title=Fruit><option>Fig<option>Plum</select>", [("combobox", "Fig", "Fruit")]),
        (
            "<p role=tablist><b role=tab aria-selected=true>A1</b> <b role=tab>B2</b>",
            [("tab", "A1", "A1", "selected"), ("tab", "B2", "B2")],
        ),
        ("<input id=f title=Who><script>f.focus()</script>", [("textbox", "", "Who", "focused")]),
        (f"<span title=Star style=cursor:pointer>{ICON}</span>", [("image", "", "Star")]),
        ("<p aria-label=ZEBRA47 title=ZEBRA47>words", [("text", "words", "")]),
        ("<iframe style=border:0 srcdoc='<button>In</button>'></iframe>", [("button", "In", "In")]),
        (button() + "<p style=position:fixed;inset:0;margin:0>", [("button", "", "ZEBRA47")]),
    ],
)
async def test_a_painted_control_has_its_markup(labelled, body, expected):
    assert told(await show(labelled, body)) == expected


COVER = f'<div style="{AT}background:repeating-linear-gradient(red,blue 9px);{{}}"></div>'
UNSEEN = {
    "clear": button("opacity:0"),
    "filtered away": COVER.format("") + button("filter:opacity(0)"),
    "invisible": button("visibility:hidden"),
    "off the screen": button("left:-99px"),
    "below the fold": button("top:999px"),
    "nothing to paint": button(BARE, ""),
    "nothing to paint, over a picture": COVER.format("") + button(BARE, ""),
    "nothing to paint, over words": "<p>some words" + button(BARE + "color:#0000", "word"),
    "white on white": button("border:0;background:#fff;color:#fff", "word"),
    "covered": button() + COVER.format(""),
    "covered, and clicks pass": button() + COVER.format("pointer-events:none"),
    "covered, under glass": button() + COVER.format("") + "<p style=position:fixed;inset:0>",
    "clipped": COVER.format("") + button("clip-path:circle(0)"),
    "masked": COVER.format("") + button("mask:linear-gradient(#0000,#0000)"),
    "turned away": COVER.format("") + button("rotate:y 180deg;backface-visibility:hidden"),
    "scrolled away": COVER.format("")
    + f'<div style="position:relative;height:2px;overflow:hidden">{button()}</div>',
    "for screen readers": button("width:1px;height:1px;padding:0;border:0;overflow:hidden"),
    "behind a dialog": button() + "<dialog id=d>x</dialog><script>d.showModal()</script>",
}


@pytest.mark.parametrize("name", UNSEEN)
async def test_a_control_that_is_not_seen_leaves_no_trace(labelled, name):
    dom = await show(labelled, UNSEEN[name])
    assert "ZEBRA47" not in repr(dom)
    if name != "behind a dialog":
        assert "button" not in [node.role for node in dom]


async def test_a_ref_reaches_a_link_that_runs_over_two_lines_of_a_scrolled_page(labelled):
    link = "<a href=# onclick='log.push(1);return false'>far away</a>"
    await show(labelled, f"<p style='margin:600px 0;width:150px'>Some words lie {link} now")
    await labelled.do(Scroll(x=9, y=9, dy=500))
    [node] = [node for node in labelled.scene.dom if node.name]
    assert (node.text, await labelled.do(Click(ref=node.ref))) == ("far away", [1])


async def test_a_label_that_changes_alone_is_read_again(labelled):
    await show(labelled, button())
    await labelled.js("document.querySelector('button').ariaLabel = 'Other'")
    await labelled.do(Wait(ticks=1))
    assert told(labelled.scene.dom) == [("button", "", "Other")]


@pytest.mark.parametrize(
    ("track", "is_leak"),
    [("dom-labelled", True), pytest.param("dom-assisted", False, marks=pytest.mark.sweep)],
)
async def test_the_audit_catches_a_label_that_gives_the_secret_away(host, tmp_path, track, is_leak):
    adapter = """({
      reset({secretRandom}) { card.ariaLabel = `Card ${Math.floor(secretRandom() * 1000)}` },
      truth: () => card.ariaLabel, revealed: () => null, status: () => ({done: false}),
    })"""
    game = write_game(tmp_path / "game", "<button id=card>?</button>", adapter=adapter)
    scenario = prepare_scenario(game, track, {})
    report = await audit_scenario(scenario, host.chromium, tmp_path / "audit", seed=1, quick=True)
    assert (report.verdict == "leak") == is_leak
    assert [leak.path for leak in report.leaks][:1] == ["$.observation.dom[0].name"] * is_leak
