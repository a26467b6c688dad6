"""Sees which things are greyed, and which one has the focus."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from harness.browser.dom.colours import EDGE, Colour, apart, chroma
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase
from harness.browser.dom.reading import Box
from harness.browser.dom.things import Thing, is_within

FIELDS = ("textbox", "combobox")
# Levels between ink and paper under which words are greyed. A placeholder is #757575 on white,
# a button at half its opacity has half the range at most, and running text is often #888.
_DIM = {"textbox": 150, "combobox": 150, "button": 125}
_DIM_TEXT = 110
_RING = bytes([16, 16, 16])  # Chromium's own focus ring.
_RING_WIDTHS = (1, 2, 3)  # Pixels; any more is a dark background.
_INSIDE, _OUTSIDE = 5, 7  # Pixels from a box's edge within which a ring or halo lies.
_HALO_WIDTHS = (2, 3, 4)  # Pixels, in the common style sheets.
_HALO_CHROMA, _HALO_STRENGTH = 20, 130  # Levels: a halo is tinted, and pale.
_ACCENT = 70  # Of chroma; a field's border has less until it takes the focus.
_ENOUGH_SIDES = 3  # One may be hidden by a neighbour.


def is_dim(role: str, phrases: Sequence[Phrase]) -> bool:
    most = _DIM.get(role, _DIM_TEXT)
    return bool(phrases) and all(phrase.contrast < most for phrase in phrases)


def with_focus(things: list[Thing], pixels: Pixels, carets: Sequence[Box]) -> list[Thing]:
    """One thing at most has the focus, so a sign that several share is only their style."""
    signs = [_sign_of_focus(thing, pixels, carets) for thing in things]
    best = max(signs, default=0)
    is_only_field = sum(thing.role in FIELDS for thing in things) == 1
    if best and signs.count(best) == 1 and not (best == 1 and is_only_field):
        focused = things.pop(signs.index(best)).marked("focused")
        return [focused, *(thing for thing in things if not _is_halo_of(focused, thing))]
    return things


def _is_halo_of(focused: Thing, thing: Thing) -> bool:
    is_near = thing.role in ("line", "image") and is_within(thing.box, focused.box, _OUTSIDE)
    return is_near and not is_within(thing.box, focused.box)


def has_ring(pixels: Pixels, box: Box) -> bool:
    return _has_ring(_crossings(pixels, box))


def _has_ring(sides: list[list[tuple[Colour, int]]]) -> bool:
    ringed = (any(colour == _RING and n in _RING_WIDTHS for colour, n in side) for side in sides)
    return sum(ringed) >= _ENOUGH_SIDES


def _sign_of_focus(thing: Thing, pixels: Pixels, carets: Sequence[Box]) -> int:
    """From 0 for none to 4 for the surest."""
    if thing.role in ("text", "line", "image"):
        return 0
    sides = _crossings(pixels, thing.box)
    if _has_ring(sides):
        return 4
    if thing.role == "textbox" and any(is_within(caret, thing.box) for caret in carets):
        return 3
    if thing.role in ("box", "link"):
        return 0
    if sum(map(_has_halo, sides)) >= _ENOUGH_SIDES:
        return 2
    return thing.role in FIELDS and sum(map(_has_accent, sides)) >= _ENOUGH_SIDES


def _crossings(pixels: Pixels, box: Box) -> list[list[tuple[Colour, int]]]:
    """For each side, the runs of colour that lead from inside the box to outside it."""
    left, top, right, bottom = box
    x, y = (left + right) // 2, (top + bottom) // 2
    lines = (
        pixels[:, y, max(left - _OUTSIDE, 0) : left + _INSIDE][:, ::-1],
        pixels[:, max(top - _OUTSIDE, 0) : top + _INSIDE, x][:, ::-1],
        pixels[:, y, max(right - _INSIDE, 0) : right + _OUTSIDE],
        pixels[:, max(bottom - _INSIDE, 0) : bottom + _OUTSIDE, x],
    )
    return [_runs(line.T.tobytes()) for line in lines]


@lru_cache(maxsize=4096)
def _runs(line: bytes) -> list[tuple[Colour, int]]:
    colours = (line[at : at + 3] for at in range(0, len(line), 3))
    return [(colour, len(list(run))) for colour, run in groupby(colours)]


def _has_halo(side: list[tuple[Colour, int]]) -> bool:
    if len(side) < 3:
        return False
    (within, _), (halo, width), (paper, _) = side[-3:]
    return (
        width in _HALO_WIDTHS
        and chroma(halo) >= _HALO_CHROMA
        and EDGE < apart(halo, paper) < min(_HALO_STRENGTH, apart(within, paper))
    )


def _has_accent(side: list[tuple[Colour, int]]) -> bool:
    """A coloured border. A red one tells of an error instead."""
    return any(chroma(each) >= _ACCENT and each[0] < max(each) for each, _ in side[1:-1])
