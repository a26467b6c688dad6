"""A stretch of text that the page lays out, and the ways in which it might have been painted."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

from harness.browser.dom.planes import NEAR_ZERO, Rect, Warp

SMALLEST_EM = 5.5  # Pixels; smaller letters cannot be told apart.
_NARROWEST_EM = 3.5  # Pixels; the same for letters that are squeezed one way.
_LARGEST_EM = 2  # Viewports; only a scrap of a larger letter could show.
_TIGHTEST_SPACING = 0.25  # Ems; letters that overlap more hide each other.
_WIDEST_STROKE = 0.25  # Ems; a wider outline blots a letter out.
_MOST_SHADOWS = 16  # Bounds the work that one style can cause.
_MOST_UPRIGHT = 500  # Letters; more do not fit legibly in one column.
# A canvas leaves out ligatures only where letters are spaced.
_UNJOINED = 0.0001
_OPEN = (-4096, 16384)  # Pixels; the start and length of a window that cuts nothing.
_SMEARS = ((0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5))
TEXT_STYLES = (
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
    "font-stretch",
    "font-variant-caps",
    "font-variant-ligatures",
    "font-kerning",
    "letter-spacing",
    "text-rendering",
    "direction",
    "writing-mode",
    "visibility",
    "text-shadow",
    "-webkit-text-fill-color",
    "-webkit-text-stroke-width",
    "-webkit-text-decorations-in-effect",
)
_CLEAR = re.compile(r"rgba\(.*, 0\)|.*/ 0\)|none")
_RGB = re.compile(r"rgba?\((\d+), (\d+), (\d+)")
_SHADOW = re.compile(r"(\w+\([^)]*\)) (\S+)px (\S+)px (\S+)px")
_BEYOND_LATIN = re.compile("[\u0590-\U0010ffff]")
_BIDI_CONTROL = re.compile("[\u202a-\u202e\u2066-\u2069]")


def is_clear(colour: str) -> bool:
    return _CLEAR.fullmatch(colour) is not None


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(c) in ("R", "AL") for c in _BEYOND_LATIN.findall(text))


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
    rendering: str
    kerning: str
    decoration: str
    fill: bool = True
    stroke: float = 0
    # With shadows, the ink is the part of them that the fill leaves uncovered: x, y and blur.
    shadows: tuple[tuple[float, float, float], ...] = ()


@dataclass(frozen=True, slots=True)
class Look:
    pens: tuple[Pen, ...]
    right_to_left: bool
    turn: int
    # Its colour, where letters are simply filled with one.
    colour: tuple[float, ...] | None = None


def look_of(style: Mapping[str, str], scale: float, clips_background: bool) -> Look | None:
    """How a style paints text, or None if it cannot put legible ink on the screen."""
    is_unjoined = bool(re.search("none|no-common", style["font-variant-ligatures"]))
    pen = Pen(
        style["font-family"],
        _pixels(style["font-size"]) * scale,
        f"{style['font-style']} {style['font-weight']}",
        style["font-stretch"],
        style["font-variant-caps"],
        _pixels(style["letter-spacing"]) * scale or _UNJOINED * is_unjoined,
        style["text-rendering"],
        "none" if style["font-kerning"] == "none" else "normal",
        style["-webkit-text-decorations-in-effect"],
    )
    if style["visibility"] != "visible" or pen.spacing < -_TIGHTEST_SPACING * pen.size:
        return None
    filled = clips_background or not is_clear(style["-webkit-text-fill-color"])
    pens = [pen] if filled else []
    stroke = _pixels(style["-webkit-text-stroke-width"]) * scale
    if 0 < stroke <= _WIDEST_STROKE * pen.size:
        pens += [pen._replace(stroke=stroke), pen._replace(stroke=stroke, fill=False)]
    if shadows := tuple(
        # A blurred shadow can be read around letters, but not in place of them.
        (float(x) * scale, float(y) * scale, float(blur) * scale * filled)
        for colour, x, y, blur in _SHADOW.findall(style["text-shadow"])[:_MOST_SHADOWS]
        if not is_clear(colour)
    ):
        pens.append(pen._replace(shadows=shadows, fill=filled))
    turn = {"horizontal-tb": 0, "sideways-lr": -1}.get(style["writing-mode"], 1)
    rgb = _RGB.match(style["-webkit-text-fill-color"])
    is_simple = pens == [pen] and not clips_background
    colour = tuple(map(float, rgb.groups())) if rgb and is_simple else None
    if not (pens and pen.size):
        return None
    return Look(tuple(pens), style["direction"] == "rtl", turn, colour)


class Sketch(NamedTuple):
    """All that a stencil depends on. stencil.js takes the fields in this order."""

    text: str
    pen: Pen
    # The line's bounds, from the whole pixel that the stencil is anchored to.
    rect: Rect
    warp: Warp | None
    # Left, width, top and height of the viewport from that pixel, where the line does not fit.
    window: Rect
    right_to_left: bool
    # For editable text, the columns of pixels that a caret covers.
    carets: tuple[int, ...] | None
    smear: tuple[float, float] = (0, 0)
    # What to change if the line is not as long as the pen makes it: figures, size, weight
    # or place.
    fit: str = ""
    # By a sixteenth of an em, which can still be read.
    blur: bool = False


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
    upright: bool = False
    # Clipped, masked or filtered: it may well be hidden, so it needs better evidence.
    veiled: bool = False
    # Masked or filtered, and so perhaps blurred.
    filtered: bool = False
    # The browser's number for the control that it lies in, on a track with labels.
    control: int | None = None

    @property
    def anchor(self) -> tuple[int, int]:
        return max(math.floor(self.rect[0]), 0), max(math.floor(self.rect[1]), 0)

    def sketch(self, viewport: tuple[int, int], carets: tuple[int, ...] | None) -> Sketch:
        """The way in which the text is likeliest to have been painted."""
        (x, y), (left, top, width, height) = self.anchor, self.rect
        # A line that is cut only at its end has the same sketch wherever it is scrolled to.
        across = _OPEN if 0 <= left <= viewport[0] - width else (-x, viewport[0])
        down = _OPEN if 0 <= top <= viewport[1] - height else (-y, viewport[1])
        return Sketch(
            self.text,
            self.look.pens[0],
            (left - x, top - y, width, height),
            self.warp,
            (*across, *down),
            is_right_to_left(self.text),
            carets and tuple(column - x for column in carets),
        )

    def other_sketches(self, likeliest: Sketch, misfit: bool) -> Iterator[Sketch]:
        """The other ways. `misfit` says that the line is not as long as `likeliest` makes it."""
        natural = likeliest.right_to_left
        unsure = natural or self.look.right_to_left or self.overridden
        # A layer at a fraction of a pixel is resampled, not painted anew.
        smears = _SMEARS if self.moved else _SMEARS[:1]
        ways = product((natural, not natural)[: 1 + unsure], self.look.pens, smears)
        for backwards, pen, smear in islice(ways, 1, None):
            yield likeliest._replace(right_to_left=backwards, pen=pen, smear=smear)
        # A canvas knows no `font-size-adjust` or font features, and a snapshot no `::first-line`.
        # Ruby text lies in the middle of a box as wide as its base.
        for fit in ("figures", "size", "weight", "place") * misfit:
            yield likeliest._replace(fit=fit)
        if self.filtered:
            yield likeliest._replace(blur=True)

    def legible(self, viewport: tuple[int, int]) -> bool:
        a, b, c, d = (self.warp or (1, 0, 0, 1))[:4]
        widest = max(math.hypot(a, b), math.hypot(c, d), NEAR_ZERO)
        size = self.look.pens[0].size
        narrowest = abs(a * d - b * c) / widest
        return (
            SMALLEST_EM <= size * widest <= _LARGEST_EM * max(viewport)
            and size * narrowest >= _NARROWEST_EM
        )

    def orientations(self) -> Iterator["Proposal"]:
        """The text as it may lie: vertical text on its side, or letter under letter."""
        if not self.look.turn:
            yield self
            return
        a, b, c, d, g, h = self.warp or (1, 0, 0, 1, 0, 0)
        yield replace(self, warp=tuple(self.look.turn * part for part in (c, d, -a, -b, h, -g)))
        left, top, width, height = self.rect
        step = height / len(self.text)
        for index, letter in enumerate(self.text[:_MOST_UPRIGHT]):
            rect = left + width / 2, top + index * step, 0, step
            yield replace(self, text=letter, rect=rect, upright=True)


def has_bidi_controls(text: str) -> bool:
    return _BIDI_CONTROL.search(text) is not None
