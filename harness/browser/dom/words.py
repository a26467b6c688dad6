"""Decides which of the proposed words the screenshot shows."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from harness.browser.dom.erasing import caret_columns
from harness.browser.dom.evidence import Found, trusted, without_rivals
from harness.browser.dom.layout import Layout
from harness.browser.dom.matching import FAINTEST_INK, Pixels, Placed, match
from harness.browser.dom.page import World, unless_gone
from harness.browser.dom.proposals import Proposal, Sketch
from harness.browser.dom.reading import Reading, Word, read_match
from harness.browser.dom.stencils import Stencil, draw

_KEPT_SAMPLES = 2_000_000  # Bounds the memory of remembered stencils.
_STENCIL_COST = 100  # In samples, so that empty stencils count too.


class WordReader:
    """Finds the painted words. What it keeps from earlier views changes no result."""

    def __init__(self) -> None:
        self._stencils: dict[tuple[World, Sketch], Stencil] = {}
        self._kept_samples = 0
        self._readings: dict[Hashable, Reading] = {}
        self._earlier: dict[Hashable, Reading] = {}

    async def read(self, pixels: Pixels, layout: Layout) -> dict[Word, Proposal]:
        """Each painted word, and the proposal that it came from."""
        _, height, width = pixels.shape
        self._earlier, self._readings = self._readings, {}
        if self._kept_samples > _KEPT_SAMPLES:
            self._stencils, self._kept_samples = {}, 0
        covers = np.array(layout.covers, float).reshape(-1, 5)
        best: list[list[Word]] = [[] for _ in layout.proposals]
        scraps: list[Found] = []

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
                    words, complete = trusted(reading, proposal, covers, width)
                    best[index] = max(best[index], words, key=_worth)
                    own = reading.moved(reading.scraps, proposal.anchor, width)
                    scraps += ((scrap, proposal) for scrap in own)
                    if complete:
                        unsettled.discard(index)
        found = [
            (_stood_up(word, proposal) if proposal.upright else word, proposal)
            for (_, proposal), words in zip(layout.proposals, best, strict=True)
            for word in words
        ]
        return without_rivals(found, scraps, covers, pixels)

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


def _stood_up(word: Word, proposal: Proposal) -> Word:
    """An upright letter of vertical text, as a word that runs downwards."""
    x, top, _, height = proposal.rect
    return replace(word, start=(x, top), end=(x, top + height))


def _worth(words: list[Word]) -> tuple[int, float]:
    return sum(len(word.letters) for word in words), sum(word.merit for word in words)
