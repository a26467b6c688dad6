"""Lays stencils over the screenshot and says, letter by letter, whether they are painted there.

Each letter's pixels are fitted as paper + coverage * (ink - paper) with both colours free, so no
knowledge of how the page dims, tints, blends, clips or covers its text is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.stencils import COLOURED, Stencil, coverage, in_descender, on_rim

Pixels = NDArray[np.uint8]
Floats = NDArray[Any]
Ints = NDArray[np.intp]

# Of 255, in the channel where ink and paper differ most.
FAINTEST_INK = 22
# These five are shares of the way from paper to ink.
_EXACT_ERROR = 0.36  # Antialiasing moves no pixel further than this.
_WRONG_PIXEL = 0.45  # A pixel that lacks this much ink is missing.
_CLOSE_RMS = 0.3  # Over a whole letter; allows for a busy backdrop.
_MOST_TOUCHED = 0.85  # Of a letter's rim; with more inked, it is lost in a blot.
_STRAY_INK = 0.1  # What resampling may take from a letter.
# What a fit may leave unexplained, against the variance of the stencil.
_SLACK, _BLURRED_SLACK = 0.8, 0.18
_BLANK = 0.1  # A sample with less ink shows the paper's colour.
_LEAST_VARIANCE = 0.1  # A flatter stencil would fit anything.
_VARIANCE_FLOOR = 1e-3  # Keeps a flat stencil from dividing by zero.
_TOUCH_DIVISOR = 4  # A touched letter loses up to a quarter of its merit to clean rivals.
_NUDGES = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)]


class Grade(IntEnum):
    ABSENT = 0
    # All of its ink is there, and so is other ink close by: a busy backdrop, a border, a shadow.
    CLOSE = 1
    EXACT = 2


@dataclass(frozen=True)
class Placed:
    stencil: Stencil
    anchor: tuple[int, int]
    # Resampled or warped, so that a few stray pixels are expected.
    soft: bool
    # In perspective each letter may be off in its own way.
    receding: bool
    # A blurred stencil is near to any smudge, so it must fit far better.
    blurred: bool


@dataclass(frozen=True)
class GlyphMatch:
    """How well a stencil fits the screenshot, with one row for each letter."""

    grades: NDArray[np.int8]
    # How much of the screenshot's ink the letter explains.
    merit: Floats
    # Ink, then paper.
    colours: Floats
    nudges: Ints


class _Samples:
    """The samples of many letters, each of which has at least one."""

    def __init__(self, samples: NDArray[np.int16], counts: Ints, anchors: Ints) -> None:
        self.raw, self.counts, self.anchors = samples, counts, anchors
        self.starts = np.cumsum(counts) - counts
        self.alpha = coverage(samples)
        self.mean = self.total(self.alpha) / counts.astype(np.float32)
        self.centred = self.alpha - self.spread(self.mean)
        self.variance = np.maximum(self.total(self.centred**2), np.float32(_VARIANCE_FLOOR))

    def only(self, letters: NDArray[np.bool_]) -> "_Samples":
        chosen = np.repeat(letters, self.counts)
        return _Samples(
            self.raw.compress(chosen, axis=0), self.counts[letters], self.anchors[letters]
        )

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float32)

    def spread(self, values: Floats) -> Floats:
        return np.repeat(values, self.counts, axis=-1)

    def places(self, nudges: Ints) -> tuple[Ints, Ints]:
        x, y = self.spread((self.anchors + nudges).T)
        return x + self.raw[:, 0], y + self.raw[:, 1]

    def contrast(self, seen: Floats) -> Floats:
        return self.total(seen * self.centred) / self.variance


def match(pixels: Pixels, placed: Sequence[Placed]) -> list[GlyphMatch]:
    """Grade each stencil's letters against `pixels` (channel, row, column)."""
    lengths = [len(one.stencil.letters) for one in placed]
    table = np.concatenate([one.stencil.table for one in placed])
    line = np.repeat(np.arange(len(placed)), lengths)
    whole = GlyphMatch(
        np.zeros(len(table), np.int8),
        np.zeros(len(table), np.float32),
        np.zeros((len(table), 6), np.float32),
        np.zeros((len(table), 2), np.intp),
    )
    rows = np.flatnonzero(table[:, 0])
    if len(rows):
        samples = _Samples(
            np.concatenate([one.stencil.samples for one in placed]),
            table[rows, 0].astype(np.intp),
            np.array([one.anchor for one in placed])[line[rows]],
        )
        soft = np.array([one.soft for one in placed])[line[rows]]
        soft |= (table[rows, 2].astype(int) & COLOURED) > 0
        slack = np.array([_BLURRED_SLACK if one.blurred else _SLACK for one in placed])[line[rows]]
        _judge(pixels, samples, soft, slack, whole, rows, lenient=False)

        # Layout rounds in ways that cannot all be foreseen, so look again a pixel around.
        apart = np.array([one.receding for one in placed])[line[rows]]
        within = np.where(apart, rows, table[rows, 1].astype(int))
        words = np.unique(line[rows] << 32 | within, return_inverse=True)[1]
        again = np.isin(words, words[whole.grades[rows] == Grade.ABSENT])
        if again.any():
            samples = samples.only(again)
            whole.nudges[rows[again]] = _best_nudges(pixels, samples, words[again])
            _judge(pixels, samples, soft[again], slack[again], whole, rows[again], lenient=True)
    ends = np.cumsum(lengths).tolist()
    return [
        GlyphMatch(whole.grades[a:b], whole.merit[a:b], whole.colours[a:b], whole.nudges[a:b])
        for a, b in zip([0, *ends], ends, strict=False)
    ]


def pixels_at(pixels: Pixels, offsets: Ints) -> Pixels:
    """The colours at these offsets, a row a channel. One past a row's end lies in the next row."""
    return pixels.reshape(3, -1).take(offsets, axis=1, mode="clip")


def _best_nudges(pixels: Pixels, samples: _Samples, words: Ints) -> Ints:
    x, y = samples.places(np.zeros(2, np.intp))
    width = pixels.shape[2]
    offsets, fits = y * width + x, []
    for across, down in _NUDGES:
        contrast = samples.contrast(pixels_at(pixels, offsets + (down * width + across)))
        fits.append(np.bincount(words, np.abs(contrast).sum(axis=0) * samples.variance))
    best: Ints = np.array(_NUDGES)[np.argmax(fits, axis=0)[words]]
    return best


def _fit(samples: _Samples, seen: Floats) -> tuple[Floats, Floats, Floats]:
    """Each letter's paper and contrast, and how much more ink each sample has than it should."""
    contrast = samples.contrast(seen)
    paper = samples.total(seen) / samples.counts.astype(np.float32) - contrast * samples.mean
    axis = contrast / np.maximum((contrast**2).sum(axis=0), 1)
    inked = (seen * samples.spread(axis)).sum(axis=0) - samples.spread((paper * axis).sum(axis=0))
    return paper, contrast, inked.clip(0, 1) - samples.alpha


def _painted_over(samples: _Samples, seen: Floats, where: NDArray[np.bool_]) -> Floats:
    """`seen`, with the colour of the letter's remaining paper at `where`."""
    blank = (samples.alpha < _BLANK) & ~where
    paper = samples.total(seen * blank) / np.maximum(samples.total(blank), 1)
    return np.where(where, samples.spread(paper), seen)


def _judge(
    pixels: Pixels,
    samples: _Samples,
    soft: NDArray[np.bool_],
    slack: Floats,
    into: GlyphMatch,
    rows: Ints,
    *,
    lenient: bool,
) -> None:
    _, height, width = pixels.shape
    x, y = samples.places(into.nudges[rows])
    seen = pixels_at(pixels, y * width + x).astype(np.float32)
    outside = (x < 0) | (y < 0) | (x >= width) | (y >= height)
    if outside.any():
        seen = _painted_over(samples, seen, outside)
    paper, contrast, error = _fit(samples, seen)
    exact = np.maximum.reduceat(np.abs(error), samples.starts) <= _EXACT_ERROR
    touched: Floats = np.zeros(len(rows), np.float32)
    if lenient:
        rim = on_rim(samples.raw)
        touching = rim & (error > _EXACT_ERROR)
        touched = samples.total(touching) / np.maximum(samples.total(rim), 1)
        paper, contrast, error = _fit(samples, _painted_over(samples, seen, touching))
        error[touching] = 0

    squared = samples.total(error**2)
    missing = samples.total((error < -_WRONG_PIXEL) & ~in_descender(samples.raw))
    close = (
        (np.abs(contrast).max(axis=0) >= FAINTEST_INK)
        & (samples.variance > _LEAST_VARIANCE)
        & (touched <= _MOST_TOUCHED)
        & (missing <= soft * _STRAY_INK * samples.mean * samples.counts)
        & (squared <= _CLOSE_RMS**2 * samples.counts)
        & (squared <= slack * samples.variance)
    )
    into.grades[rows] = close.astype(np.int8) + (close & exact)
    strength = (contrast**2).mean(axis=0) / 255**2
    into.merit[rows] = (
        (samples.total(samples.alpha**2) - 2 * squared) * strength * (1 - touched / _TOUCH_DIVISOR)
    )
    into.colours[rows] = np.vstack([paper + contrast, paper]).T
