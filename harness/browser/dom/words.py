"""Decides which of the proposed words the screenshot shows."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from harness.browser.dom.erasing import caret_columns
from harness.browser.dom.evidence import Found, trusted, without_rivals
from harness.browser.dom.layout import Layout
from harness.browser.dom.matching import FAINTEST_INK, Pixels, Placed, match, pixels_at
from harness.browser.dom.page import World, unless_gone
from harness.browser.dom.proposals import Proposal, Sketch
from harness.browser.dom.reading import Box, Reading, Word, read_match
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
        width = pixels.shape[2]
        self._earlier, self._readings = self._readings, {}
        if self._kept_samples > _KEPT_SAMPLES:
            self._stencils, self._kept_samples = {}, 0
        covers = np.array(layout.covers, float).reshape(-1, 5)
        best: list[list[Word]] = [[] for _ in layout.proposals]
        scraps: list[Found] = []

        likeliest = [
            (index, world, proposal, _sketch(proposal, pixels))
            for index, (world, proposal) in enumerate(layout.proposals)
        ]
        unsettled = set(range(len(best)))
        # Most lines are settled by their likeliest sketch.
        others = (
            (index, world, proposal, other)
            for index, world, proposal, sketch in likeliest
            if index in unsettled and (stencil := self._stencils.get((world, sketch)))
            for other in proposal.other_sketches(sketch, stencil.misfit)
        )
        for tries in map(list, (likeliest, others)):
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
            crop, cuts = _under(stencil, proposal.anchor, pixels)
            key = stencil, cuts, proposal.moved, crop.tobytes()
            keys.append(key)
            if key in self._earlier:
                self._readings[key] = self._earlier[key]
            elif key not in fresh and _has_ink(stencil, proposal.anchor, pixels):
                receding = any((sketch.warp or ())[4:])
                placed = Placed(stencil, proposal.anchor, proposal.moved, receding, sketch.blur)
                fresh[key] = sketch, placed
        if fresh:
            size = pixels.shape[2], pixels.shape[1]
            matches = match(pixels, [placed for _, placed in fresh.values()])
            for (own, (sketch, placed)), found in zip(fresh.items(), matches, strict=True):
                self._readings[own] = read_match(sketch, placed, found, size)
        return [self._readings.get(key) for key in keys]


def _sketch(proposal: Proposal, pixels: Pixels) -> Sketch:
    carets = caret_columns(pixels, proposal.rect) if proposal.editable else None
    return proposal.sketch((pixels.shape[2], pixels.shape[1]), carets)


def _reach(stencil: Stencil, anchor: tuple[int, int]) -> Box:
    """Where a stencil may be laid, as it is also tried a pixel around."""
    (x, y), (left, top, right, bottom) = anchor, stencil.bounds
    return x + left - 1, y + top - 1, x + right + 2, y + bottom + 2


def _under(stencil: Stencil, anchor: tuple[int, int], pixels: Pixels) -> tuple[Pixels, Hashable]:
    """All the pixels that a reading depends on, and where the screen's edges cut them."""
    _, height, width = pixels.shape
    left, top, right, bottom = _reach(stencil, anchor)
    cuts = min(left, 0), min(top, 0), max(right - width, 0), max(bottom - height, 0)
    if not any(cuts):
        return pixels[:, top:bottom, left:right], cuts
    return pixels_at(pixels, np.arange(top, bottom)[:, None] * width + np.arange(left, right)), cuts


def _has_ink(stencil: Stencil, anchor: tuple[int, int], pixels: Pixels) -> bool:
    left, top, right, bottom = (max(side, 0) for side in _reach(stencil, anchor))
    crop = pixels[:, top:bottom, left:right]
    return bool(crop.size) and any(np.ptp(band) >= FAINTEST_INK / 2 for band in crop)


def _stood_up(word: Word, proposal: Proposal) -> Word:
    """An upright letter of vertical text, as a word that runs downwards."""
    x, top, _, height = proposal.rect
    return replace(word, start=(x, top), end=(x, top + height))


def _worth(words: list[Word]) -> tuple[int, float]:
    return sum(len(word.letters) for word in words), sum(word.merit for word in words)
