"""Seeded pages of visible clutter, and hidden things to strew over them."""

import random
import string

FONTS = ("sans-serif", "serif", "monospace", "DejaVu Sans")
LETTERS = string.ascii_letters + string.digits + "-_|.,:=+"
WAYS_TO_HIDE = (
    "z-index:-2",
    "z-index:-2;background:#fc0;border:1px solid",
    "clip-path:inset(50%)",
    "z-index:5;mask:linear-gradient(#0000,#0000)",
    "z-index:5;filter:opacity(0)",
    "z-index:5;width:0;overflow:hidden",
    "z-index:5;opacity:0;background:red",
    "visibility:hidden",
    "z-index:5;clip-path:circle(0);background:#fff",
    "z-index:5;mask:linear-gradient(#0000,#0000);background:red",
    "z-index:5;filter:opacity(0);background:#fff",
    "z-index:5;color:#0000",
    "z-index:5;mask:linear-gradient(#000,#000) 0 0/0 0 no-repeat;background:red",
)
SKINS = (
    "",
    "",
    "border:1px solid",
    "background:#ddd",
    "background:#036;color:#fff",
    "color:#00c;text-decoration:underline",
)
RULES = ("width:40px;border-top:1px solid", "height:20px;border-left:1px solid #888")


def _word(rng):
    return "".join(rng.choices(LETTERS, k=rng.choice((1, 1, 2, 3, 5))))


def _place(x, y, font, style, text):
    at = f"position:absolute;left:{x}px;top:{y}px;font:{font};white-space:pre"
    return f'<div style="{at};{style}">{text}</div>'


def clutter(seed, crowded=False):
    """The page, and where its words are. An opaque sheet lies under them.

    On a crowded page, words run into each other and lines run through them.
    """
    rng = random.Random(seed)
    spots = [
        (x, y, f"{rng.choice((10, 13, 16, 20))}px {rng.choice(FONTS)}", _word(rng))
        for x in range(4, 300, 105)
        for y in range(4, 220, 29)
    ]
    rules = ""
    if crowded:
        spots += [
            (x + rng.randint(-6, 30), y + rng.randint(-12, 12), font, _word(rng))
            for x, y, font, _ in spots
        ]
        rules = "".join(
            _place(x + rng.randint(0, 20), y + rng.randint(0, 16), font, rng.choice(RULES), "")
            for x, y, font, _ in spots[::3]
        )
    sheet = '<div style="position:fixed;inset:0;z-index:-1;background:#fff"></div>'
    words = (_place(x, y, font, rng.choice(SKINS), text) for x, y, font, text in spots)
    return sheet + "".join(words) + rules, spots


def secrets(seed, spots):
    """Words on, or a few pixels from, the visible ones; many differ from them by one letter."""
    rng = random.Random(seed)
    strewn = []
    for x, y, font, text in spots * 5:
        at = rng.randrange(len(text))
        near_twin = text[:at] + rng.choice(LETTERS) + text[at + 1 :]
        dx, dy = rng.choice([(0, 0), (1, 1), (rng.randint(-9, 20), rng.randint(-9, 9))])
        word = rng.choice((near_twin, _word(rng)))
        strewn.append(_place(x + dx, y + dy, font, rng.choice(WAYS_TO_HIDE), word))
    return "".join(strewn)
