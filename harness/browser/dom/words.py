"""Decides which of the proposed words the screenshot shows."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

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
_KEPT_PIXELS = 4_000_000  # Bytes under remembered readings: a few screens full of text.
_READING_COST = 2000  # In bytes, so that small readings count too.
_STENCIL_COST = 100  # In samples, so that empty stencils count too.

_Try = tuple[World, Proposal, Sketch]


class _Key(NamedTuple):
    """All that a reading depends on."""

    stencil: Stencil
    # How far it reaches past each edge of the screen.
    cuts: Box
    moved: bool
    pixels: bytes


class WordReader:
    """Finds the painted words. What it keeps from earlier views changes no result."""

    def __init__(self) -> None:
        self._stencils: dict[tuple[World, Sketch], Stencil] = {}
        self._kept_samples = 0
        # The one that was used last comes last.
        self._readings: OrderedDict[_Key, Reading] = OrderedDict()
        self._kept_pixels = 0

    async def read(self, pixels: Pixels, layout: Layout) -> dict[Word, Proposal]:
        """Each painted word, and the proposal that it came from."""
        width = pixels.shape[2]
        while self._kept_pixels > _KEPT_PIXELS:
            self._kept_pixels -= _cost(self._readings.popitem(last=False)[0])
        if self._kept_samples > _KEPT_SAMPLES:
            self._stencils, self._kept_samples = {}, 0
            self._readings, self._kept_pixels = OrderedDict(), 0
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
            readings = await self._try(pixels, [attempt[1:] for attempt in tries])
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

    async def _try(self, pixels: Pixels, tries: Sequence[_Try]) -> list[Reading | None]:
        """Each try's reading. Known stencils are laid over while the page draws the others."""
        readings: dict[int, Reading | None] = {}
        missing: dict[World, dict[Sketch, None]] = defaultdict(dict)
        known, new = {}, {}
        for index, (world, proposal, sketch) in enumerate(tries):
            stencil = self._stencils.get((world, sketch))
            if stencil and stencil.settled:
                known[index] = stencil, proposal, sketch
            else:
                missing[world][sketch] = None
                new[index] = world, proposal, sketch

        async def lay_over_known() -> None:
            readings.update(zip(known, self._lay_over(pixels, known.values()), strict=True))

        drawing = (unless_gone(self._draw(world, list(own))) for world, own in missing.items())
        await asyncio.gather(*drawing, lay_over_known())
        drawn = ((self._stencils.get((each[0], each[2])), *each[1:]) for each in new.values())
        readings.update(zip(new, self._lay_over(pixels, drawn), strict=True))
        return [readings[index] for index in range(len(tries))]

    async def _draw(self, world: World, sketches: list[Sketch]) -> None:
        for sketch, stencil in zip(sketches, await draw(world, sketches), strict=True):
            self._stencils[world, sketch] = stencil
            self._kept_samples += len(stencil.samples) + _STENCIL_COST

    def _lay_over(
        self, pixels: Pixels, tries: Iterable[tuple[Stencil | None, Proposal, Sketch]]
    ) -> list[Reading | None]:
        """Each try's reading. One on the same pixels as before is reused, wherever they are."""
        keys: list[_Key | None] = []
        fresh: dict[_Key, tuple[Sketch, Placed]] = {}
        for stencil, proposal, sketch in tries:
            if stencil is None or not len(stencil.samples):
                keys.append(None)
                continue
            key = _key(stencil, proposal, pixels)
            keys.append(key)
            if key in self._readings:
                self._readings.move_to_end(key)
            elif key not in fresh and _has_ink(stencil, proposal.anchor, pixels):
                receding = any((sketch.warp or ())[4:])
                placed = Placed(stencil, proposal.anchor, proposal.moved, receding, sketch.blur)
                fresh[key] = sketch, placed
        if fresh:
            size = pixels.shape[2], pixels.shape[1]
            matches = match(pixels, [placed for _, placed in fresh.values()])
            for (own, (sketch, placed)), found in zip(fresh.items(), matches, strict=True):
                self._readings[own] = read_match(sketch, placed, found, size)
                self._kept_pixels += _cost(own)
        return [key and self._readings.get(key) for key in keys]


def _sketch(proposal: Proposal, pixels: Pixels) -> Sketch:
    carets = caret_columns(pixels, proposal.rect) if proposal.editable else None
    return proposal.sketch((pixels.shape[2], pixels.shape[1]), carets)


def _reach(stencil: Stencil, anchor: tuple[int, int]) -> Box:
    """Where a stencil may be laid, as it is also tried a pixel around."""
    (x, y), (left, top, right, bottom) = anchor, stencil.bounds
    return x + left - 1, y + top - 1, x + right + 2, y + bottom + 2


def _key(stencil: Stencil, proposal: Proposal, pixels: Pixels) -> _Key:
    _, height, width = pixels.shape
    left, top, right, bottom = _reach(stencil, proposal.anchor)
    cuts = min(left, 0), min(top, 0), max(right - width, 0), max(bottom - height, 0)
    if any(cuts):
        under = pixels_at(pixels, np.arange(top, bottom)[:, None] * width + np.arange(left, right))
    else:
        under = pixels[:, top:bottom, left:right]
    return _Key(stencil, cuts, proposal.moved, under.tobytes())


def _cost(key: _Key) -> int:
    return len(key.pixels) + _READING_COST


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
