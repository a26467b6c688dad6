"""Names each painted thing for what it looks like. Tags and attributes play no part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase, union
from harness.browser.dom.reading import Box
from harness.browser.dom.shapes import SMALLEST_PICTURE, Panel, Shapes

TICK = "\u2713"
_TOGGLE_SIDES = range(11, 21)  # Pixels, around the 13 of Chromium's own checkbox.
_TALLEST_LINE_FIELD = 48  # Pixels; a taller white box is a card.
_BUTTON_FACE = (239, 239, 239)  # Chromium's own button.
_TALL, _TALL_PIXELS = 2.5, 15  # In lines and in pixels: what stands beside several rows.
_WHITE = 248  # Fields are white or very nearly.
_BLUE = 100  # Blue over red in Chromium's ticked checkbox.
_ARROW_ZONE, _ARROW_INDENT, _WIDEST_ARROW = 24, 8, 16  # Pixels: a drop-down's arrow, at its right.
_STEPPER_ZONE = 20  # Pixels from the right in which a number field has its arrows.
_FIELD_ASPECT = 1.2  # A squarer empty box is a cell or a tile.
_OFF_CENTRE_PIXELS, _OFF_CENTRE = 3, 0.3  # The second in ems; letters' side bearings differ.
_ONE_LINE = 1.5  # Ems; two lines are taller.
_FIELD_PADDING = 3  # Pixels; text this near the left fills a field, and only looks centred.
_LEAST_PADDING = 2  # Pixels; a highlight hugs its text, and a button does not.
_OFF_LEVEL, _OFF_LEVEL_SHARE = 0.8, 0.2  # In ems and of the height; ink sits unevenly in a line.
_LINE_OVERLAP = 2  # Pixels by which descenders may reach the next line.
_MOST_LABELS = 2  # A box with more phrases is a card.
_GRIP_WIDTH, _GRIP_HEIGHT = 30, 14  # Pixels; the smallest text area with room for a grip.
_GRIP_INK = 40  # Of 255; a grip stands out from the fill by more.
_GRIP_LENGTH = 6  # Pixels in the longer stroke of Chromium's grip.
_TICK_LIGHT = 200  # Of 255; the tick is white, but antialiased.
# Shares of a ticked box: blue rim, thin mark.
_BLUE_FRAME, _LEAST_TICK, _MOST_TICK = 0.85, 0.04, 0.4
_RADIO_INK = 0.3  # Of the strongest contrast, so that a pale ring counts.
_RING_FROM, _RING_TO, _DOT_TO = 0.86, 0.98, 0.45  # Radii of Chromium's radio button.
_GAP_FROM, _GAP_TO = 0.62, 0.78  # Radii of the paper between its dot and its ring.
_RING_INK, _GAP_INK = 0.7, 0.6  # Shares of each that are inked; antialiasing blurs both.
_CORNERS_FROM = 1.2  # A square has ink beyond this radius, and a ring has none.


class Thing(NamedTuple):
    role: str
    text: str
    box: Box


T = TypeVar("T", Phrase, Thing)


def things_of(phrases: Sequence[Phrase], shapes: Shapes, pixels: Pixels) -> list[Thing]:
    texts: dict[int, list[Phrase]] = defaultdict(list)
    pictures: dict[int, list[Box]] = defaultdict(list)
    for phrase in phrases:
        texts[shapes.enclosure(phrase.box)].append(phrase)
    for picture in shapes.pictures:
        pictures[shapes.enclosure(picture)].append(picture)
    sides = Counter(side for panel in shapes.panels for side in _sides(panel.inner))

    things = list(_loose(texts[-1], pictures[-1], pixels))
    for index, panel in enumerate(shapes.panels):
        own = in_reading_order(texts[index])
        role = _role(panel, own, pictures[index], pixels)
        # Fields have borders of their own.
        if role == "textbox" and any(sides[side] > 1 for side in _sides(panel.inner)):
            role = None if own else "box"
        if role == "checkbox":
            things.append(Thing(role, TICK if pictures[index] else "", panel.box))
        elif role:
            things.append(Thing(role, " ".join(phrase.text for phrase in own), panel.box))
        else:
            things += _loose(own, pictures[index], pixels)
    return in_reading_order(things)


def in_reading_order(items: Sequence[T]) -> list[T]:
    """Rows from the top, each from the left. A row is what lies level with its first member."""
    rows: list[list[T]] = []
    for item in sorted(items, key=lambda item: (item.box[1], item.box, item.text)):
        _, top, _, bottom = item.box
        first = rows[-1][0].box if rows else None
        if first and min(first[3], bottom) - top > min(bottom - top, first[3] - first[1]) / 2:
            rows[-1].append(item)
            # A tall thing must not draw the lines beside it into one row.
            if first[3] - first[1] > _TALL * (bottom - top) > _TALL_PIXELS:
                rows[-1].insert(0, rows[-1].pop())
        else:
            rows.append([item])
    return [item for row in rows for item in sorted(row, key=lambda item: (item.box, item.text))]


def _loose(phrases: list[Phrase], pictures: list[Box], pixels: Pixels) -> Iterator[Thing]:
    for phrase in phrases:
        yield Thing("link" if phrase.underlined else "text", phrase.text, phrase.box)
    for picture in pictures:
        is_line = picture[3] - picture[1] < SMALLEST_PICTURE
        yield _toggle(picture, pixels) or Thing("line" if is_line else "image", "", picture)


def _sides(box: Box) -> list[tuple[int, ...]]:
    """A box's four sides, such that cells with a one-pixel border between share one."""
    left, top, right, bottom = box
    return [
        (0, left - 1, top, bottom),
        (1, top - 1, left, right),
        (0, right, top, bottom),
        (1, bottom, left, right),
    ]


def _role(panel: Panel, phrases: list[Phrase], pictures: list[Box], pixels: Pixels) -> str | None:
    """The role that a panel looks like, or None for a mere backdrop."""
    left, top, right, bottom = panel.inner
    width, height = right - left, bottom - top
    if _has_grip(panel, pixels):
        return "textbox"
    if panel.holds_panels:
        return None
    white = min(panel.fill) >= _WHITE
    side = panel.box[2] - panel.box[0]
    if not phrases and abs(width - height) <= 1 and side in _TOGGLE_SIDES:
        if not pictures and white and panel.outlined:
            return "checkbox"
        if len(pictures) == 1 and panel.fill[2] > panel.fill[0] + _BLUE:
            return "checkbox"
    if len(pictures) == 1 and panel.outlined and height <= _TALLEST_LINE_FIELD:
        x0, y0, x1, y1 = pictures[0]
        if (
            x0 >= max(right - _ARROW_ZONE, left + _ARROW_INDENT)
            and y1 - y0 < x1 - x0 <= _WIDEST_ARROW
        ):
            return "combobox"
    if panel.outlined and panel.fill == _BUTTON_FACE and len(phrases) + len(pictures) <= 1:
        return "button"
    has_steppers = len(pictures) == 2 and all(box[0] >= right - _STEPPER_ZONE for box in pictures)
    if has_steppers and panel.outlined and white and height <= _TALLEST_LINE_FIELD:
        return "textbox"
    field = panel.outlined and white and height <= _TALLEST_LINE_FIELD and not pictures
    if not phrases:
        if pictures:
            return None
        return "textbox" if field and width > _FIELD_ASPECT * height else "box"

    x0, y0, x1, y1 = union([*(phrase.box for phrase in phrases), *pictures])
    em = max(phrase.em for phrase in phrases)
    centred = abs((x0 - left) - (right - x1)) <= max(_OFF_CENTRE_PIXELS, _OFF_CENTRE * em)
    one_line = y1 - y0 <= _ONE_LINE * em
    if field and one_line and len(phrases) == 1 and (not centred or x0 - left <= _FIELD_PADDING):
        return "textbox"
    if not panel.outlined and min(x0 - left, right - x1) < _LEAST_PADDING:
        return None  # Marked or selected text.
    level = abs((y0 - top) - (bottom - y1)) <= max(_OFF_LEVEL * em, _OFF_LEVEL_SHARE * height)
    stacked = all(a.box[3] <= b.box[1] + _LINE_OVERLAP for a, b in pairwise(phrases))
    compact = x1 - x0 <= sum(box[2] - box[0] + em for box in [*pictures, *(p.box for p in phrases)])
    if (
        centred
        and level
        and stacked
        and compact
        and len(phrases) <= _MOST_LABELS
        and not phrases[0].underlined
    ):
        return "button"
    return None


def _has_grip(panel: Panel, pixels: Pixels) -> bool:
    """The diagonal stroke by which a text area is resized."""
    left, top, right, bottom = panel.inner
    if not panel.outlined or right - left < _GRIP_WIDTH or bottom - top < _GRIP_HEIGHT:
        return False
    corner = pixels[:, bottom - 11 : bottom - 1, right - 11 : right - 1]
    strokes = (np.abs(corner - np.array(panel.fill)[:, None, None]).max(axis=0) > _GRIP_INK)[::-1]
    lengths = [int(strokes.trace(offset)) for offset in range(-2, 4)]
    return any(
        b >= _GRIP_LENGTH and a <= 1 and c <= 1
        for a, b, c in zip(lengths, lengths[1:], lengths[2:], strict=False)
    )


def _ticked_box(box: Box, patch: NDArray[np.intp]) -> Thing | None:
    """A small blue square with a light mark."""
    blue = patch[2] > patch[0] + _BLUE
    frame = np.concatenate([blue[1, 2:-2], blue[-2, 2:-2], blue[2:-2, 1], blue[2:-2, -2]])
    marked = (patch.min(axis=0)[2:-2, 2:-2] > _TICK_LIGHT).mean()
    return (
        Thing("checkbox", TICK, box)
        if frame.mean() > _BLUE_FRAME and _LEAST_TICK < marked < _MOST_TICK
        else None
    )


def _toggle(box: Box, pixels: Pixels) -> Thing | None:
    left, top, right, bottom = box
    if right - left not in _TOGGLE_SIDES or abs(bottom - top - right + left) > 1:
        return None
    patch = pixels[:, top:bottom, left:right].astype(np.intp)
    return _radio(box, patch) or _ticked_box(box, patch)


def _radio(box: Box, patch: NDArray[np.intp]) -> Thing | None:
    """A small ring, empty or around a dot."""
    depth = np.abs(patch - patch[:, :1, :1]).max(axis=0)
    ink = depth > _RADIO_INK * depth.max()
    y, x = np.indices(ink.shape)
    radius = np.hypot((2 * x + 1) / ink.shape[1] - 1, (2 * y + 1) / ink.shape[0] - 1)
    rim, middle = (
        ink[(radius > _RING_FROM) & (radius < _RING_TO)].mean(),
        ink[radius < _DOT_TO].mean(),
    )
    gap = ink[(radius > _GAP_FROM) & (radius < _GAP_TO)].mean()
    if (
        rim > _RING_INK
        and gap < _GAP_INK
        and middle in (0, 1)
        and not ink[radius > _CORNERS_FROM].any()
    ):
        return Thing("radio", TICK if middle else "", box)
    return None
