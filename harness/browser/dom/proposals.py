"""A stretch of text that the page lays out, and the ways in which it might have been painted."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.browser.dom.planes import Rect, Warp

SMALLEST_EM = 5.5
TEXT_STYLES = (
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
    "font-stretch",
    "font-variant-caps",
    "letter-spacing",
    "direction",
    "writing-mode",
    "visibility",
    "text-shadow",
    "-webkit-text-fill-color",
    "-webkit-text-stroke-width",
    "-webkit-text-decorations-in-effect",
)
_CLEAR = re.compile(r"rgba\(.*, 0\)|.*/ 0\)|none")
_SHADOW = re.compile(r"(\w+\([^)]*\)) (\S+)px (\S+)px (\S+)px")
_BIDI_CONTROL = re.compile("[\u202a-\u202e\u2066-\u2069]")


def is_clear(colour: str) -> bool:
    return _CLEAR.fullmatch(colour) is not None


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(c) in ("R", "AL") for c in text)


def _pixels(length: str) -> float:
    return float(length[:-2]) if length.endswith("px") and "(" not in length else 0


class Pen(NamedTuple):
    """One way to paint text. stencil.js takes the fields in this order."""

    family: str
    size: float
    slant_and_weight: str
    stretch: str
    caps: str
    spacing: float
    decoration: str
    fill: bool = True
    stroke: float = 0
    # With shadows, the ink is the part of them that the fill leaves uncovered.
    shadows: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True, slots=True)
class Look:
    pens: tuple[Pen, ...]
    right_to_left: bool
    turn: int


def look_of(style: Mapping[str, str], scale: float, clips_background: bool) -> Look | None:
    """None for text that cannot put any ink on the screen."""
    if style["visibility"] != "visible":
        return None
    pen = Pen(
        style["font-family"],
        _pixels(style["font-size"]) * scale,
        f"{style['font-style']} {style['font-weight']}",
        style["font-stretch"],
        style["font-variant-caps"],
        _pixels(style["letter-spacing"]) * scale,
        style["-webkit-text-decorations-in-effect"],
    )
    filled = clips_background or not is_clear(style["-webkit-text-fill-color"])
    pens = [pen] if filled else []
    if stroke := _pixels(style["-webkit-text-stroke-width"]) * scale:
        pens += [pen._replace(stroke=stroke), pen._replace(stroke=stroke, fill=False)]
    if shadows := tuple(
        (float(x) * scale, float(y) * scale)
        for colour, x, y, _ in _SHADOW.findall(style["text-shadow"])[:16]
        if not is_clear(colour)
    ):
        pens.append(pen._replace(shadows=shadows, fill=filled))
    turn = {"horizontal-tb": 0, "sideways-lr": -1}.get(style["writing-mode"], 1)
    return Look(tuple(pens), style["direction"] == "rtl", turn) if pens and pen.size else None


class Sketch(NamedTuple):
    """All that a stencil depends on. stencil.js takes the fields in this order."""

    text: str
    pen: Pen
    # The line's bounds, from the whole pixel that the stencil is anchored to.
    rect: Rect
    warp: Warp | None
    # The viewport from that pixel, for a line that does not fit in it.
    window: Rect | None
    right_to_left: bool
    caret: bool
    smear: tuple[float, float] = (0, 0)


@dataclass(frozen=True, slots=True)
class Proposal:
    """Part of one line. It may be hidden in any way: nothing here reaches the view unchecked."""

    text: str
    look: Look
    rect: Rect
    warp: Warp | None
    # Of two proposals or covers, the one of greater depth is painted later.
    depth: int
    moved: bool = False
    editable: bool = False
    overridden: bool = False

    @property
    def anchor(self) -> tuple[int, int]:
        return math.floor(self.rect[0]), math.floor(self.rect[1])

    def sketches(self, viewport: tuple[int, int]) -> Iterator[Sketch]:
        """The likeliest first."""
        (x, y), (left, top, width, height) = self.anchor, self.rect
        fits = x >= 0 and y >= 0 and left + width <= viewport[0] and top + height <= viewport[1]
        window = None if fits else (-x, -y, *viewport)
        rect = (round(left - x, 3), round(top - y, 3), round(width, 3), round(height, 3))
        natural = is_right_to_left(self.text)
        unsure = natural or self.look.right_to_left or self.overridden
        for backwards in (natural, not natural) if unsure else (False,):
            for pen in self.look.pens:
                sketch = Sketch(self.text, pen, rect, self.warp, window, backwards, self.editable)
                yield sketch
                if self.moved:
                    # A layer at a fraction of a pixel is resampled, not painted anew.
                    for smear in (0.5, 0), (0, 0.5), (0.5, 0.5):
                        yield sketch._replace(smear=smear)

    def legible(self, viewport: tuple[int, int]) -> bool:
        a, b, c, d = (self.warp or (1, 0, 0, 1))[:4]
        widest = max(math.hypot(a, b), math.hypot(c, d), 1e-6)
        size = self.look.pens[0].size
        narrowest = abs(a * d - b * c) / widest
        return SMALLEST_EM <= size * widest <= 2 * max(viewport) and size * narrowest >= 3.5

    def orientations(self) -> Iterator["Proposal"]:
        """Vertical text lies on its side, or stands upright letter under letter."""
        if not self.look.turn:
            yield self
            return
        a, b, c, d, g, h = self.warp or (1, 0, 0, 1, 0, 0)
        yield replace(self, warp=tuple(self.look.turn * part for part in (c, d, -a, -b, h, -g)))
        left, top, width, height = self.rect
        step = height / len(self.text)
        for index, letter in enumerate(self.text[:500]):
            yield replace(self, text=letter, rect=(left + width / 2, top + index * step, 0, step))


def has_bidi_controls(text: str) -> bool:
    return _BIDI_CONTROL.search(text) is not None
