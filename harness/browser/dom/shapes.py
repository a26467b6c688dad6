"""Finds boxes and pictures in the screenshot. The page has no say in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.colours import EDGE
from harness.browser.dom.marks import has_ring
from harness.browser.dom.matching import Pixels
from harness.browser.dom.reading import Box, Word
from harness.browser.dom.regions import Mask, Region, Regions
from harness.browser.dom.things import Thing, is_within
from harness.browser.dom.toggle_places import find_toggles

_SMALLEST_BOX, SMALLEST_PICTURE = 8, 4  # Pixels; anything smaller is a speck.
_SHORTEST_LINE = 40  # Pixels; a shorter one is too short to stand for a field.
_WIDEST_BORDER = 3  # Pixels; a wider one is a panel of its own.
_MOST_SHAPES = 2000  # Bounds the work on a noisy screenshot.
_WORD_MARGIN = 0.1  # Ems around a word in which edges are left over from its ink.
_MOST_SCREEN_SIDES = 2  # A region that touches more is the page's background.
_OUTLINED_SIDES = 3  # One side may be hidden or off the screen.
_DISC_SIDE = 0.2  # A disc fills less of its bounds' side.
_STRAIGHT_SIDE = 0.66  # A box with round corners fills this much of a side.
_FULL_SIDE = 0.9  # A side that is filled this far has nothing lying over it.
_THINNEST_STRIP = 3  # Pixels; a thinner one is a border.
_STUB, _BODY = 0.4, 0.7  # Shares of a row: a leak into the border, and the box beside it.
_WIDEST_FRAME = 6  # Pixels; a panel this close around another is its border.
_CORNER_REACH = 4  # Pixels by which a round corner reaches inside a box.
_RULING_INK, _RULING_REST = 0.3, 0.25  # Rulings are sparse, with little off their lines.
_RING_REACH = 5  # Pixels from a toggle to the far side of its focus ring.
_PAGE_MARGINS = 20  # Pixels; a line that spans all but these is a divider.


@dataclass
class Panel:
    """A rectangle of even colour. `box` takes in its border."""

    box: Box
    inner: Box
    fill: tuple[int, ...]
    outlined: bool
    # The indices of the panels that lie directly on it.
    parts: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Shapes:
    # Largest first.
    panels: list[Panel]
    pictures: list[Box]
    toggles: list[Thing]
    # For each pixel, the index of the innermost panel, or -1.
    innermost: NDArray[np.int16]
    is_toggle: Mask

    def enclosure(self, box: Box) -> int:
        return int(self.innermost[(box[1] + box[3]) // 2, (box[0] + box[2]) // 2])


def area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def find_shapes(pixels: Pixels, inked: Mask, words: Sequence[Word]) -> Shapes:
    """The panels and pictures. `pixels` has the words erased; `inked` is where they were."""
    _, height, width = pixels.shape
    edges = _edges(pixels)
    panels = sorted(_panels(pixels, edges), key=lambda panel: -area(panel.box))
    toggles = find_toggles(pixels, edges, (panel.box for panel in panels), words)
    # A toggle's knob, tick and focus ring are no shapes of their own.
    is_toggle = np.zeros((height, width), bool)
    for toggle in toggles:
        left, top, right, bottom = toggle.box
        reach = _RING_REACH if has_ring(pixels, toggle.box) else 1
        around = np.s_[
            max(top - reach - 1, 0) : bottom + reach, max(left - reach - 1, 0) : right + reach
        ]
        is_toggle[top:bottom, left:right], edges[around] = True, False
        panels = [each for each in panels if not is_within(each.inner, toggle.box, reach + 1)]
    innermost = np.full((height, width), -1, np.int16)
    kept: list[Panel] = []
    for panel in panels[:_MOST_SHAPES]:
        left, top, right, bottom = panel.box
        outer = innermost[(top + bottom) // 2, (left + right) // 2]
        if outer >= 0 and _is_border_of(kept[outer], panel):
            kept[outer] = Panel(kept[outer].box, panel.inner, panel.fill, True, kept[outer].parts)
        else:
            if outer >= 0:
                kept[outer].parts.append(len(kept))
            innermost[top:bottom, left:right] = len(kept)
            kept.append(panel)
    for panel in kept:
        _erase_outline(edges, panel)
    for word in words:
        left, top, right, bottom = word.box
        margin = 2 + int(word.em * _WORD_MARGIN)
        edges[max(top - 2, 0) : bottom + margin + 1, max(left - margin, 0) : right + margin] = False
    pictures = sorted(_pictures(edges, inked), key=lambda box: -area(box))
    return Shapes(kept, pictures[:_MOST_SHAPES], toggles, innermost, is_toggle)


def _edges(pixels: Pixels) -> Mask:
    """A pixel is on an edge when it differs from the next one to the right or below."""
    _, height, width = pixels.shape
    steps = np.zeros(height * width, np.uint8)
    # Whole rows end to end are far quicker to compare than rows that each lack a pixel.
    for reach in 1, width:
        for band in pixels.reshape(3, -1):
            step = np.maximum(band[reach:], band[:-reach])
            step -= np.minimum(band[reach:], band[:-reach])
            np.maximum(steps[:-reach], step, out=steps[:-reach])
        if reach == 1:
            steps[width - 1 :: width] = 0
    return steps.reshape(height, width) > EDGE


def _panels(pixels: Pixels, edges: Mask) -> Iterator[Panel]:
    height, width = edges.shape
    least = _SMALLEST_BOX - 1
    for region in Regions(~edges).at_least(least, least):
        x, y, far, low = region.box
        if (x == 0) + (y == 0) + (far == width) + (low == height) > _MOST_SCREEN_SIDES:
            continue
        found = _rectangle_in(region)
        if found is None:
            continue
        (left, top, right, bottom), is_whole = found
        along = _middle_of(region.columns_in(top), left, right)
        left, top, right, bottom = x + left, y + top, x + right, y + bottom
        fill = pixels[:, top, x + along]
        right, bottom = min(right + 1, width), min(bottom + 1, height)
        inner = left, top, right, bottom
        # Off the middle, where text is likeliest to touch the border.
        x, y = (left + right) // 2, top + max((bottom - top) // 4, 3)
        borders = [
            _border(pixels[:, y, :left][:, ::-1]),
            _border(pixels[:, :top, x][:, ::-1]),
            _border(pixels[:, y, inner[2] :]),
            _border(pixels[:, inner[3] :, x]),
        ]
        box = left - borders[0], top - borders[1], inner[2] + borders[2], inner[3] + borders[3]
        outlined = sum(map(bool, borders)) >= _OUTLINED_SIDES
        if is_whole or outlined:
            yield Panel(box, inner, tuple(fill.tolist()), outlined)


def _middle_of(runs: list[range], left: int, right: int) -> int:
    """The middle one of those columns that lie between `left` and `right`, or else `left`."""
    within = [range(max(run.start, left), min(run.stop, right)) for run in runs]
    passed = sum(map(len, within)) // 2
    for run in within:
        if passed < len(run):
            return run[passed]
        passed -= len(run)
    return left


def _rectangle_in(region: Region) -> tuple[Box, bool] | None:
    """Its rectangle and True; or, where another box lies over a corner, the larger strip left."""
    x, y, far, low = region.box
    width, height = far - x, low - y
    rows = (region.row_sums() / width).tolist()
    columns = (region.column_sums() / height).tolist()
    # Where text overlaps the border, the region runs a little way into it.
    (top, bottom), (left, right) = _trimmed(rows), _trimmed(columns)
    if min(bottom - top, right - left) < _SMALLEST_BOX - 1:
        return None
    level, upright = (rows[top], rows[bottom - 1]), (columns[left], columns[right - 1])
    # Corners may be round, but a disc is a picture.
    if min(*level, *upright) < _DISC_SIDE:
        return None
    if max(min(level), min(upright)) >= _STRAIGHT_SIDE:
        return (left, top, right, bottom), True
    if min(max(level), max(upright)) < _FULL_SIDE:
        return None
    down, across = round(min(upright) * height), round(min(level) * width)
    y, x = (
        (top if level[0] > _FULL_SIDE else bottom - down),
        (left if upright[0] > _FULL_SIDE else right - across),
    )
    strip = max((left, y, right, y + down), (x, top, x + across, bottom), key=area)
    return (strip, False) if min(down, across) >= _THINNEST_STRIP and min(strip) >= 0 else None


def _trimmed(shares: list[float]) -> tuple[int, int]:
    def stub(side: list[float]) -> int:
        return next((n for n in (1, 2) if max(side[:n]) < _STUB and side[n] > _BODY), 0)

    return stub(shares), len(shares) - stub(shares[::-1])


def _border(outwards: Pixels) -> int:
    """How many of the pixels that lead away from a panel come before even colour."""
    return _border_of(outwards[:, : _WIDEST_BORDER + 3].T.tobytes())


@lru_cache(maxsize=4096)
def _border_of(colours: bytes) -> int:
    line = [colours[at : at + 3] for at in range(0, len(colours), 3)]
    for width in range(min(_WIDEST_BORDER + 1, len(line))):
        beyond = line[width : width + 3]
        if all(
            abs(a - b) <= EDGE for next_ in beyond for a, b in zip(beyond[0], next_, strict=True)
        ):
            return width
    return min(len(line), 1)


def _is_border_of(outer: Panel, panel: Panel) -> bool:
    return all(abs(a - b) <= _WIDEST_FRAME for a, b in zip(outer.inner, panel.inner, strict=True))


def _erase_outline(edges: Mask, panel: Panel) -> None:
    left, top, right, bottom = panel.box
    x0, y0, x1, y1 = panel.inner
    inside = edges[y0 + 1 : y1 - 2, x0 + 1 : x1 - 2].copy()
    # Round corners reach inside.
    corner = min(inside.shape) // 6
    if corner:
        for rows in slice(corner), slice(-corner, None):
            inside[rows, : min(corner, _CORNER_REACH)] = inside[
                rows, -min(corner, _CORNER_REACH) :
            ] = False
    edges[max(top - 2, 0) : bottom + 1, max(left - 2, 0) : x0 + 1] = False
    edges[max(top - 2, 0) : bottom + 1, x1 - 2 : right + 1] = False
    edges[max(top - 2, 0) : y0 + 1, x0:x1] = False
    edges[y1 - 2 : bottom + 1, x0:x1] = False
    edges[y0 + 1 : y1 - 2, x0 + 1 : x1 - 2] = inside


def _is_ruling(region: Region) -> bool:
    """Mostly long straight lines, as between the rows of a list."""
    left, top, right, bottom = region.box
    in_rows = region.row_sums()
    is_free = region.column_sums() <= (bottom - top) / 2
    free_before = np.append(0, is_free.cumsum())
    row, start, stop = region.runs
    rest = (free_before[stop] - free_before[start])[in_rows[row] <= (right - left) / 2].sum()
    ink = in_rows.sum()
    return bool(ink / area(region.box) < _RULING_INK and rest < _RULING_REST * ink)


def _pictures(edges: Mask, inked: Mask) -> Iterator[Box]:
    # Growing right and down bridges hairline gaps, and takes in the far side of each edge.
    grown = edges.copy()
    grown[:, 1:] |= edges[:, :-1]
    grown[1:] |= grown[:-1].copy()
    for region in Regions(grown).at_least(SMALLEST_PICTURE + 2, 3):
        left, top, right, bottom = region.box
        # A field may show nothing but the line that it stands on.
        is_line = _SHORTEST_LINE <= right - left < edges.shape[1] - _PAGE_MARGINS
        if bottom - top < SMALLEST_PICTURE + 2 and not is_line:
            continue
        if inked[top:bottom, left:right].any() and _is_ruling(region):
            continue
        yield left + (left > 0), top + (top > 0), right - 1, bottom - 1
