"""Reads one document of a `DOMSnapshot`, which spans frames, shadow roots and generated text."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.effects import EFFECT_STYLES, NO_EFFECTS, Effects, effects_of
from harness.browser.dom.page import Json
from harness.browser.dom.planes import NEAR_ZERO, Plane, Rect, project, warp_at
from harness.browser.dom.proposals import (
    TEXT_STYLES,
    Look,
    Proposal,
    has_bidi_controls,
    look_of,
)

STYLES = (
    *TEXT_STYLES,
    *EFFECT_STYLES,
    "columns",
    "-webkit-user-modify",
    "background-color",
    "background-image",
)
# A snapshot leaves out the text that the browser itself puts in these. It also misplaces text
# in SVG and in columns.
_CONTROLS = {"INPUT", "TEXTAREA", "SELECT", "OPTION", "OPTGROUP", "DETAILS", "IMG", "use"}
_WORDLESS_INPUTS = {"checkbox", "radio", "range", "color"}
_SVG_TEXT = "text"
PICTURES = {"IMG", "CANVAS", "VIDEO", "IFRAME", "OBJECT", "EMBED", "svg"}
_ELEMENT = 1
_effect_values = itemgetter(*EFFECT_STYLES)
_OPEN = (-math.inf, -math.inf, math.inf, math.inf)
_NODES_PER_LAYER = 1 << 24  # More than any document has, so that paint order outranks node order.


class _Ancestry(NamedTuple):
    """What a node takes from the elements around it."""

    faded: bool = False
    zoom: float = 1
    clips_background: bool = False
    moved: bool = False
    warped_by: int | None = None
    in_svg_text: bool = False
    veiled: bool = False
    # Left, top, right and bottom, in the document, of what scrolling boxes let through.
    opening: Rect = _OPEN
    # The same for what is positioned absolutely, which boxes that are not positioned do not cut.
    outer_opening: Rect = _OPEN
    # Its style does not say where it is painted.
    masked: bool = False
    # `opening` is a guess. Nothing at all is painted outside this one.
    sure_opening: Rect = _OPEN


class Line(NamedTuple):
    node: int
    text: str
    look: Look
    rect: Rect
    overridden: bool = False
    editable: bool = False
    # SVG text says how it is turned within its frame.
    turn: Plane | None = None
    clipped: bool = False
    cut_away: bool = False
    control: int | None = None


def _narrowed(opening: Rect, bounds: Rect) -> Rect:
    (left, top, right, bottom), (x, y, width, height) = opening, bounds
    return max(left, x), max(top, y), min(right, x + width), min(bottom, y + height)


def _text_starts(boxes: Json) -> NDArray[np.intp]:
    """Boxes start at offsets in the source, which `text-transform` can lengthen (ß to SS)."""
    entry, start, length = (
        np.array(boxes[key], np.intp) for key in ("layoutIndex", "start", "length")
    )
    follows = (entry[1:] == entry[:-1]) & (start[1:] > start[:-1])
    grown = np.zeros_like(start)
    grown[1:] = (follows * np.maximum(start[:-1] + length[:-1] - start[1:], 0)).cumsum()
    first = np.maximum.accumulate(np.arange(len(entry)) * (entry != np.roll(entry, 1)))
    starts: NDArray[np.intp] = start + grown - grown[first]
    return starts


class DomDocument:
    """One document of a `DOMSnapshot`. `frame` maps its viewport to the screen.

    The snapshot also has the names of the `styles` that it was taken with.
    """

    def __init__(
        self, snapshot: Json, index: int, frame: Plane | None, viewport: tuple[int, int]
    ) -> None:
        self._snapshot, self._frame, self._viewport = snapshot, frame, viewport
        # A missing string has the index -1.
        self._strings: list[str] = [*snapshot["strings"], ""]
        document = snapshot["documents"][index]
        self._nodes, self._layout = document["nodes"], document["layout"]
        self._boxes = document["textBoxes"]
        self._starts = _text_starts(self._boxes)
        self.scroll = [document["scrollOffsetX"], document["scrollOffsetY"], 0, 0]
        self.frame_id = self._strings[document["frameId"]]
        self.backend_ids: list[int] = self._nodes["backendNodeId"]
        owners = self._layout["nodeIndex"]
        self._entry_of = dict(zip(reversed(owners), reversed(range(len(owners))), strict=True))
        held = self._nodes["contentDocumentIndex"]
        self._children = dict(zip(held["index"], held["value"], strict=True))
        self._ancestries = {-1: _Ancestry()}
        self._styles: dict[tuple[int, ...], dict[str, str]] = {}
        self._style_of: dict[int, dict[str, str]] = {}
        self._effects: dict[int, Effects] = {}
        self._looks: dict[tuple[int, float, bool], Look | None] = {}
        self.elements = {
            node: rect
            for entry, rect in self._in_view(self._layout["bounds"], self.scroll)
            if self._nodes["nodeType"][node := owners[entry]] == _ELEMENT
            and self._entry_of[node] == entry
            and not self.ancestry(node).faded
        }

    def child(self, node: int, frame: Plane) -> "DomDocument":
        return DomDocument(self._snapshot, self._children[node], frame, self._viewport)

    def frames(self) -> Iterator[int]:
        return (node for node in self.elements if node in self._children and self.is_visible(node))

    def text_holders(self) -> Iterator[int]:
        for node in self.elements:
            name = self.name(node)
            in_columns = self.style(node)["columns"] not in ("auto", "auto auto")
            if name == _SVG_TEXT or in_columns or (name in _CONTROLS and self.is_visible(node)):
                attributes = self.attributes(node)
                wordless = name == "INPUT" and attributes.get("type") in _WORDLESS_INPUTS
                if not wordless and (name != "IMG" or attributes.get("alt")):
                    yield node

    def covers(self) -> Iterator[tuple[float, ...]]:
        """What surely lies in front of something, so that no hidden element counts as a cover."""
        for node in self.elements:
            style = self.style(node)
            is_picture = self.name(node) in PICTURES or style["background-image"] != "none"
            is_filled = is_picture or not style["background-color"].startswith("rgba")
            if is_filled and self.is_visible(node) and not self.ancestry(node).masked:
                left, top, right, bottom = self.uncut(node)
                if left < right and top < bottom:
                    yield left, top, right, bottom, self.depth(node)

    def uncut(self, node: int) -> Rect:
        """Left, top, right and bottom on the screen of what scrolling boxes leave of a node."""
        x, y, width, height = self._layout["bounds"][self._entry_of[node]]
        left, top, right, bottom = self.ancestry(node).opening
        left, top = max(left, x), max(top, y)
        width, height = min(right, x + width) - left, min(bottom, y + height) - top
        rect = [left - self.scroll[0], top - self.scroll[1], max(width, 0), max(height, 0)]
        if self._frame is not None:
            rect = project(self._frame, np.array([rect]))[0].tolist()
        return rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3]

    def lines(self) -> Iterator[Line]:
        boxes = self._boxes
        for box, rect in self._in_view(boxes["bounds"], self.scroll):
            entry = boxes["layoutIndex"][box]
            node = self._layout["nodeIndex"][entry]
            around = self.ancestry(node)
            if around.faded or around.in_svg_text:
                continue
            whole = self._strings[self._layout["text"][entry]]
            text = self._cut(whole, box)
            if text.strip() and (look := self._look(entry, around)):
                x, y, width, height = boxes["bounds"][box]
                left, top, right, bottom = around.opening
                within = left - 1 < x < right - width + 1 and top < y + height / 2 < bottom
                left, top, right, bottom = around.sure_opening
                is_out = x >= right or y >= bottom or x + width <= left or y + height <= top
                yield Line(
                    node,
                    text,
                    look,
                    rect,
                    has_bidi_controls(whole),
                    self._style(entry)["-webkit-user-modify"] != "read-only",
                    clipped=not within,
                    cut_away=is_out and not look.pens[-1].shadows,
                )

    def inner_lines(self, node: int, texts: list[Json]) -> Iterator[Line]:
        around = self.ancestry(node)
        editable = self.name(node) in ("INPUT", "TEXTAREA")
        for text in texts:
            style = dict(zip(TEXT_STYLES, text["style"], strict=True))
            scale = text["scale"] or around.zoom
            if look := look_of(style, scale, around.clips_background):
                pieces = text["pieces"]
                for index, rect in self._in_view([piece["rect"] for piece in pieces], [0] * 4):
                    turn = pieces[index].get("turn")
                    plane = turn and np.array([[*turn[::2], 0], [*turn[1::2], 0], [0, 0, 1]])
                    yield Line(node, pieces[index]["text"], look, rect, False, editable, plane)

    def proposals(self, lines: list[Line], planes: dict[int, Plane | None]) -> Iterator[Proposal]:
        for line in lines:
            if line.cut_away:
                continue
            around = self.ancestry(line.node)
            plane = self._frame
            if line.turn is not None:
                if abs(np.linalg.det(line.turn)) < NEAR_ZERO:
                    continue
                plane = line.turn if plane is None else plane @ line.turn
            elif around.warped_by is not None:
                plane = planes.get(around.warped_by)
                if plane is None:
                    continue
            warp = None if plane is None else warp_at(plane, line.rect)
            depth, moved = self.depth(line.node), around.moved or warp is not None
            proposal = Proposal(
                line.text,
                line.look,
                line.rect,
                warp,
                depth,
                moved,
                line.editable,
                line.overridden,
                veiled=around.veiled or line.clipped,
                filtered=around.veiled,
                control=line.control,
            )
            if proposal.legible(self._viewport):
                yield from proposal.orientations()

    def ancestry(self, node: int) -> _Ancestry:
        if known := self._ancestries.get(node):
            return known
        parents, path = self._nodes["parentIndex"], []
        while node not in self._ancestries:
            path.append(node)
            node = parents[node]
        around = self._ancestries[node]
        for node in reversed(path):
            if self._nodes["nodeType"][node] == _ELEMENT and node in self._entry_of:
                around = self._descend(around, node)
            self._ancestries[node] = around
        return around

    def _descend(self, around: _Ancestry, node: int) -> _Ancestry:
        entry, name = self._entry_of[node], self.name(node)
        style = self._style(entry)
        if (own := self._effects.get(id(style))) is None:
            own = self._effects[id(style)] = effects_of(_effect_values(style))
        if name.startswith("::scroll"):  # Its buttons and markers lie beside a scrolling box.
            around = around._replace(sure_opening=_OPEN)
        if own is NO_EFFECTS and name not in (_SVG_TEXT, "foreignObject"):
            return around
        escapes = {"fixed": _OPEN, "absolute": around.outer_opening}
        opening = escapes.get(own.position, around.opening)
        sure_opening = _OPEN if own.position in escapes else around.sure_opening
        if own.cuts and name not in ("HTML", "BODY"):
            opening = _narrowed(opening, self._layout["bounds"][entry])
            # Only the names of HTML's elements are in capitals.
            if own.surely_cuts and name.isupper():
                sure_opening = _narrowed(sure_opening, self._layout["bounds"][entry])
        return _Ancestry(
            around.faded or own.fades,
            around.zoom * own.zoom,
            around.clips_background or own.clips_background,
            around.moved or own.moves,
            node if own.warps or name == "foreignObject" else around.warped_by,
            around.in_svg_text or name == _SVG_TEXT,
            around.veiled or own.veils,
            opening,
            opening if own.moves or own.position != "static" else around.outer_opening,
            around.masked or own.masks,
            sure_opening,
        )

    def _cut(self, whole: str, box: int) -> str:
        """A box's part of its node's text, whose offsets count UTF-16 units."""
        start, length = int(self._starts[box]), self._boxes["length"][box]
        if whole.isascii():
            return whole[start : start + length]
        units = whole.encode("utf-16-le", "surrogatepass")
        return units[2 * start : 2 * (start + length)].decode("utf-16-le", "ignore")

    def _in_view(self, bounds: list[Rect], scroll: Rect) -> Iterator[tuple[int, Rect]]:
        rects: NDArray[np.float64] = np.fromiter(chain.from_iterable(bounds), float)
        rects = rects.reshape(-1, 4) - scroll
        if self._frame is not None:
            rects = project(self._frame, rects)
        inside = (rects[:, :2] < self._viewport) & (rects[:, :2] + rects[:, 2:] > 0)
        chosen = np.flatnonzero(inside.all(axis=1))
        return zip(chosen.tolist(), rects[chosen].tolist(), strict=True)

    def _style(self, entry: int) -> dict[str, str]:
        if style := self._style_of.get(entry):
            return style
        key = tuple(self._layout["styles"][entry])
        if key not in self._styles:
            names = self._snapshot["styles"]
            values = (self._strings[value] for value in key or [-1] * len(names))
            self._styles[key] = dict(zip(names, values, strict=True))
        style = self._style_of[entry] = self._styles[key]
        return style

    def _look(self, entry: int, around: _Ancestry) -> Look | None:
        style = self._style(entry)
        key = (id(style), around.zoom, around.clips_background)
        if key not in self._looks:
            self._looks[key] = look_of(style, around.zoom, around.clips_background)
        return self._looks[key]

    def style(self, node: int) -> dict[str, str]:
        return self._style(self._entry_of[node])

    def attributes(self, node: int) -> dict[str, str]:
        given = [self._strings[index] for index in self._nodes["attributes"][node]]
        return dict(zip(given[::2], given[1::2], strict=True))

    def parent(self, node: int) -> int:
        return int(self._nodes["parentIndex"][node])

    def node_of(self, backend_id: int | None) -> int | None:
        """The node with that number of the browser's, if it is laid out in this document."""
        return self._laid_out.get(backend_id)

    @cached_property
    def _laid_out(self) -> dict[int | None, int]:
        return {self.backend_ids[node]: node for node in self._entry_of}

    def name(self, node: int) -> str:
        return self._strings[int(self._nodes["nodeName"][node])]

    def is_visible(self, node: int) -> bool:
        return self.style(node)["visibility"] == "visible"

    def depth(self, node: int) -> int:
        layer: int = self._layout["paintOrders"][self._entry_of[node]]
        return layer * _NODES_PER_LAYER + node
