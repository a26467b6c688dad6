"""Reads one document of a `DOMSnapshot`, which spans frames, shadow roots and generated text."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.page import Json
from harness.browser.dom.planes import NEAR_ZERO, Plane, Rect, project, warp_at
from harness.browser.dom.proposals import (
    TEXT_STYLES,
    Look,
    Proposal,
    has_bidi_controls,
    look_of,
)

_MOVES = ("transform", "rotate", "scale", "translate", "offset-path")
_VEILS = ("clip-path", "mask-image", "filter")
STYLES = (
    *TEXT_STYLES,
    *_MOVES,
    *_VEILS,
    "overflow-y",
    "columns",
    "-webkit-user-modify",
    "opacity",
    "zoom",
    "background-clip",
    "background-color",
    "background-image",
)
# A snapshot leaves out the text that the browser itself puts in these. It also misplaces text
# in SVG and in columns.
_CONTROLS = {"INPUT", "TEXTAREA", "SELECT", "OPTION", "OPTGROUP", "DETAILS", "IMG", "use"}
_WORDLESS_INPUTS = {"checkbox", "radio", "range", "color"}
_SVG_TEXT = "text"
_PICTURES = {"IMG", "CANVAS", "VIDEO", "IFRAME", "OBJECT", "EMBED", "svg"}
_ELEMENT = 1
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
    opening: Rect = (-math.inf, -math.inf, math.inf, math.inf)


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
    """One document of a `DOMSnapshot`. `frame` maps its viewport to the screen."""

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
        self._scroll = [document["scrollOffsetX"], document["scrollOffsetY"], 0, 0]
        self.frame_id = self._strings[document["frameId"]]
        self.backend_ids: list[int] = self._nodes["backendNodeId"]
        owners = self._layout["nodeIndex"]
        self._entry_of = dict(zip(reversed(owners), reversed(range(len(owners))), strict=True))
        held = self._nodes["contentDocumentIndex"]
        self._children = dict(zip(held["index"], held["value"], strict=True))
        self._ancestries = {-1: _Ancestry()}
        self._styles: dict[tuple[int, ...], dict[str, str]] = {}
        self._looks: dict[tuple[int, float, bool], Look | None] = {}
        self._elements = {
            node: rect
            for entry, rect in self._in_view(self._layout["bounds"], self._scroll)
            if self._nodes["nodeType"][node := owners[entry]] == _ELEMENT
            and self._entry_of[node] == entry
            and not self.ancestry(node).faded
        }

    def child(self, node: int, frame: Plane) -> "DomDocument":
        return DomDocument(self._snapshot, self._children[node], frame, self._viewport)

    def frames(self) -> Iterator[int]:
        return (node for node in self._elements if node in self._children and self._visible(node))

    def text_holders(self) -> Iterator[int]:
        for node in self._elements:
            name = self._name(node)
            in_columns = self._style(self._entry_of[node])["columns"] not in ("auto", "auto auto")
            if name == _SVG_TEXT or in_columns or (name in _CONTROLS and self._visible(node)):
                given = [self._strings[index] for index in self._nodes["attributes"][node]]
                attributes = dict(zip(given[::2], given[1::2], strict=True))
                wordless = name == "INPUT" and attributes.get("type") in _WORDLESS_INPUTS
                if not wordless and (name != "IMG" or attributes.get("alt")):
                    yield node

    def covers(self) -> Iterator[tuple[float, ...]]:
        for node, rect in self._elements.items():
            style = self._style(self._entry_of[node])
            if self._visible(node) and (
                self._name(node) in _PICTURES
                or style["background-image"] != "none"
                or not style["background-color"].startswith("rgba")
            ):
                yield (*rect, self._depth(node))

    def lines(self) -> Iterator[Line]:
        boxes = self._boxes
        for box, rect in self._in_view(boxes["bounds"], self._scroll):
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
                editable = self._style(entry)["-webkit-user-modify"] != "read-only"
                yield Line(
                    node, text, look, rect, has_bidi_controls(whole), editable, None, not within
                )

    def inner_lines(self, node: int, texts: list[Json]) -> Iterator[Line]:
        around = self.ancestry(node)
        editable = self._name(node) in ("INPUT", "TEXTAREA")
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
            depth, moved = self._depth(line.node), around.moved or warp is not None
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
            )
            if proposal.legible(self._viewport):
                yield from proposal.orientations()

    def ancestry(self, node: int) -> _Ancestry:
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
        style = self._style(self._entry_of[node])
        moves = [name for name in _MOVES if style[name] != "none"]
        only_shifts = style["transform"].startswith("matrix(1, 0, 0, 1,")
        warps = any(name != "transform" or not only_shifts for name in moves)
        warps |= self._name(node) == "foreignObject"
        opening = around.opening
        if style["overflow-y"] != "visible" and self._name(node) not in ("HTML", "BODY"):
            x, y, width, height = self._layout["bounds"][self._entry_of[node]]
            opening = (
                *map(max, opening[:2], (x, y)),
                *map(min, opening[2:], (x + width, y + height)),
            )
        return _Ancestry(
            around.faded or style["opacity"] == "0",
            around.zoom * float(style["zoom"] or 1),
            around.clips_background or "text" in style["background-clip"],
            around.moved or bool(moves),
            node if warps else around.warped_by,
            around.in_svg_text or self._name(node) == _SVG_TEXT,
            around.veiled or any(style[name] != "none" for name in _VEILS),
            opening,
        )

    def _cut(self, whole: str, box: int) -> str:
        """A box's part of its node's text, whose offsets count UTF-16 units."""
        start, length = int(self._starts[box]), self._boxes["length"][box]
        if whole.isascii():
            return whole[start : start + length]
        units = whole.encode("utf-16-le", "surrogatepass")
        return units[2 * start : 2 * (start + length)].decode("utf-16-le", "ignore")

    def _in_view(self, bounds: list[Rect], scroll: Rect) -> Iterator[tuple[int, Rect]]:
        rects: NDArray[np.float64] = np.array(bounds, float).reshape(-1, 4) - scroll
        if self._frame is not None:
            rects = project(self._frame, rects)
        inside = (rects[:, :2] < self._viewport) & (rects[:, :2] + rects[:, 2:] > 0)
        chosen = np.flatnonzero(inside.all(axis=1))
        return zip(chosen.tolist(), rects[chosen].tolist(), strict=True)

    def _style(self, entry: int) -> dict[str, str]:
        key = tuple(self._layout["styles"][entry])
        if key not in self._styles:
            values = (self._strings[value] for value in key or [-1] * len(STYLES))
            self._styles[key] = dict(zip(STYLES, values, strict=True))
        return self._styles[key]

    def _look(self, entry: int, around: _Ancestry) -> Look | None:
        style = self._style(entry)
        key = (id(style), around.zoom, around.clips_background)
        if key not in self._looks:
            self._looks[key] = look_of(style, around.zoom, around.clips_background)
        return self._looks[key]

    def _name(self, node: int) -> str:
        return self._strings[int(self._nodes["nodeName"][node])]

    def _visible(self, node: int) -> bool:
        return self._style(self._entry_of[node])["visibility"] == "visible"

    def _depth(self, node: int) -> int:
        layer: int = self._layout["paintOrders"][self._entry_of[node]]
        return layer * _NODES_PER_LAYER + node
