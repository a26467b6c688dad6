"""States, restyled controls and fields, as their pixels show them."""
# ruff: noqa: RUF001

import pytest

from harness.core.actions import Click, Hover, Press, Scroll, Type
from tests.browser.dom.shown_pages import show

TICK = (
    "url(&quot;data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 20 20'%3E"
    "%3Cpath fill='none' stroke='%23fff' stroke-width='3' d='m6 10 3 3 6-6'/%3E%3C/svg%3E&quot;)"
)
DARK = '<div style="position:fixed;inset:0;z-index:-1;background:#15171c"></div>'
FIELD = "font:14px sans-serif;padding:8px 10px;border:1px solid #d1d5db;border-radius:6px;"
LONG = "Flat 12, 3400 Old Harbour Road, Upper Riverside District"
FOCUS = "<script>document.querySelector('input,button,a,textarea,select').focus({focusVisible:true})</script>"  # noqa: E501


def shape(style, side=16, inside=""):
    box = f"display:inline-block;box-sizing:border-box;width:{side}px;height:{side}px"
    return f'<span style="{box};vertical-align:middle;{style}">{inside}</span> '


def switch(on, track, knob="background:#fff", width=36, height=20, inset=2, radius=99):
    side, end = height - 2 * inset, "right" if on else "left"
    at = f"position:absolute;top:{inset}px;{end}:{inset}px;border-radius:{radius}px;{knob}"
    style = f"position:relative;width:{width}px;border-radius:{radius}px;{track}"
    return shape(style, height, shape(at, side))


def rows(*papers, tag="<div style='padding:6px;background:{}'>{}</div>"):
    return "".join(map(tag.format, papers, ["Fig", "Plum", "Pear", "Lime", "Date"]))


def told(dom):
    return [" ".join(filter(None, [node.role, node.text, *node.marks])) for node in dom]


OFF, ON = "checkbox", "checkbox ✓ checked"
RADIOS = ["radio", "radio ✓ checked"]
ROUND = "border-radius:50%;"
TOGGLES = {
    "accent": ("<input type=checkbox checked style=accent-color:green>", [ON]),
    "pale accent": ("<input type=checkbox checked style=accent-color:gold>", [ON]),
    "greyed": (
        "<input type=checkbox disabled><input type=checkbox disabled checked>",
        [f"{OFF} dim", f"{ON} dim"],
    ),
    "greyed radios": (
        "<input type=radio disabled><input type=radio disabled checked>",
        [f"{each} dim" for each in RADIOS],
    ),
    "mixed": ("<input type=checkbox id=m><script>m.indeterminate=1</script>", ["checkbox mixed"]),
    "between pixels": (
        "<p style=translate:.5px><input type=checkbox><input type=checkbox checked>"
        "<p style='translate:.4px .6px'><input type=checkbox><input type=checkbox checked>"
        "<input type=radio><input type=radio checked>",
        [OFF, ON, OFF, ON, *RADIOS],
    ),
    "large": (
        "<input type=checkbox style=zoom:1.7><input type=checkbox checked style=zoom:1.7>",
        [OFF, ON],
    ),
    "dark": (
        f"{DARK}<p style=color-scheme:dark><input type=checkbox><input type=checkbox checked>"
        "<input type=radio><input type=radio checked>",
        [OFF, ON, *RADIOS],
    ),
    "packed": (
        "<style>input{margin:0}</style><input type=checkbox checked><input type=checkbox>"
        "<input type=checkbox checked><input type=checkbox checked>",
        [ON, OFF, ON, ON],
    ),
    "packed in a grid": (
        "<style>input{margin:0;float:left}</style><div style=width:26px><input type=checkbox>"
        "<input type=checkbox checked><input type=checkbox checked><input type=checkbox></div>",
        [OFF, ON, ON, OFF],
    ),
    "packed radios": (
        "<style>input{margin:0}</style><input type=radio><input type=radio checked>",
        RADIOS,
    ),
    "focused": (f"<input type=checkbox>{FOCUS}", [f"{OFF} focused"]),
    "focused and ticked": (f"<input type=checkbox checked>{FOCUS}", [f"{ON} focused"]),
    "focused radio": (f"<input type=radio checked>{FOCUS}", ["radio ✓ checked focused"]),
    "halo": (
        shape("border:1px solid #86b7fe;border-radius:4px;box-shadow:0 0 0 4px #0d6efd40"),
        [f"{OFF} focused"],
    ),
    "rounded": (
        shape("border:1px solid #dee2e6;border-radius:4px")
        + shape(f"background:#0d6efd {TICK};border-radius:4px"),
        [OFF, ON],
    ),
    "thick": (
        shape("border:2px solid #666", 18) + shape(f"background:#c2185b {TICK}", 18),
        [OFF, ON],
    ),
    "tick as a letter": (
        shape("background:#080;color:#fff;font:13px/18px sans-serif;text-align:center", 18, "✓"),
        [ON],
    ),
    "grey and borderless": (shape("background:#eee", 25) + "Salt", [OFF, "text Salt"]),
    "round tick": (shape(f"{ROUND}background:#5a3 {TICK}", 20), [ON]),
    "thick ring": (
        shape(f"{ROUND}border:1px solid #9ca3af") + shape(f"{ROUND}border:5px solid #2563eb"),
        RADIOS,
    ),
    "ring and dot": (
        shape(f"{ROUND}border:2px solid #666", 20)
        + shape(f"{ROUND}border:2px solid #60e;padding:3px;background:#60e content-box", 20),
        RADIOS,
    ),
    "switch": (switch(0, "background:#d1d5db") + switch(1, "background:#2563eb"), [OFF, ON]),
    "switch with a shadow": (
        "".join(
            switch(on, track, "background:#fff;box-shadow:0 1px 3px #0005", 44, 24)
            for on, track in enumerate(["background:#e5e7eb", "background:#34c759"])
        ),
        [OFF, ON],
    ),
    "outlined switch": (
        switch(0, "box-shadow:inset 0 0 0 1px #ccc", "background:#bbb", 32, 16, 3),
        [OFF],
    ),
    "square switch": (
        "".join(
            switch(on, "background:#aaa", width=60, height=34, inset=4, radius=0) for on in (0, 1)
        ),
        [OFF, ON],
    ),
    "dark switch": (
        DARK + switch(0, "background:#3a3d45") + switch(1, "background:#5e6ad2"),
        [OFF, ON],
    ),
    "swatch": (shape("background:#c33;border:1px solid") + "Red", ["box", "text Red"]),
    "dot": (shape(f"{ROUND}background:#3a3"), ["image"]),
}
FIELDS = {
    "placeholder": (
        "<input placeholder=Paris> <p><input value=Paris>",
        ["textbox Paris dim", "textbox Paris"],
    ),
    "greyed": ("<input disabled value=Paris>", ["textbox Paris dim"]),
    "right-aligned": (f'<input value=12.50 style="{FIELD}text-align:right">', ["textbox 12.50"]),
    "centred": ("<input value=12 style=text-align:center>", ["textbox 12"]),
    "dark": (
        DARK + f'<input value=ada style="{FIELD}background:#23262e;border-color:#444;color:#eee">'
        '<p><input style="color-scheme:dark">',
        ["textbox ada", "textbox"],
    ),
    "grey and empty": (f'<input style="{FIELD}background:#f3f4f6">', ["textbox"]),
    "lines": (
        f'<textarea rows=4 style="{FIELD}resize:none">one\ntwo</textarea>',
        ["textbox one two"],
    ),
    "plain lines": ("<textarea style=resize:none>one\ntwo</textarea>", ["textbox one two"]),
    "lines in use": (f"<textarea rows=4>one\ntwo</textarea>{FOCUS}", ["textbox one two focused"]),
    "scrolling lines": ("<textarea>one\ntwo\n\n\n\nsix</textarea>", ["textbox one two"]),
    "date": ("<input type=date value=2025-11-15>", ["textbox 11/15/2025"]),
    "date in use": (
        f"<input type=date value=2025-11-15>{FOCUS}",
        ["textbox 11/15/2025 selected focused"],
    ),
    "styled date": (f'<input type=date value=2025-11-15 style="{FIELD}">', ["textbox 11/15/2025"]),
    "time": ("<input type=time value=14:30>", ["textbox 02:30 PM"]),
    "selected words": (
        "<input id=f value='old words'><script>f.focus();f.select()</script>",
        ["textbox old words selected focused"],
    ),
    "selected letters": (
        "<input id=f value=sandwich><script>f.focus();f.setSelectionRange(2,5)</script>",
        ["textbox sandwich selected focused"],
    ),
    "halo": (
        f'<input style="{FIELD}border-color:#3b82f6;box-shadow:0 0 0 3px #bfdbfe" value=a1>',
        ["textbox a1 focused"],
    ),
    "error": (
        f'<input style="{FIELD}border-color:#d22" value=a1><p><input style="{FIELD}">',
        ["textbox a1", "textbox"],
    ),
    "search bar": (
        '<input placeholder=Search style="border:0;background:#eaf1fb;padding:12px;width:200px">',
        ["textbox Search dim"],
    ),
    "six squares long, on a tint": (
        '<p style="background:#d5e2f0;padding:9px">'
        '<input style="box-sizing:border-box;width:126px;height:21px;border:1px solid #666">',
        ["textbox"],
    ),
    "card": (
        '<div style="border:1px solid #ddd;padding:16px"><b>Title</b><br>Some words</div>',
        ["text Title", "text Some words"],
    ),
    "notice": (
        '<div style="border:1px solid #f5c2c7;background:#f8d7da;padding:9px">Wrong</div>',
        ["text Wrong"],
    ),
}
BLUE = "border:0;padding:8px 16px;background:#2563eb;color:#fff;"
TAB = "<span style='display:inline-block;padding:9px;{}'>{}</span>"
CELLS = "<tr style='background:{}'><td>{}<td>ripe"
TABLE = "<table cellspacing=0 cellpadding=6 width=300>"
MARKS = {
    "greyed button": (
        "<button>Save</button> <button disabled>Save</button>",
        ["button Save", "button Save dim"],
    ),
    "faded button": (
        f'<button style="{BLUE}">Go</button> <button style="{BLUE}opacity:.4">Go</button>',
        ["button Go", "button Go dim"],
    ),
    "focused button": (
        f"<button>Go</button> <button>Stop</button>{FOCUS}",
        ["button Go focused", "button Stop"],
    ),
    "focused link": (f"<a href=#>Go on</a>{FOCUS}", ["link Go on focused"]),
    "row": (rows("#fff", "#cfe2ff", "#fff"), ["text Fig", "text Plum selected", "text Pear"]),
    "stripes": (
        rows(*["#fff", "#def"] * 2, "#fff"),
        [f"text {x}" for x in ("Fig", "Plum", "Pear", "Lime", "Date")],
    ),
    "heading": (
        TABLE + rows("#ddd", "#fff", "#fff", tag=CELLS),
        ["text Fig", "text ripe", "text Plum", "text ripe", "text Pear", "text ripe"],
    ),
    "table row": (
        TABLE + rows("#fff", "#fff", "#c2dbff", tag=CELLS),
        [
            "text Fig",
            "text ripe",
            "text Plum",
            "text ripe",
            "text Pear selected",
            "text ripe selected",
        ],
    ),
    "list box": (
        "<select size=3 style=width:99px><option>Fig<option selected>Plum<option>Pear</select>",
        ["text Fig", "image", "text Plum selected", "text Pear", "image"],
    ),
    "tab": (
        rows("", "border-bottom:2px solid #06c", "", tag=TAB),
        ["text Fig", "text Plum selected", "text Pear", "line"],
    ),
}
ORDER = {
    "sentence": (
        "<p dir=rtl>اضغط <a href=#>هنا</a> للمتابعة",
        ["text اضغط", "link هنا", "text للمتابعة"],
    ),
    "label": ("<p dir=rtl>שם <input>", ["text שם", "textbox"]),
    "quoted": ("<p>We say <a href=#>שלום</a> here", ["text We say", "link שלום", "text here"]),
    "non-joiner": ("<p dir=rtl>می\u200cخواهم", ["text می\u200cخواهم"]),
    "non-joiner in a field": (
        "<input style='font:16px sans-serif' value=می\u200cخواهم>",
        ["textbox می\u200cخواهم"],
    ),
    "idle non-joiner": ("<p dir=rtl>را\u200cه", ["text راه"]),
    "devanagari": ("<p>नमस्ते दुनिया किताब क्षत्रिय हिन्दी", ["text नमस्ते दुनिया किताब क्षत्रिय हिन्दी"]),
    "thai": ("<p>สวัสดีชาวโลก น้ำที่นี่", ["text สวัสดีชาวโลก น้ำที่นี่"]),
}
CASES = {
    f"{kind}: {name}": case
    for kind, cases in {"toggle": TOGGLES, "field": FIELDS, "mark": MARKS, "script": ORDER}.items()
    for name, case in cases.items()
}


@pytest.mark.parametrize("name", CASES)
async def test_the_list_tells_what_the_pixels_show(stage, name):
    body, expected = CASES[name]
    assert told(await show(stage, body)) == expected


@pytest.mark.parametrize("style", ["", FIELD + "width:280px"])
async def test_a_long_value_stays_in_its_field(stage, style):
    [field] = await show(stage, f'<input style="{style}" value="{LONG}">')
    assert field.role == "textbox"
    assert LONG.startswith(field.text) and len(field.text) > 20
    await stage.do(Click(ref=field.ref), Press(key=("End",)), Type(text="!"))
    [typed] = stage.scene.dom
    assert (typed.ref, typed.role, typed.text[-9:]) == (field.ref, "textbox", "District!")


async def test_boxes_and_images_have_their_colour(stage):
    dom = await show(stage, shape("background:#36c", 50) + shape(f"{ROUND}background:#e91e63", 50))
    assert [(node.role, node.as_json()["color"]) for node in dom] == [
        ("box", "#3366cc"),
        ("image", "#e91e63"),
    ]
    [word] = await show(stage, "word")
    assert word.as_json().keys() == {"ref", "role", "text", "box"}


async def test_hover_and_scroll_take_a_ref(stage):
    lines = "".join(f"<div style=height:30px>row{n}</div>" for n in range(9))
    body = (
        f"<p onmouseenter=this.innerText='found'>near<div style='height:60px;overflow:auto'>{lines}"
    )
    await stage.do(Hover(x=300, y=230))
    refs = {node.text: node.ref for node in await show(stage, body)}
    await stage.do(Scroll(ref="e99", dy=30), Scroll(ref=refs["row0"], dy=60))
    await stage.do(Hover(ref=refs["near"]))
    assert [node.text for node in stage.scene.dom if node.text] == ["found", "row2", "row3"]
