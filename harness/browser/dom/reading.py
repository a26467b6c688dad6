"""Turns the graded letters of one stencil into words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np

from harness.browser.dom.matching import GlyphMatch, Grade, Ints, Placed
from harness.browser.dom.proposals import Sketch
from harness.browser.dom.stencils import COLOURED, THIN, coverage

Point = tuple[float, float]
# Left, top, right and bottom; the last two lie just outside.
Box = tuple[int, int, int, int]

_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_THIN_MERIT = 0.3  # A dot or a bar is weak evidence, as any border could pass for one.
_CORE = 0.3  # The coverage from which a pixel counts as the word's own.
_LONGEST_SCRAP = 2  # So few letters from a word's middle can match by chance.

_looks = attrgetter("letters", "start", "end", "em", "box", "colour", "paper")


@dataclass(slots=True, eq=False)
class Word:
    """Letters that are painted side by side, in the order in which they lie."""

    letters: Sequence[str]
    start: Point
    end: Point
    em: float
    box: Box
    colour: Sequence[float]
    paper: Sequence[float]
    # Its pixels, as offsets into the screenshot: all that it touches, and those it mostly fills.
    ink: Ints
    core: Ints
    merit: float
    # How many letters are more than a dot, dash or bar, which any border could pass for.
    solid: int
    # By a whole word of the same line, or by the field that it is typed in.
    vouched: bool
    whole: bool
    # It has a glyph with colours of its own, such as an emoji.
    coloured: bool = False

    def looks_like(self, other: "Word") -> bool:
        return _looks(self) == _looks(other) and self.ink.tobytes() == other.ink.tobytes()

    def shifted(self, x: int, y: int, stride: int) -> "Word":
        left, top, right, bottom = self.box
        return Word(
            self.letters,
            (self.start[0] + x, self.start[1] + y),
            (self.end[0] + x, self.end[1] + y),
            self.em,
            (left + x, top + y, right + x, bottom + y),
            self.colour,
            self.paper,
            self.ink + (y * stride + x),
            self.core + (y * stride + x),
            self.merit,
            self.solid,
            self.vouched,
            self.whole,
            self.coloured,
        )


@dataclass(frozen=True)
class Reading:
    """What a stencil found at `anchor`."""

    anchor: tuple[int, int]
    exact: list[Word]
    # Whole words that are only close, each with those of its pieces that are exact.
    close: list[tuple[Word, list[Word]]]
    complete: bool
    # The letters that fit in words that do not, which may be too few to list.
    scraps: list[Word]

    def moved(self, words: list[Word], anchor: tuple[int, int], stride: int) -> list[Word]:
        """Some of its words, where the same pixels lie at another anchor."""
        x, y = anchor[0] - self.anchor[0], anchor[1] - self.anchor[1]
        return [word.shifted(x, y, stride) for word in words] if x or y else words


def mirrored(letter: str) -> str:
    return letter.translate(_MIRRORED)


def read_match(sketch: Sketch, placed: Placed, found: GlyphMatch, size: tuple[int, int]) -> Reading:
    if not found.grades.any():
        return Reading(placed.anchor, [], [], False, [])
    stencil = placed.stencil
    table, grades = stencil.table.tolist(), found.grades.tolist()
    letters = list(map(mirrored, stencil.letters)) if sketch.right_to_left else stencil.letters
    a, b, c, d = (sketch.warp or (1, 0, 0, 1))[:4]
    em = sketch.pen.size * math.sqrt(abs(a * d - b * c))
    solid = [not int(row[2]) & THIN for row in table]
    merits = (found.merit * np.where(solid, 1, _THIN_MERIT)).tolist()
    spelt = [list(group) for _, group in groupby(range(len(table)), key=lambda at: table[at][1])]
    vouched = sketch.carets is not None or any(
        all(grades[at] for at in word) and sum(solid[at] for at in word) > 1 for word in spelt
    )

    wholes = {(word[0], word[-1] + 1) for word in spelt}

    alpha, origins = coverage(stencil.samples), found.nudges + placed.anchor
    inked = np.flatnonzero(alpha)
    starts = inked.searchsorted(np.append(0, stencil.table[:, 0].astype(np.intp).cumsum()))
    points = stencil.samples.take(inked, axis=0).T[:2] + origins.T.repeat(np.diff(starts), axis=1)
    xs, ys = points = np.minimum(np.maximum(points, 0), np.array(size)[:, None] - 1)
    ink, cored = ys * size[0] + xs, np.flatnonzero(alpha[inked] > _CORE)
    core, core_offsets, offsets = ink[cored], cored.searchsorted(starts).tolist(), starts.tolist()
    # Each letter's bounds. The point that is added ends the last letter.
    points = np.hstack([points, points[:, :1]])
    lefts, tops = np.minimum.reduceat(points, starts, axis=1).tolist()
    rights, bottoms = (np.maximum.reduceat(points, starts, axis=1) + 1).tolist()
    corners, channels = origins.tolist(), found.colours.T.tolist()
    coloured = [int(row[2]) & COLOURED for row in table]

    def word(first: int, last: int) -> Word:
        x, y = corners[first]
        own = slice(first, last)
        colour = [sum(channel[own]) / (last - first) for channel in channels]
        return Word(
            letters[first:last],
            (table[first][3] + x, table[first][4] + y),
            (table[last - 1][5] + x, table[last - 1][6] + y),
            em,
            (min(lefts[own]), min(tops[own]), max(rights[own]), max(bottoms[own])),
            colour[:3],
            colour[3:],
            ink[offsets[first] : offsets[last]],
            core[core_offsets[first] : core_offsets[last]],
            sum(merits[first:last]),
            sum(solid[first:last]),
            vouched,
            (first, last) in wholes,
            any(coloured[own]),
        )

    exact, close, scraps = [], [], list[Word]()
    for places in spelt:
        first, last = places[0], places[-1] + 1
        worst = min(grades[first:last])
        if worst == Grade.EXACT:
            exact.append(word(first, last))
            continue
        pieces = [word(*run) for run in _exact_runs(places, grades)]
        if worst == Grade.CLOSE:
            close.append((word(first, last), pieces))
        else:
            exact += pieces
            scraps += (word(at, at + 1) for at in places if grades[at] and solid[at])
    return Reading(placed.anchor, exact, close, all(grades), scraps)


def _exact_runs(places: list[int], grades: list[int]) -> Iterator[tuple[int, int]]:
    """What is left of a word that is partly hidden. A scrap from its middle is chance."""
    for exact, group in groupby(places, key=lambda at: grades[at] == Grade.EXACT):
        run = list(group)
        if exact and (len(run) > _LONGEST_SCRAP or run[0] == places[0] or run[-1] == places[-1]):
            yield run[0], run[-1] + 1
