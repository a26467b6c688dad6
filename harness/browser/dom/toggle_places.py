"""Finds where on the screen the checkboxes, radio buttons and switches are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.colours import colour_at
from harness.browser.dom.matching import Pixels
from harness.browser.dom.reading import Box, Word
from harness.browser.dom.regions import patches
from harness.browser.dom.things import TICK, Thing, is_within
from harness.browser.dom.toggles import SIDES, SWITCH_ASPECT, Toggle, toggle_at

_TICKS = set("\u2713\u2714\U0001f5f8")
_TICKED = Toggle("checkbox", frozenset({"checked"}))
_NATIVE_SIDE = 13  # Pixels; Chromium's own.
_LARGEST_ALONE = 24  # Pixels; a larger square or ring without a label is a cell or a piece.
_LABEL_REACH = 1.2  # Sides from a toggle within which its label begins.
_HALOS = range(2, 6)  # Pixels; the widths of the rings that show the focus.
_LOWEST_SWITCH = 12  # Pixels; anything lower is a part of a picture.
_MOST_PACKED = 400  # Bounds the work that one large shape can cause.
_MOST_PLACES = 2000  # Bounds the work on a noisy screenshot.


def find_toggles(
    pixels: Pixels, edges: NDArray[np.bool_], panels: Iterable[Box], words: Sequence[Word]
) -> list[Thing]:
    """`pixels` has the words erased. A panel is tried too, as its outline may touch another."""
    # An edge lies one pixel above and left of what it bounds.
    outlines = patches(edges, SIDES.start)
    boxes = [(left + 1, top + 1, right, bottom) for left, top, right, bottom in outlines]
    large = (box for box in (*boxes, *panels) if min(_size(box)) >= SIDES.start)
    x0, y0, x1, y1 = np.array([word.box for word in words]).reshape(-1, 4).T
    word_lines = np.array([x0, x1, (y0 + y1) // 2])
    ticks = [word.box for word in words if word.letters[0] in _TICKS]
    taken = np.zeros(edges.shape, bool)
    found = []
    for outline in islice(dict.fromkeys(large), _MOST_PLACES):
        width, height = _size(outline)
        is_square = height <= _LARGEST_ALONE and abs(width - height) <= 1
        is_ticked = is_square and any(is_within(tick, outline) for tick in ticks)
        for box, toggle in [(outline, _TICKED)] if is_ticked else _toggles_in(pixels, outline):
            left, top, right, bottom = box
            thing = _beside_words(box, toggle, words, word_lines)
            if thing and not taken[top:bottom, left:right].any():
                taken[top:bottom, left:right] = True
                found.append(thing)
    return found


def _size(box: Box) -> tuple[int, int]:
    return box[2] - box[0], box[3] - box[1]


def _toggles_in(pixels: Pixels, box: Box) -> Iterator[tuple[Box, Toggle]]:
    left, top, right, bottom = box
    width, height = _size(box)
    if packed := _packed(pixels, box):
        yield from packed
        return
    is_switch = height >= _LOWEST_SWITCH and SWITCH_ASPECT[0] <= width / height <= SWITCH_ASPECT[1]
    if height not in SIDES or not (abs(width - height) <= 1 or is_switch):
        return
    if toggle := toggle_at(pixels, box):
        yield box, toggle
        return
    for halo in _HALOS:
        inner = left + halo, top + halo, right - halo, bottom - halo
        if height - 2 * halo > SIDES.start and (toggle := toggle_at(pixels, inner)):
            if not toggle.needs_label:
                yield inner, toggle
            return


def _packed(pixels: Pixels, box: Box) -> list[tuple[Box, Toggle]]:
    """Toggles of one size that touch, or nearly, and so share an outline."""
    width, height = _size(box)
    for side, gap in product(dict.fromkeys((min(width, height), _NATIVE_SIDE)), (0, 1)):
        (across, spare_x), (down, spare_y) = (divmod(n + gap, side + gap) for n in (width, height))
        if spare_x or spare_y or side > _LARGEST_ALONE or not 1 < across * down <= _MOST_PACKED:
            continue
        paper, found = colour_at(pixels, box[0] - 1, box[1] - 1), []
        for y, x in product(range(box[1], box[3], side + gap), range(box[0], box[2], side + gap)):
            toggle = toggle_at(pixels, cell := (x, y, x + side, y + side), paper)
            if not toggle or toggle.needs_label:
                break
            found.append((cell, toggle))
        else:
            return found
    return []


def _beside_words(
    box: Box, toggle: Toggle, words: Sequence[Word], word_lines: NDArray[np.intp]
) -> Thing | None:
    """The toggle, unless the words in it or the lack of any beside it speak against that."""
    left, top, right, bottom = box
    width, height = _size(box)
    x0, x1, y = word_lines
    level = (top <= y) & (y < bottom)
    inside = np.flatnonzero(level & (x1 > left + 1) & (x0 < right - 1)).tolist()
    letters = {letter for index in inside for letter in words[index].letters}
    is_switch = width > height + 1
    if letters - _TICKS and not is_switch:
        return None
    gaps = np.maximum(x0 - right, left - x1)
    is_labelled = (level & (gaps >= 0) & (gaps <= _LABEL_REACH * height)).any()
    if not is_labelled and (toggle.needs_label or (height > _LARGEST_ALONE and not is_switch)):
        return None
    return Thing(toggle.role, TICK * bool(toggle.marks & {"checked"}), box, toggle.marks)
