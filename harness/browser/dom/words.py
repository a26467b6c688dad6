"""Decides which of the proposed words the screenshot shows."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.erasing import caret_columns
from harness.browser.dom.layout import Layout
from harness.browser.dom.matching import FAINTEST_INK, Pixels, Placed, match
from harness.browser.dom.page import World, unless_gone
from harness.browser.dom.proposals import Proposal, Sketch
from harness.browser.dom.reading import Reading, Word, read_match
from harness.browser.dom.stencils import Stencil, draw

_KEPT_SAMPLES = 2_000_000  # Bounds the memory of remembered stencils.
_SURE_LETTERS = 3  # Fewer solid letters can come close by chance.
_SHARED_INK = 0.25  # Neighbours share less of their ink; with more, one word hides under another.
_STENCIL_COST = 100  # In samples, so that empty stencils count too.
_LETTERS_TOP, _LETTERS_BOTTOM = 0.15, 0.85  # The part of a line's height that letters fill.
_VEILED_MERIT = 0.6  # Text that may be hidden yields to a rival in plain sight.
_MERIT_SCALE, _MERIT_DIGITS = 100, 3  # Merits that round alike tie, and paint order decides.
_THICKEST_UNDERLINE, _UNDERLINE_GAP = 2, 3  # Pixels; such a bar under a word is no `_`.
_CLEAR_PAPER = 0.3  # Of the way to ink; with more around it, a dot is part of a picture.


class WordReader:
    """Finds the painted words. What it keeps from earlier views changes no result."""

    def __init__(self) -> None:
        self._stencils: dict[tuple[World, Sketch], Stencil] = {}
        self._kept_samples = 0
        self._readings: dict[Hashable, Reading] = {}
        self._earlier: dict[Hashable, Reading] = {}

    async def read(self, pixels: Pixels, layout: Layout) -> list[Word]:
        _, height, width = pixels.shape
        self._earlier, self._readings = self._readings, {}
        if self._kept_samples > _KEPT_SAMPLES:
            self._stencils, self._kept_samples = {}, 0
        covers = np.array(layout.covers, float).reshape(-1, 5)
        best: list[list[Word]] = [[] for _ in layout.proposals]

        carets = [
            caret_columns(pixels, proposal.rect) if proposal.editable else None
            for _, proposal in layout.proposals
        ]

        # Most lines are settled by their likeliest sketch.
        unsettled = set(range(len(best)))
        for first, last in (0, 1), (1, None):
            tries = [
                (index, world, proposal, sketch)
                for index, (world, proposal) in enumerate(layout.proposals)
                if index in unsettled
                for sketch in islice(proposal.sketches((width, height), carets[index]), first, last)
            ]
            await self._draw([(world, sketch) for _, world, _, sketch in tries])
            readings = self._lay_over(pixels, [attempt[1:] for attempt in tries])
            for (index, _, proposal, _), reading in zip(tries, readings, strict=True):
                if reading:
                    words, complete = _trusted(reading, proposal, covers, width)
                    best[index] = max(best[index], words, key=_worth)
                    if complete:
                        unsettled.discard(index)
        found = [
            (_stood_up(word, proposal) if proposal.upright else word, proposal)
            for (_, proposal), words in zip(layout.proposals, best, strict=True)
            for word in words
        ]
        return _without_rivals(found, pixels)

    async def _draw(self, wanted: Sequence[tuple[World, Sketch]]) -> None:
        missing: dict[World, dict[Sketch, None]] = defaultdict(dict)
        for world, sketch in wanted:
            known = self._stencils.get((world, sketch))
            if known is None or not known.settled:
                missing[world][sketch] = None
        asked = (unless_gone(draw(world, list(own))) for world, own in missing.items())
        for (world, own), drawn in zip(missing.items(), await asyncio.gather(*asked), strict=True):
            for sketch, stencil in zip(own, drawn or (), strict=False):
                self._stencils[world, sketch] = stencil
                self._kept_samples += len(stencil.samples) + _STENCIL_COST

    def _lay_over(
        self, pixels: Pixels, tries: Sequence[tuple[World, Proposal, Sketch]]
    ) -> list[Reading | None]:
        """Each try's reading. One on the same pixels as before is reused, wherever they are."""
        keys: list[Hashable] = []
        fresh: dict[Hashable, tuple[Sketch, Placed]] = {}
        for world, proposal, sketch in tries:
            stencil = self._stencils.get((world, sketch))
            if stencil is None or not len(stencil.samples):
                keys.append(None)
                continue
            (x, y), (left, top, right, bottom) = proposal.anchor, stencil.bounds
            rows = slice(max(y + top - 1, 0), max(y + bottom + 2, 0))
            crop = pixels[:, rows, max(x + left - 1, 0) : max(x + right + 2, 0)]
            is_cut = crop.shape[1:] != (bottom - top + 3, right - left + 3)
            key = stencil, is_cut and (x, y), proposal.moved, crop.tobytes()
            keys.append(key)
            if key in self._earlier:
                self._readings[key] = self._earlier[key]
            elif crop.size and np.ptp(crop, axis=(1, 2)).max() >= FAINTEST_INK / 2:
                receding = any((sketch.warp or ())[4:])
                fresh[key] = sketch, Placed(stencil, (x, y), proposal.moved, receding, sketch.blur)
        if fresh:
            size = pixels.shape[2], pixels.shape[1]
            matches = match(pixels, [placed for _, placed in fresh.values()])
            for (own, (sketch, placed)), found in zip(fresh.items(), matches, strict=True):
                self._readings[own] = read_match(sketch, placed, found, size)
        return [self._readings.get(key) for key in keys]


def _trusted(
    reading: Reading, proposal: Proposal, covers: NDArray[np.float64], stride: int
) -> tuple[list[Word], bool]:
    """The words to believe, and if that is all. Under a cover, a close match is not enough."""
    words, complete = list(reading.exact), reading.complete
    # A line's box is taller than its letters, and often reaches under its neighbours.
    left, top, width, height = proposal.rect
    line = left, top + height * _LETTERS_TOP, left + width, top + height * _LETTERS_BOTTOM
    is_covered = bool(reading.close) and _is_covered(line, proposal.depth, covers)
    for whole, pieces in reading.close:
        if is_covered or (proposal.veiled and whole.solid < _SURE_LETTERS and not whole.vouched):
            words += pieces
            complete = False
        else:
            words.append(whole)
    x, y = proposal.anchor[0] - reading.anchor[0], proposal.anchor[1] - reading.anchor[1]
    if x or y:
        words = [word.shifted(x, y, stride) for word in words]
    # Letters that a hidden word shares with a picture of another would tell how alike they are.
    return [
        word
        for word in words
        if word.whole or not _is_covered(_middle(word), proposal.depth, covers)
    ], complete


def _middle(word: Word) -> Sequence[float]:
    left, top, right, bottom = word.box
    return [(left + right) / 2, (top + bottom) / 2] * 2


def _is_covered(box: Sequence[float], depth: int, covers: NDArray[np.float64]) -> bool:
    left, top, right, bottom = box
    x, y, width, height, later = covers.T
    overlap = (x < right) & (x + width > left) & (y < bottom) & (y + height > top)
    return bool((overlap & (later > depth)).any())


def _stood_up(word: Word, proposal: Proposal) -> Word:
    """An upright letter of vertical text, as a word that runs downwards."""
    x, top, _, height = proposal.rect
    return replace(word, start=(x, top), end=(x, top + height))


def _worth(words: list[Word]) -> tuple[int, float]:
    return sum(len(word.letters) for word in words), sum(word.merit for word in words)


def _without_rivals(found: list[tuple[Word, Proposal]], pixels: Pixels) -> list[Word]:
    """The words that best explain their ink, so that none can hide under another."""

    def rank(pair: tuple[Word, Proposal]) -> tuple[float, ...]:
        word, proposal = pair
        merit = word.merit * (_VEILED_MERIT if proposal.veiled else 1)
        return (
            word.solid > 0 or word.vouched,
            round(math.asinh(merit * _MERIT_SCALE), _MERIT_DIGITS),
            proposal.depth,
        )

    claimed = np.zeros(pixels[0].size, bool)
    kept = []
    for word, _ in sorted(found, key=rank, reverse=True):
        if np.count_nonzero(claimed[word.core]) < _SHARED_INK * len(word.core):
            claimed[word.ink] = True
            kept.append(word)
    inked = claimed.reshape(pixels.shape[1:])
    return [word for word in kept if word.solid or word.vouched or _is_clear(word, pixels, inked)]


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
