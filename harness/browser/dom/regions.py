"""Finds the sets of pixels that touch. It works on runs, of which a screen has far fewer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.matching import Ints
from harness.browser.dom.reading import Box

Mask = NDArray[np.bool_]


class Region(NamedTuple):
    box: Box
    # Its runs, counted from the corner of its box: the row, the first column and the one past it.
    runs: Ints

    def row_sums(self) -> Ints:
        row, start, stop = self.runs
        return np.bincount(row, stop - start).astype(np.intp)

    def column_sums(self) -> Ints:
        _, start, stop = self.runs
        ends = np.bincount(stop)
        return (np.bincount(start, minlength=len(ends)) - ends)[:-1].cumsum()

    def columns_in(self, row: int) -> list[range]:
        first, last = self.runs[0].searchsorted((row, row + 1)).tolist()
        return list(map(range, *self.runs[1:, first:last].tolist()))


class Regions:
    """The regions of a mask, from the top. With `corners`, pixels that share only one touch."""

    def __init__(self, mask: Mask, *, corners: bool = False) -> None:
        height, width = mask.shape
        # A blank column keeps a run from going on in the next row.
        stride = width + 1
        padded = np.zeros(height * stride + 1, bool)
        padded[1:].reshape(height, stride)[:, :width] = mask
        start, stop = np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).T
        heads = _heads(start, stop, stride, corners)
        order = heads.argsort(kind="stable")
        row = start // stride
        self._runs = np.stack([row, start - row * stride, stop - row * stride]).take(order, axis=1)
        firsts = np.flatnonzero(heads[order] == order)
        self._spans = np.append(firsts, len(order))
        row, start, stop = self._runs
        lefts, rights = np.minimum.reduceat(start, firsts), np.maximum.reduceat(stop, firsts)
        self.boxes = np.stack([lefts, row[firsts], rights, row[self._spans[1:] - 1] + 1], axis=1)

    def at_least(self, width: int, height: int) -> Iterator[Region]:
        left, top, right, bottom = self.boxes.T
        runs = self._runs - np.repeat([top, left, left], np.diff(self._spans), axis=1)
        chosen = np.flatnonzero((right - left >= width) & (bottom - top >= height))
        spans = self._spans[chosen].tolist(), self._spans[chosen + 1].tolist()
        for box, first, last in zip(self.boxes[chosen].tolist(), *spans, strict=True):
            yield Region(tuple(box), runs[:, first:last])


def patches(mask: Mask, least: int = 1) -> list[Box]:
    """The bounds of each set of pixels that touch, if only at a corner, and is `least` high."""
    boxes = Regions(mask, corners=True).boxes
    return list(map(tuple, boxes[boxes[:, 3] - boxes[:, 1] >= least].tolist()))


def _heads(start: Ints, stop: Ints, stride: int, corners: bool) -> Ints:
    """For each run, the first run of its region."""
    # The runs that one touches in the row above follow each other.
    first = stop.searchsorted(start - stride - corners, "right")
    count = start.searchsorted(stop - stride + corners, "left") - first
    heads = np.where(count > 0, first, np.arange(len(start)))
    # A run that touches several joins each of them to the next.
    forks = np.flatnonzero(count > 1)
    joins = count[forks] - 1
    one = np.arange(joins.sum()) + np.repeat(first[forks] - (joins.cumsum() - joins), joins)
    other = one + 1
    while True:
        while ((further := heads[heads]) != heads).any():
            heads = further
        one, other = heads[one], heads[other]
        is_apart = one != other
        if not is_apart.any():
            return heads
        one, other = one[is_apart], other[is_apart]
        np.minimum.at(heads, np.maximum(one, other), np.minimum(one, other))
