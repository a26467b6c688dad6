"""Pages that paint the same pixels give the same view, and that view is of use."""

import random

import pytest

from harness.core.actions import Press, Type
from tests.browser.dom.scatter import clutter, secrets
from tests.browser.dom.shown_pages import listed, show

CARD = "all:unset;display:inline-block;width:50px;height:50px;margin:4px;background:#36c;"
PLATE = "all:unset;display:inline-block;padding:8px;background:#dde;"
AT = "position:absolute;top:20px;left:"
TWINS = {
    "tag": (f'<button style="{PLATE}">Go</button>', f'<span style="{PLATE}">Go</span>'),
    "role and handlers": (
        f'<div style="{CARD}"></div>',
        f'<div style="{CARD}cursor:pointer" role=link tabindex=0 onclick=0></div>',
    ),
    "link that looks like text": ('<a href=/x style="all:unset">far</a>', "<span>far</span>"),
    "source order": (
        f'<b style="{AT}9px">one</b><b style="{AT}99px">two</b>',
        f'<b style="{AT}99px">two</b><b style="{AT}9px">one</b>',
    ),
    "division into nodes": (
        "<tt>one two three</tt>",
        "<tt><span>on</span>e <span hidden>x</span>two<!-- --> <span>three</span></tt>",
    ),
    "clear padding": ("<p>word</p>", '<p><span style="padding:9px 40px 9px 0">word</span></p>'),
    "clear word or gap": (
        '<tt>one <span style="color:#0000">two</span> three</tt>',
        '<tt style="white-space:pre">one     three</tt>',
    ),
    "unpainted controls": (
        "<p>word</p>",
        '<p>word</p><input style="opacity:0"><button style="all:unset;padding:30px"></button>',
    ),
    "marker under a card": (
        f'<div style="{CARD}{AT}9px"></div>',
        f'<input type=checkbox checked style="{AT}20px;top:30px"><div style="{CARD}{AT}9px"></div>',
    ),
    "picture or colour": (
        f'<div style="{CARD}"></div>',
        f'<canvas style="{CARD}"></canvas>',
    ),
    "length of what is cut off": (
        '<p style="width:60px;overflow:hidden;white-space:pre">cut here</p>',
        '<p style="width:60px;overflow:hidden;white-space:pre">cut here      and more</p>',
    ),
}


async def assert_twins(stage, one, other):
    first, screenshot = await show(stage, one), stage.scene.screenshot
    assert await show(stage, other) == first != []
    assert stage.scene.screenshot == screenshot


@pytest.mark.parametrize("name", TWINS)
async def test_markup_does_not_shape_the_view(stage, name):
    await assert_twins(stage, *TWINS[name])


@pytest.mark.parametrize("crowded", [False, True])
@pytest.mark.parametrize(
    "seed",
    [0, 1, 2, 91, 170, 171, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(3, 91))],
)
async def test_hidden_words_strewn_over_visible_ones_change_nothing(stage, seed, crowded):
    page, spots = clutter(seed, crowded)
    await assert_twins(stage, page, page + secrets(seed, spots))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<button>Go on</button>", [("button", "Go on")]),
        ('<button style="width:40px;height:40px" title=x></button>', [("button", "")]),
        (f'<b style="{PLATE}border-radius:9px">Play</b>', [("button", "Play")]),
        ("<label>Name <input></label>", [("text", "Name"), ("textbox", "")]),
        ("<input value='two words'>", [("textbox", "two words")]),
        (
            "<input id=f value=michel><script>f.focus();f.selectionStart=6</script>",
            [("textbox", "michel")],
        ),
        ("<input type=number id=f value=3><script>f.focus()</script>", [("textbox", "3")]),
        ("<mark>Marked words</mark>", [("text", "Marked words")]),
        ("<u>one</u> <u>two words</u>", [("link", "one"), ("link", "two words")]),
        ("<input id=f value=ab><script>f.focus();f.selectionStart=2</script>", [("textbox", "ab")]),
        ("<textarea>one\ntwo</textarea>", [("textbox", "one two")]),
        ("<select><option>Pear</select>", [("combobox", "Pear")]),
        ("<input type=checkbox> Salt", [("checkbox", ""), ("text", "Salt")]),
        ("<input type=checkbox checked>", [("checkbox", "✓")]),
        ("<input type=radio><input type=radio checked>", [("radio", ""), ("radio", "✓")]),
        (
            "See <a href=#>this page</a> now",
            [("text", "See"), ("link", "this page"), ("text", "now")],
        ),
        ('<input style="border:0;border-bottom:1px solid">', [("line", "")]),
        (f'<div style="{CARD}"></div>', [("box", "")]),
        ("<svg aria-label=mine><circle cx=20 cy=20 r=15 /></svg>", [("image", "")]),
        (
            '<table style="border-collapse:collapse" border=1 cellpadding=4>'
            "<tr><td width=90>a<td width=90>b<tr><td>c<td>d</table>",
            [("text", letter) for letter in "abcd"],
        ),
    ],
)
async def test_things_are_named_for_their_looks(stage, body, expected):
    assert listed(await show(stage, body)) == expected


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(1, 40))]
)
async def test_a_field_holds_what_is_typed_wherever_its_caret_is(stage, seed):
    rng = random.Random(seed)
    await show(stage, "<input id=f style='width:280px'><script>f.focus()</script>")
    typed, behind = "", 0
    for letter in rng.choices("iljIft1.,'mWgy@_-aeo", k=14):
        at = len(typed) - behind
        typed = typed[:at] + letter + typed[at:]
        back = rng.random() < 0.2
        behind += back
        await stage.do(Type(text=letter), *[Press(key=("ArrowLeft",))] * back)
        assert listed(stage.scene.dom) == [("textbox", typed)]


async def test_boxes_are_in_screenshot_pixels_and_refs_count_up(stage):
    dom = await show(
        stage, f'<input style="{AT}30px;box-sizing:border-box;width:90px;height:24px">a'
    )
    assert [node.ref for node in dom] == ["e1", "e2"]
    assert dom[1].box == (30, 20, 90, 24)
