"""Weighs words that fit the screenshot, so that a hidden one neither passes nor ousts another.

A word in plain sight is judged as if the doubtful ones were not there. A doubtful word gets only
ink that is left over, and needs a fit that chance does not give.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.matching import FAINTEST_INK, Pixels
from harness.browser.dom.proposals import Proposal
from harness.browser.dom.reading import Reading, Word

Covers = NDArray[np.float64]
Found = tuple[Word, Proposal]

_SURE_LETTERS = 3  # Fewer solid letters can come close by chance.
_SHARED_INK = 0.25  # Neighbours share less of their ink; with more, one word hides under another.
_LETTERS_TOP, _LETTERS_BOTTOM = 0.15, 0.85  # The part of a line's height that letters fill.
_MERIT_SCALE, _MERIT_DIGITS = 100, 3  # Merits that round alike tie, and paint order decides.
_THICKEST_UNDERLINE, _UNDERLINE_GAP = 2, 3  # Pixels; such a bar under a word is no `_`.
_CLEAR_PAPER = 0.3  # Of the way to ink; with more around it, a dot is part of a picture.
_COVERS_AT_ONCE = 128  # Bounds the memory of comparing each with each word.
_INK_OVERSHOOT = 1.5  # Veils only weaken a colour, and a fit overstates it by less than this.


def trusted(
    reading: Reading, proposal: Proposal, covers: Covers, stride: int
) -> tuple[list[Word], bool]:
    """The words to believe, and if that is all. Under a cover, a close match is not enough."""
    words, complete = list(reading.exact), reading.complete
    # A line's box is taller than its letters, and often reaches under its neighbours.
    left, top, width, height = proposal.rect
    line = left, top + height * _LETTERS_TOP, left + width, top + height * _LETTERS_BOTTOM
    is_covered = bool(reading.close) and _is_covered(line, proposal.depth, covers)
    for whole, pieces in reading.close:
        if is_covered or (_may_be_chance(whole) and _is_veiled(whole, proposal)):
            words += pieces
            complete = False
        else:
            words.append(whole)
    # Letters that a hidden word shares with a picture of another would tell how alike they are.
    return [
        word
        for word in reading.moved(words, proposal.anchor, stride)
        if word.whole or not _is_covered(_middle(word), proposal.depth, covers)
    ], complete


def without_rivals(
    found: list[Found], scraps: list[Found], covers: Covers, pixels: Pixels
) -> dict[Word, Proposal]:
    """The words that best explain their ink, so that none can hide under another."""
    claimed = np.zeros(pixels[0].size, bool)
    inked = claimed.reshape(pixels.shape[1:])
    doubts = _doubts(found, covers)
    kept: dict[Word, Proposal] = {}
    for is_doubtful in False, True:
        rivals = [pair for pair, doubt in zip(found, doubts, strict=True) if doubt == is_doubtful]
        winners = []
        for word, proposal in sorted(rivals, key=_rank, reverse=True):
            if is_doubtful and not word.whole and _may_be_chance(word):
                continue
            if np.count_nonzero(claimed[word.core]) < _SHARED_INK * len(word.core):
                claimed[word.ink] = True
                winners.append((word, proposal))
        for word, proposal in winners:
            is_weak = _may_be_chance(word) if is_doubtful else not (word.solid or word.vouched)
            if not is_weak or _is_clear(word, pixels, inked):
                kept[word] = proposal
        if not is_doubtful and any(doubts):
            # Letters in plain sight are not left over, even if their word is too crowded to list.
            for (scrap, _), doubt in zip(scraps, _doubts(scraps, covers), strict=True):
                claimed[scrap.ink] |= not doubt
    return kept


def _rank(pair: Found) -> tuple[float, ...]:
    word, proposal = pair
    merit = round(math.asinh(word.merit * _MERIT_SCALE), _MERIT_DIGITS)
    return word.solid > 0 or word.vouched, merit, proposal.depth


def _may_be_chance(word: Word) -> bool:
    return word.solid < _SURE_LETTERS and not word.vouched


def _doubts(found: list[Found], covers: Covers) -> list[bool]:
    """For each word, whether anything speaks for its being hidden."""
    places = np.array([(*_middle(word)[:2], proposal.depth) for word, proposal in found])
    x, y, depth = places.reshape(-1, 3).T.copy()
    is_covered = np.zeros(len(found), bool)
    for first in range(0, len(covers), _COVERS_AT_ONCE):
        left, top, right, bottom, later = covers[first : first + _COVERS_AT_ONCE].T[..., None]
        hides = (depth < later) & (left < x) & (x < right) & (top < y) & (y < bottom)
        is_covered |= hides.any(axis=0)
    pairs = zip(found, is_covered.tolist(), strict=True)
    return [covered or _is_veiled(*pair) for pair, covered in pairs]


def _is_veiled(word: Word, proposal: Proposal) -> bool:
    """Clipped, masked or filtered, or found in ink that its own colour cannot have left."""
    colour = proposal.look.colour
    if proposal.veiled or colour is None or word.coloured:
        return proposal.veiled
    reach = math.dist(colour, word.paper)
    return (
        reach < FAINTEST_INK
        or math.dist(word.colour, word.paper) > _INK_OVERSHOOT * reach
        or math.dist(word.colour, colour) > reach
    )


def _middle(word: Word) -> Sequence[float]:
    left, top, right, bottom = word.box
    return [(left + right) / 2, (top + bottom) / 2] * 2


def _is_covered(box: Sequence[float], depth: int, covers: Covers) -> bool:
    left, top, right, bottom = box
    x0, y0, x1, y1, later = covers.T
    return bool(((x0 < right) & (x1 > left) & (y0 < bottom) & (y1 > top) & (later > depth)).any())


def _is_clear(word: Word, pixels: Pixels, inked: NDArray[np.bool_]) -> bool:
    """Whether there is nothing but paper and other words around it."""
    left, top, right, bottom = word.box
    is_underline = (
        bottom - top <= _THICKEST_UNDERLINE
        and inked[max(top - _UNDERLINE_GAP, 0) : top, left + 1 : right - 1].any()
    )
    if is_underline:
        return False
    around = slice(max(top - 2, 0), bottom + 2), slice(max(left - 2, 0), right + 2)
    others = pixels[:, *around][:, ~inked[around]].T - np.array(word.paper)
    return bool(
        (np.linalg.norm(others, axis=1) < _CLEAR_PAPER * math.dist(word.colour, word.paper)).all()
    )
