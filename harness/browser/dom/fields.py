"""Tells a field from a card, a row or a button that has a like outline."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.browser.dom.colours import EDGE, apart, chroma, colour_at
from harness.browser.dom.marks import has_ring, is_dim
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase, union
from harness.browser.dom.reading import Box
from harness.browser.dom.shapes import Panel

_TALLEST_LINE_FIELD = 56  # Pixels, as in Material Design; a taller box has several lines.
_TALLEST_EMPTY, _EMPTY_ASPECT = 120, 3  # Pixels, and width to height: an empty area, not a card.
_FIELD_ASPECT = 1.2  # A squarer empty box is a cell or a tile.
_WHITE = 248  # Fields on light pages are white or very nearly.
_PALE = 236  # A grey field is at least this light, and a title bar is darker.
_UNTINTED = 32  # Of chroma; slate greys have less, and a notice has more.
_DARK = 110  # A dark field is darker, in each channel.
_NATIVE_BORDERS = ((118, 118, 118), (133, 133, 133))  # Chromium's, on light and on dark pages.
_ARROW_ZONE, _ARROW_INDENT, _WIDEST_ARROW = 32, 8, 16  # Pixels: a drop-down's arrow, at its right.
_ARROWS = "\u25be\u25bc\u25bf\u25bd\u2304"
_TALLEST_TIGHT, _SMALLEST_ICON = 26, 11  # Pixels; a lower field's icons are the browser's own.
_ICON_ZONE, _LARGEST_ICON = 48, 26  # Pixels: a lens, a calendar or a stepper, at either end.
_MOST_ICONS = 3  # A lens, and a stepper's two arrows.
_OFF_CENTRE_PIXELS, _OFF_CENTRE = 3, 0.3  # The second in ems; letters' side bearings differ.
_ONE_LINE = 1.6  # Ems; two lines are taller.
_TIGHT_PADDING = 3  # Pixels; text this near the left fills a field, and only looks centred.
_FIELD_PADDING = 0.95  # Ems; cards and buttons have more.
_LONG_VALUE = 14  # Ems; a button's words are shorter.
_SEARCH_HEIGHTS, _SEARCH_ASPECT = range(28, 57), 5  # A filled bar, in pixels and width to height.
_WIDEST_SEARCH = 0.75  # Of the screen; a wider bar is a row or a heading.
_GRIP_WIDTH, _GRIP_HEIGHT = 30, 14  # Pixels; the smallest text area with room for a grip.
_GRIP_INK = 40  # Of 255; a grip stands out from the fill by more.
_GRIP_LENGTH = 6  # Pixels in the longer stroke of Chromium's grip.


@dataclass
class Contents:
    """A panel with what lies in it. The phrases are in reading order."""

    panel: Panel
    phrases: list[Phrase]
    pictures: list[Box]
    has_caret: bool


def is_centred(panel: Panel, box: Box, em: float) -> bool:
    off = abs((box[0] - panel.inner[0]) - (panel.inner[2] - box[2]))
    return off <= max(_OFF_CENTRE_PIXELS, _OFF_CENTRE * em)


def field_role(contents: Contents, pixels: Pixels) -> str | None:
    panel, phrases, pictures = contents.panel, contents.phrases, contents.pictures
    left, top, right, bottom = panel.inner
    width, height = right - left, bottom - top
    if not panel.outlined:
        return "textbox" if _is_search_bar(contents, pixels) else None
    is_low = height <= _TALLEST_LINE_FIELD
    if is_low and len(pictures) == 1 and _is_arrow(pictures[0], panel):
        return "combobox"
    if is_low and phrases and phrases[-1].text[-1] in _ARROWS:
        return "combobox"
    if not _are_icons(pictures, panel) or (phrases and phrases[0].underlined and is_low):
        return None
    is_white = min(panel.fill) >= _WHITE
    is_dark = max(panel.fill) <= _DARK
    is_native = border_of(panel, pixels) in _NATIVE_BORDERS and (is_white or is_dark)
    is_plain = chroma(panel.fill) <= (_UNTINTED if is_dark else EDGE)
    if not phrases:
        if not is_low:
            is_area = height <= _TALLEST_EMPTY and width >= _EMPTY_ASPECT * height and is_white
            is_entered = contents.has_caret and not pictures
            return "textbox" if is_entered or ((is_native or is_area) and not pictures) else None
        aspect = _FIELD_ASPECT if is_native or (is_white and not pictures) else _EMPTY_ASPECT
        is_pale_or_dark = is_dark or min(panel.fill) >= _PALE
        return "textbox" if is_plain and is_pale_or_dark and width > aspect * height else None

    x0, y0, x1, y1 = box = union(phrase.box for phrase in phrases)
    em = max(phrase.em for phrase in phrases)
    padding = min(x0 - left, right - x1)
    is_even = em - min(phrase.em for phrase in phrases) < 1
    is_entered = contents.has_caret or has_ring(pixels, panel.box)
    if not is_low or y1 - y0 > _ONE_LINE * em:
        is_snug = max(padding, y0 - top - em / 2) <= _FIELD_PADDING * em
        is_text = is_even and not pictures and _is_one_block(phrases, panel)
        is_roomy = is_plain and is_snug and bottom - y1 > y0 - top + em and width > height
        return (
            "textbox" if is_text and (is_native or (is_entered and is_snug) or is_roomy) else None
        )
    if is_native and is_white:
        return "textbox"
    if is_centred(panel, union([box, *pictures]), em) and not _is_spread(contents):
        is_full = padding <= _FIELD_PADDING * em and x1 - x0 >= _LONG_VALUE * em
        is_tight = x0 - left <= _TIGHT_PADDING and (is_white or is_entered)
        return "textbox" if is_tight or (is_plain and (is_full or contents.has_caret)) else None
    return "textbox" if (is_plain or is_entered) and _is_one_value(phrases) else None


def take_icons(contents: Contents, pixels: Pixels) -> tuple[list[Phrase], list[Box]]:
    """Take out the signs and pictures at a roomy field's ends, which may be buttons."""
    _, top, _, bottom = contents.panel.inner
    if not _TALLEST_TIGHT < bottom - top <= _TALLEST_LINE_FIELD or has_grip(contents.panel, pixels):
        return [], []
    signs = [
        phrase
        for phrase in contents.phrases
        if len(phrase.text) == 1 and unicodedata.category(phrase.text) == "So"
    ]
    contents.phrases = [phrase for phrase in contents.phrases if phrase not in signs]
    return signs, [box for box in contents.pictures if box[2] - box[0] >= _SMALLEST_ICON]


def is_like(contents: Contents, field: Panel, pixels: Pixels) -> bool:
    """Whether it has a field's outline and width, as the fields of one form do."""
    panel = contents.panel
    return (
        panel.outlined
        and abs((panel.box[2] - panel.box[0]) - (field.box[2] - field.box[0])) <= 1
        and panel.fill == field.fill
        and border_of(panel, pixels) == border_of(field, pixels)
        and not contents.pictures
        and _is_one_block(contents.phrases, panel)
    )


def border_of(panel: Panel, pixels: Pixels) -> tuple[int, ...]:
    return colour_at(pixels, (panel.inner[0] + panel.inner[2]) // 2, panel.inner[1] - 1)


def has_grip(panel: Panel, pixels: Pixels) -> bool:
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


def _is_arrow(picture: Box, panel: Panel) -> bool:
    x0, y0, x1, y1 = picture
    left, _, right, _ = panel.inner
    is_at_right = x0 >= max(right - _ARROW_ZONE, left + _ARROW_INDENT)
    return is_at_right and y1 - y0 + 1 < x1 - x0 <= _WIDEST_ARROW


def _are_icons(pictures: Sequence[Box], panel: Panel) -> bool:
    left, _, right, _ = panel.inner
    return len(pictures) <= _MOST_ICONS and all(
        x1 - x0 <= _LARGEST_ICON and min(x1 - left, right - x0) <= _ICON_ZONE
        for x0, _, x1, _ in pictures
    )


def _is_spread(contents: Contents) -> bool:
    """A button's icon stands by its words, and a field's at its far end."""
    x0, _, x1, _ = union(phrase.box for phrase in contents.phrases)
    em = contents.phrases[0].em
    words, ink = x1 - x0, sum(each.box[2] - each.box[0] + 2 * em for each in contents.phrases)
    return words > ink or any(
        max(left - x1, x0 - right) > em for left, _, right, _ in contents.pictures
    )


def _is_one_value(phrases: Sequence[Phrase]) -> bool:
    """One run of words, which a selection may divide. A sign at either end is an icon."""
    worded = [phrase for phrase in phrases if any(map(str.isalnum, phrase.text))] or phrases
    x0, _, x1, _ = union(phrase.box for phrase in worded)
    return x1 - x0 <= sum(each.box[2] - each.box[0] + each.em for each in worded)


def _is_one_block(phrases: Sequence[Phrase], panel: Panel) -> bool:
    """Lines of one colour, none of them a link, that do not stand in the middle."""
    contrasts = [
        phrase.contrast for phrase in phrases if apart(phrase.paper, panel.fill) <= _UNTINTED
    ]
    is_one_colour = not contrasts or max(contrasts) - min(contrasts) <= _UNTINTED
    return is_one_colour and not any(phrase.underlined for phrase in phrases)


def _is_search_bar(contents: Contents, pixels: Pixels) -> bool:
    """A filled bar that is empty but for a placeholder or a caret."""
    panel, phrases = contents.panel, contents.phrases
    left, top, right, bottom = panel.inner
    width, height = right - left, bottom - top
    if not (
        height in _SEARCH_HEIGHTS
        and _SEARCH_ASPECT * height <= width <= _WIDEST_SEARCH * pixels.shape[2]
        and chroma(panel.fill) <= _UNTINTED
        and len(contents.pictures) <= _MOST_ICONS
    ):
        return False
    worded = [phrase for phrase in phrases if any(map(str.isalnum, phrase.text))]
    if len(worded) != 1:
        return contents.has_caret and not worded
    is_hint = is_dim("textbox", worded) and chroma(worded[0].colour) <= _UNTINTED
    return (is_hint or contents.has_caret) and not is_centred(panel, worded[0].box, worded[0].em)
