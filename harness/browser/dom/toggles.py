"""Tells a checkbox, a radio button or a switch by its pixels, however it is styled."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from harness.browser.dom.colours import EDGE, Colour, apart, chroma, colour_at, distances
from harness.browser.dom.matching import Pixels
from harness.browser.dom.reading import Box

Patch = NDArray[np.int16]

SIDES = range(11, 37)  # Pixels, from a checkbox in a dense table to a touch screen's switch.
_WIDEST_BORDER = 3  # Pixels; a thicker ring around a pale middle is a chosen radio button.
_EVEN = 25  # Levels by which a border may vary along its length.
_LOPSIDED = 2.2  # Its sides differ by less than this factor, and those of a bevelled tile by more.
_EVEN_SHARE = 0.7  # Of the pixels just inside a border; a tick touches few of them.
_FAINTEST_MARK = 20  # Levels; the tick of Chromium's greyed checkbox stands out by 28.
_GREY = 30  # Of chroma; "cool" and "warm" greys have less.
_PALE = 240  # An empty box on a coloured page is at least this white.
_SHADE = 60  # Levels by which an empty box may be set off from the page, as in dark themes.
_GREYED = 75  # Levels from the page; a live toggle's colour is further, as is a dark border.
_GREYED_FILL = range(3, 9)  # Levels by which Chromium dulls the inside of a greyed toggle.
_PAST_DISC = 0.9, 2.2  # Pixels beyond a disc's radius at which only a square has ink.
_CORNER_INK, _UNROUND = 0.3, 0.25  # Of the full contrast: ink there, and change around a ring.
_CORNER_STEP = 16  # Pixels of side for each further pixel that a round corner takes.
_RAYS = np.exp(2j * np.pi * np.arange(16) / 16)
_DOT, _GAP = 1.5, 0.85  # A dot's least radius in pixels, and its gap's furthest in radii.
_LEAST_TICK = 4  # Pixels wide; a narrower mark has no shape.
_TICK_FOOT = 0.1, 0.58  # A tick is lowest left of its middle, which tells it from an arrow.
_LEAST_BLOCK = 0.35  # Of the side; a smaller block is a dot in an icon.
SWITCH_ASPECT = 1.35, 2.7  # Two knobs long, more or less.
_KNOB = 0.2  # Of the height: a radius within which both a knob and its track are even.
_KNOB_ROWS = 0.22  # Of the height; a track that is thinner than its knob still reaches so far.
_KNOB_CURVE = 0.3  # Pixels by which a round knob draws back in those rows.
_FAINTEST_KNOB = 14  # Levels between a white knob and the palest track in use.


class Toggle(NamedTuple):
    role: str
    marks: frozenset[str] = frozenset()
    # It could as well be a plain grey shape, were there no label beside it.
    needs_label: bool = False


def toggle_at(pixels: Pixels, box: Box, paper: Colour | None = None) -> Toggle | None:
    left, top, right, bottom = box
    paper = paper or colour_at(pixels, left - 1, (top + bottom) // 2)
    patch = pixels[:, top:bottom, left:right]
    return _toggle(patch.tobytes(), patch.shape, tuple(paper))


@lru_cache(maxsize=4096)
def _toggle(data: bytes, shape: tuple[int, ...], paper: tuple[int, ...]) -> Toggle | None:
    patch = np.frombuffer(data, np.uint8).reshape(shape).transpose(1, 2, 0).astype(np.int16)
    height, width, _ = patch.shape
    if abs(height - width) > 1:
        return _switch(patch, paper)
    y, x = np.indices((height, width))
    beyond = np.hypot(x - (width - 1) / 2, y - (height - 1) / 2) - max(height, width) / 2
    ink = distances(patch, paper)
    corners = ink[(beyond > _PAST_DISC[0]) & (beyond < _PAST_DISC[1])].max()
    if corners > _CORNER_INK * ink[(beyond < 0) & (beyond > -2)].max():
        return _square(patch, paper)
    return _disc(patch, paper, beyond) or _square(patch, paper)


def _square(patch: Patch, paper: Colour) -> Toggle | None:
    side = min(patch.shape[:2])
    span = slice(side // 3, -(side // 3))

    # For each side, its rows of pixels from the outermost inwards.
    turned = patch.transpose(1, 0, 2)
    sides = [
        each[: _WIDEST_BORDER + 2, span] for each in (patch, patch[::-1], turned, turned[::-1])
    ]
    if any(distances(each[0], _median(each[0])).max() > _EVEN for each in sides):
        return None
    # At a fraction of a pixel, a border is spread over two rows.
    outermost = [[_median(row) for row in each[:2]] for each in sides]
    inks = [sum(apart(colour, paper) for colour in pair) for pair in outermost]
    if min(inks) <= max(EDGE, max(inks) / _LOPSIDED):
        return None
    rim = max((pair[0] for pair in outermost), key=lambda colour: apart(colour, paper))
    layers = [_median(row) for row in np.hstack(sides)]
    shares = [(distances(row, layers[n]) <= EDGE).mean() for n, row in enumerate(np.hstack(sides))]
    # The fill begins at the first even layer of another colour. A tick makes no even layer.
    depths = range(1, _WIDEST_BORDER + 1)
    border = next(
        (n for n in depths if apart(layers[n], rim) > EDGE and shares[n] > _EVEN_SHARE), 1
    )
    inset = border + 1
    inside = patch[inset:-inset, inset:-inset].copy()
    fill = layers[border]
    # A stretch of a long field has a border only above and below.
    outlines = [sum(apart(colour, fill) for colour in pair) for pair in outermost]
    if min(outlines) <= EDGE // 2 and apart(rim, fill) > EDGE:
        return None
    # A round corner reaches inside.
    for corner in inside, inside[::-1], inside[:, ::-1], inside[::-1, ::-1]:
        corner[0, : 1 + side // _CORNER_STEP] = corner[: 1 + side // _CORNER_STEP, 0] = fill
    ink = distances(inside, fill)
    if ink.max() < _FAINTEST_MARK:
        return _empty("checkbox", rim, fill, paper)
    mark = ink > ink.max() / 2
    state = "checked" if _is_tick(mark) else _bar_or_block(mark, side, fill, paper)
    colours = [rim, fill, _median(inside[mark])]
    return _chosen("checkbox", state, colours, paper) if state else None


def _bar_or_block(mark: NDArray[np.bool_], side: int, fill: Colour, paper: Colour) -> str | None:
    rows, columns = np.flatnonzero(mark.any(axis=1)), np.flatnonzero(mark.any(axis=0))
    height, width = rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1
    off_centre = abs(rows[0] + rows[-1] + 1 - mark.shape[0]) + abs(
        columns[0] + columns[-1] + 1 - mark.shape[1]
    )
    if off_centre > 2 or width < _LEAST_BLOCK * side or mark.sum() < height * width - 4:
        return None
    # A bar in an empty square folds a tree's branch.
    if width >= 2 * height:
        return "mixed" if apart(fill, paper) > 2 * EDGE else None
    return "checked" if abs(width - height) <= 1 and _is_blank(fill, paper) else None


def _is_tick(mark: NDArray[np.bool_]) -> bool:
    """One stroke that falls a little, and then rises further."""
    columns = np.flatnonzero(mark.any(axis=0))
    if len(columns) < _LEAST_TICK:
        return False
    stroke = mark[:, columns]
    pieces = (np.diff(stroke.astype(np.int8), axis=0, prepend=0) > 0).sum(axis=0)
    levels = np.arange(len(stroke)) @ stroke / stroke.sum(axis=0)
    foot = int(levels.argmax())
    return bool(
        pieces.max() == 1
        and _TICK_FOOT[0] < (foot + 0.5) / len(columns) < _TICK_FOOT[1]
        and levels[foot] - 0.5 > levels[0] > levels[-1] + 0.5
        and levels[foot] > levels[-1] + 2
    )


def _disc(patch: Patch, paper: Colour, beyond: NDArray[np.float64]) -> Toggle | None:
    height, width, _ = patch.shape
    radius = min(height, width) / 2
    radii = np.arange(0, radius - 0.4, 0.5)
    # It may lie at a fraction of a pixel.
    middle = np.array([height - 1, width - 1]) / 2
    weights = distances(patch, paper) + 1e-6
    y, x = np.clip(ndimage.center_of_mass(weights), middle - 0.5, middle + 0.5)
    points = radii[:, None] * _RAYS + complex(x, y)
    places = [points.imag, points.real]
    bands = patch.transpose(2, 0, 1)
    rings = np.dstack(
        [ndimage.map_coordinates(band, places, order=1, mode="nearest") for band in bands]
    )
    profile = rings.mean(axis=1).round().astype(np.int16)
    outer = profile[radii >= radius - 2]
    rim = outer[distances(outer, paper).argmax()].tolist()
    wobble = rings.std(axis=1).max(axis=1) / max(distances(patch, paper).max(), 1)
    if apart(rim, paper) <= EDGE or wobble[radii >= radius - 2].max() > _UNROUND:
        return None
    core = beyond < -_WIDEST_BORDER + 0.5
    fill = _median(patch[core])
    ink = distances(patch, fill) * core
    if ink.max() >= _FAINTEST_MARK and _is_tick(ink > ink.max() / 2):
        return _chosen("checkbox", "checked", [rim, fill], paper)
    if wobble.max() > _UNROUND:
        return None
    centre = profile[0].tolist()
    change = distances(profile, centre)
    is_hollow = change[radii <= max(radius - _WIDEST_BORDER - 0.5, radius / 2)].max() <= EDGE
    around = (change * (radii < _GAP * radius)).argmax()
    gap = profile[around].tolist()
    has_dot = change[around] >= max(_FAINTEST_MARK, 2 * change[radii <= _DOT].max())
    is_dot_in_ring = apart(centre, paper) > apart(gap, paper) + EDGE
    is_dot_in_ring &= apart(gap, paper) < apart(rim, paper) - EDGE or _is_blank(gap, paper)
    is_dot_in_ring &= apart(gap, rim) > EDGE
    is_hole_in_disc = apart(gap, rim) <= _EVEN and _is_blank(centre, paper) and not is_hollow
    if has_dot and (is_dot_in_ring or is_hole_in_disc):
        return _chosen("radio", "checked", [rim, centre], paper)
    return _empty("radio", rim, centre, paper) if is_hollow else None


def _switch(patch: Patch, paper: Colour) -> Toggle | None:
    """A knob at one end of a track. It is on at the right."""
    height, width, _ = patch.shape
    mid, reach, rows = height // 2, round(_KNOB * height), round(_KNOB_ROWS * height)
    level = slice(mid - reach, height - mid + reach)
    ends = patch[level, level], patch[:, ::-1][level, level]
    left, right = (_median(end) for end in ends)
    contrast = apart(left, right)
    # A knob's shadow may fall on the track.
    unevenness = [np.median(distances(end, _median(end))) for end in ends]
    uneven_share = max((distances(end, _median(end)) > contrast / 2).mean() for end in ends)
    if contrast < _FAINTEST_KNOB or max(unevenness) > EDGE or uneven_share > _KNOB:
        return None
    between = patch[:, mid : width - mid]
    way = np.subtract(left, right)
    leftness = ((between - np.array(right)) @ way / (way @ way)).clip(0, 1)
    if (np.diff(leftness[mid] > 0.5).sum() not in (1, 3)) or not _is_framed(patch, paper):
        return None
    lengths = leftness.sum(axis=1)
    level_length = (lengths[mid] + lengths[height - 1 - mid]) / 2
    curves = level_length - lengths[[mid - rows - 1, height - mid + rows]]
    if min(abs(curves)) >= _KNOB_CURVE and curves[0] * curves[1] > 0:
        is_on = bool(curves[0] < 0)
    else:
        # A square knob lies within a margin of its track's colour.
        margins = [patch[1, x].tolist() for x in (mid, -1 - mid)]
        is_track = [all(apart(each, end) <= EDGE for each in margins) for end in (left, right)]
        if is_track[0] == is_track[1]:
            return None
        is_on = is_track[0]
    return Toggle("checkbox", frozenset({"checked"} if is_on else ()))


def _is_framed(patch: Patch, paper: Colour) -> bool:
    """Whether the shape is closed and alike above and below, as letters and most icons are not."""
    ink = ndimage.binary_fill_holes(distances(patch, paper) > EDGE // 2)
    return bool(ink.mean() > 0.5 and (ink != ink[::-1]).mean() < _KNOB)


def _empty(role: str, rim: Colour, fill: Colour, paper: Colour) -> Toggle | None:
    if not _is_blank(fill, paper):
        return None
    is_outlined = apart(rim, fill) > EDGE
    is_dulled = chroma(fill) == 0 and round(min(paper) - fill[0]) in _GREYED_FILL
    is_dim = is_outlined and is_dulled and apart(rim, paper) < _GREYED
    return Toggle(role, frozenset({"dim"} if is_dim else ()), not is_outlined)


def _chosen(role: str, state: str, colours: Sequence[Colour], paper: Colour) -> Toggle:
    is_dim = max(apart(each, paper) for each in colours) < _GREYED
    return Toggle(role, frozenset({state, "dim"} if is_dim else {state}))


def _is_blank(fill: Colour, paper: Colour) -> bool:
    is_shade = chroma(fill) <= _GREY and apart(fill, paper) <= _SHADE
    return apart(fill, paper) <= EDGE or min(fill) >= _PALE or is_shade


def _median(colours: Patch) -> list[int]:
    found: list[int] = np.median(colours.reshape(-1, 3), axis=0).astype(int).tolist()
    return found
