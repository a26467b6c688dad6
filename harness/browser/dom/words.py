"""Decides which of the proposed words the screenshot shows."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.layout import Layout, unless_gone
from harness.browser.dom.matching import FAINTEST_INK, Grade, Ints, Match, Pixels, Placed, match
from harness.browser.dom.page import World
from harness.browser.dom.proposals import Proposal, Sketch
from harness.browser.dom.stencils import THIN, Stencil, coverage, draw

Point = tuple[float, float]
# Left, top, right and bottom; the last two lie just outside.
Box = tuple[int, int, int, int]

_KEPT_SAMPLES = 2_000_000
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """Letters that are painted side by side, in the order in which they lie."""

    letters: tuple[str, ...]
    start: Point
    end: Point
    em: float
    box: Box
    colour: tuple[float, ...]
    # Its pixels, as offsets into the screenshot: all that it touches, and those it mostly fills.
    ink: Ints
    core: Ints
    merit: float


@dataclass(frozen=True)
class _Reading:
    """What one stencil finds where nothing may lie over the text, and where something may."""

    in_the_open: list[Word]
    under_cover: list[Word]
    complete: bool


def mirrored(letter: str) -> str:
    return letter.translate(_MIRRORED)


class WordReader:
    def __init__(self) -> None:
        self._stencils: dict[tuple[World, Sketch], Stencil] = {}
        self._kept_samples = 0
        self._readings: dict[tuple[Stencil, tuple[int, int], bool, bytes], _Reading] = {}

    async def read(self, pixels: Pixels, layout: Layout) -> list[Word]:
        viewport = pixels.shape[2], pixels.shape[1]
        earlier, self._readings = self._readings, {}
        if self._kept_samples > _KEPT_SAMPLES:
            self._stencils, self._kept_samples = {}, 0
        covers = np.array(layout.covers, float).reshape(-1, 5)
        proposals = layout.proposals
        sketches = [list(proposal.sketches(viewport)) for _, proposal in proposals]
        best: list[list[Word]] = [[] for _ in proposals]

        # Most lines are settled by their first sketch, or by lying on a blank.
        tries = [(index, own[0]) for index, own in enumerate(sketches)]
        for _ in range(2):
            stencils = await self._draw([(proposals[index][0], sketch) for index, sketch in tries])
            asked = [
                (proposals[index][1], sketch, stencil)
                for (index, sketch), stencil in zip(tries, stencils, strict=True)
            ]
            unsettled = []
            for (index, _), reading in zip(tries, self._read(pixels, asked, earlier), strict=True):
                words = reading.in_the_open
                if words is not reading.under_cover and _is_covered(proposals[index][1], covers):
                    words = reading.under_cover
                if _worth(words) > _worth(best[index]):
                    best[index] = words
                if not (reading.complete and words is reading.in_the_open):
                    unsettled.append(index)
            tries = [(index, sketch) for index in unsettled for sketch in sketches[index][1:]]
        found = [
            (word, proposal.depth)
            for (_, proposal), words in zip(proposals, best, strict=True)
            for word in words
        ]
        return _without_rivals(found, pixels[0].size)

    async def _draw(self, wanted: Sequence[tuple[World, Sketch]]) -> list[Stencil | None]:
        missing: dict[World, dict[Sketch, None]] = defaultdict(dict)
        for world, sketch in wanted:
            known = self._stencils.get((world, sketch))
            if known is None or not known.settled:
                missing[world][sketch] = None
        asked = (unless_gone(draw(world, list(own))) for world, own in missing.items())
        for (world, own), drawn in zip(missing.items(), await asyncio.gather(*asked), strict=True):
            for sketch, stencil in zip(own, drawn or (), strict=False):
                self._stencils[world, sketch] = stencil
                self._kept_samples += len(stencil.samples) + 100
        return [self._stencils.get(key) for key in wanted]

    def _read(
        self,
        pixels: Pixels,
        asked: Sequence[tuple[Proposal, Sketch, Stencil | None]],
        earlier: dict[tuple[Stencil, tuple[int, int], bool, bytes], _Reading],
    ) -> list[_Reading]:
        """A stencil that lies on the same pixels as in the last view reads the same."""
        readings = [_Reading([], [], False)] * len(asked)
        fresh = []
        for index, (proposal, sketch, stencil) in enumerate(asked):
            if stencil is None or not len(stencil.samples):
                continue
            (x, y), (left, top, right, bottom) = proposal.anchor, stencil.bounds
            rows = slice(max(y + top - 1, 0), max(y + bottom + 2, 0))
            crop = pixels[:, rows, max(x + left - 1, 0) : max(x + right + 2, 0)]
            key = (stencil, (x, y), proposal.moved, crop.tobytes())
            if key in earlier:
                readings[index] = self._readings[key] = earlier[key]
            elif crop.size and np.ptp(crop, axis=(1, 2)).max() >= FAINTEST_INK / 2:
                fresh.append((index, key, sketch, Placed(stencil, (x, y), proposal.moved)))
        matches = match(pixels, [placed for *_, placed in fresh]) if fresh else []
        for (index, key, sketch, placed), found in zip(fresh, matches, strict=True):
            readings[index] = self._readings[key] = _reading(sketch, placed, found, pixels.shape)
        return readings


def _worth(words: list[Word]) -> tuple[int, float]:
    return sum(len(word.letters) for word in words), sum(word.merit for word in words)


def _is_covered(proposal: Proposal, covers: NDArray[np.float64]) -> bool:
    left, top, width, height = proposal.rect
    x, y, across, down, depth = covers.T
    overlap = (x < left + width) & (x + across > left) & (y < top + height) & (y + down > top)
    return bool((overlap & (depth > proposal.depth)).any())


def _reading(sketch: Sketch, placed: Placed, found: Match, shape: tuple[int, ...]) -> _Reading:
    stencil = placed.stencil
    table, grades = stencil.table.tolist(), found.grades.tolist()
    offsets = [0, *np.cumsum(stencil.table[:, 0], dtype=int).tolist()]
    alpha = coverage(stencil.samples)
    a, b, c, d = (sketch.warp or (1, 0, 0, 1))[:4]
    em = sketch.pen.size * math.sqrt(abs(a * d - b * c))

    def word(first: int, last: int) -> Word:
        x, y = (found.nudges[first] + placed.anchor).tolist()
        own = slice(offsets[first], offsets[last])
        inked = alpha[own] > 0
        xs = (stencil.samples[own, 0][inked].astype(np.intp) + x).clip(0, shape[2] - 1)
        ys = (stencil.samples[own, 1][inked].astype(np.intp) + y).clip(0, shape[1] - 1)
        ink = ys * shape[2] + xs
        letters = stencil.letters[first:last]
        return Word(
            tuple(map(mirrored, letters) if sketch.right_to_left else letters),
            (table[first][3] + x, table[first][4] + y),
            (table[last - 1][5] + x, table[last - 1][6] + y),
            em,
            (int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1),
            tuple((found.colours[first:last].sum(axis=0) / (last - first)).tolist()),
            ink,
            ink[alpha[own][inked] > 0.3],
            float(found.merit[first:last].sum()),
        )

    in_the_open: list[Word] = []
    under_cover: list[Word] = []
    complete = True
    for _, group in groupby(range(len(table)), key=lambda letter: table[letter][1]):
        letters = list(group)
        worst = min(grades[letter] for letter in letters)
        exact = [word(*run) for run in _exact_runs(letters, grades)]
        under_cover += exact
        # A dash or a bar is close to any border.
        if worst == Grade.CLOSE and not all(int(table[letter][2]) & THIN for letter in letters):
            in_the_open.append(word(letters[0], letters[-1] + 1))
        else:
            in_the_open += exact
            complete &= worst == Grade.EXACT
    same = in_the_open == under_cover
    return _Reading(in_the_open, in_the_open if same else under_cover, complete)


def _exact_runs(letters: list[int], grades: list[int]) -> Iterator[tuple[int, int]]:
    """What is left of a word that is partly hidden. A lone letter in its middle is chance."""
    for exact, group in groupby(letters, key=lambda letter: grades[letter] == Grade.EXACT):
        run = list(group)
        if exact and (len(run) > 1 or run[0] in (letters[0], letters[-1])):
            yield run[0], run[-1] + 1


def _without_rivals(found: list[tuple[Word, int]], size: int) -> list[Word]:
    """Ink belongs to the word that explains it best, so none can hide under another."""
    claimed = np.zeros(size, bool)
    kept = []
    for word, _ in sorted(found, key=lambda pair: (-round(pair[0].merit, 1), -pair[1])):
        if np.count_nonzero(claimed[word.core]) < 0.4 * len(word.core):
            claimed[word.core] = True
            kept.append(word)
    return kept
