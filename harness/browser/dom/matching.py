"""Lays stencils over the screenshot and says, letter by letter, whether they are painted there.

Each letter's pixels are fitted as paper + coverage * (ink - paper) with both colours free, so no
knowledge of how the page dims, tints, blends, clips or covers its text is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.stencils import COLOURED, Stencil, coverage, in_descender

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

# Of 255, in the channel where ink and paper differ most.
FAINTEST_INK = 22
# The rest are shares of the way from paper to ink.
_EXACT_ERROR = 0.36
_WRONG_PIXEL = 0.45
_CLOSE_RMS = 0.3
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


@dataclass(frozen=True)
class Match:
    """One row for each letter of a stencil."""

    grades: NDArray[np.int8]
    # How much of the screenshot's ink the letter explains.
    merit: Floats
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
        self.variance = np.maximum(self.total(self.centred**2), np.float32(1e-3))

    def only(self, letters: NDArray[np.bool_]) -> "_Samples":
        chosen = np.repeat(letters, self.counts)
        return _Samples(self.raw[chosen], self.counts[letters], self.anchors[letters])

    def total(self, values: Floats | NDArray[np.bool_]) -> Floats:
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float32)

    def spread(self, values: Floats) -> Floats:
        return np.repeat(values, self.counts, axis=-1)

    def read(self, pixels: Pixels, nudges: Ints) -> tuple[Floats, NDArray[np.bool_]]:
        """The colours under the samples, a row a channel, and which are off the screen."""
        _, height, width = pixels.shape
        x, y = np.repeat((self.anchors + nudges).T, self.counts, axis=1) + self.raw[:, :2].T
        outside = (x < 0) | (y < 0) | (x >= width) | (y >= height)
        seen = pixels.reshape(3, -1).take(y * width + x, axis=1, mode="clip")
        return seen.astype(np.float32), outside

    def contrast(self, seen: Floats) -> Floats:
        return self.total(seen * self.centred) / self.variance


def match(pixels: Pixels, placed: Sequence[Placed]) -> list[Match]:
    """`pixels` is channel, row, column."""
    lengths = [len(one.stencil.letters) for one in placed]
    table = np.concatenate([one.stencil.table for one in placed])
    line = np.repeat(np.arange(len(placed)), lengths)
    whole = Match(
        np.zeros(len(table), np.int8),
        np.zeros(len(table), np.float32),
        np.zeros((len(table), 3), np.float32),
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
        _judge(pixels, samples, soft, whole, rows)

        # Layout rounds in ways that cannot all be foreseen, so look again a pixel around.
        words = np.unique(line[rows] << 20 | table[rows, 1].astype(int), return_inverse=True)[1]
        again = np.isin(words, words[whole.grades[rows] == Grade.ABSENT])
        if again.any():
            samples = samples.only(again)
            whole.nudges[rows[again]] = _best_nudges(pixels, samples, words[again])
            _judge(pixels, samples, soft[again], whole, rows[again])
    ends = np.cumsum(lengths).tolist()
    return [
        Match(whole.grades[a:b], whole.merit[a:b], whole.colours[a:b], whole.nudges[a:b])
        for a, b in zip([0, *ends], ends, strict=False)
    ]


def _best_nudges(pixels: Pixels, samples: _Samples, words: Ints) -> Ints:
    fits = []
    for nudge in np.array(_NUDGES):
        contrast = samples.contrast(samples.read(pixels, nudge)[0])
        fits.append(np.bincount(words, np.abs(contrast).sum(axis=0) * samples.variance))
    best: Ints = np.array(_NUDGES)[np.argmax(fits, axis=0)[words]]
    return best


def _judge(
    pixels: Pixels, samples: _Samples, soft: NDArray[np.bool_], into: Match, rows: Ints
) -> None:
    seen, outside = samples.read(pixels, into.nudges[rows])
    alpha, counts = samples.alpha, samples.counts
    if outside.any():
        # Off the screen is as good as paper.
        blank = (alpha < 0.1) & ~outside
        plain = samples.total(seen * blank) / np.maximum(samples.total(blank), 1)
        seen = np.where(outside, samples.spread(plain), seen)
    contrast = samples.contrast(seen)
    paper = samples.total(seen) / counts.astype(np.float32) - contrast * samples.mean
    axis = contrast / np.maximum((contrast**2).sum(axis=0), 1)
    inked = (seen * samples.spread(axis)).sum(axis=0) - samples.spread((paper * axis).sum(axis=0))
    error = inked.clip(0, 1) - alpha

    squared = samples.total(error**2)
    missing = samples.total((error < -_WRONG_PIXEL) & ~in_descender(samples.raw))
    legible = (np.abs(contrast).max(axis=0) >= FAINTEST_INK) & (samples.variance > 0.2)
    close = (
        legible
        & (missing <= soft * 0.06 * samples.mean * counts)
        & (squared <= _CLOSE_RMS**2 * counts)
        & (squared <= 0.8 * samples.variance)
    )
    exact = close & (np.maximum.reduceat(np.abs(error), samples.starts) <= _EXACT_ERROR)
    into.grades[rows] = close.astype(np.int8) + exact
    into.merit[rows] = samples.total(alpha**2) - 2 * squared
    into.colours[rows] = (paper + contrast).T
