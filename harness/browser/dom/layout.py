"""Finds the text that the page lays out within the viewport, hidden or not."""

import asyncio
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.page import Json, Send, World
from harness.browser.dom.planes import Plane, Rect, plane_of, project, shift, warp_at
from harness.browser.dom.proposals import (
    TEXT_STYLES,
    Look,
    Proposal,
    has_bidi_controls,
    is_clear,
    look_of,
)
from harness.errors import PageError

_MOVES = ("transform", "rotate", "scale", "translate", "offset-path")
_STYLES = (
    *TEXT_STYLES,
    *_MOVES,
    "opacity",
    "zoom",
    "background-clip",
    "background-color",
    "background-image",
)
# A snapshot leaves out the text that the browser itself puts in these, and misplaces SVG's.
_CONTROLS = {"INPUT", "TEXTAREA", "SELECT", "OPTION", "OPTGROUP", "DETAILS", "IMG"}
_SVG_TEXT = "text"
_PICTURES = {"IMG", "CANVAS", "VIDEO", "IFRAME", "OBJECT", "EMBED", "svg"}
_ELEMENT = 1
_NODES_PER_LAYER = 1 << 24

T = TypeVar("T")


@dataclass
class Layout:
    proposals: list[tuple[World, Proposal]] = field(default_factory=list)
    # Left, top, width, height and depth of each thing that could paint over text.
    covers: list[tuple[float, ...]] = field(default_factory=list)


class _Ancestry(NamedTuple):
    """What a node takes from the elements around it."""

    faded: bool = False
    zoom: float = 1
    clips_background: bool = False
    moved: bool = False
    warped_by: int | None = None
    in_svg_text: bool = False


async def unless_gone(asked: Awaitable[T]) -> T | None:
    """In real time a node or frame can vanish between two commands. It then proposes nothing."""
    try:
        return await asked
    except PageError:
        return None


class LayoutReader:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._worlds: dict[int, World] = {}

    async def read(self, viewport: tuple[int, int]) -> Layout:
        snapshot = await self._send(
            "DOMSnapshot.captureSnapshot", {"computedStyles": _STYLES, "includePaintOrder": True}
        )
        alive = {document["nodes"]["backendNodeId"][0] for document in snapshot["documents"]}
        self._worlds = {key: world for key, world in self._worlds.items() if key in alive}
        layout = Layout()
        await self._read(_Document(snapshot, 0, None, viewport), layout)
        return layout

    async def _read(self, document: "_Document", layout: Layout) -> None:
        key = document.backend_ids[0]
        if key not in self._worlds:
            self._worlds[key] = await World.create(self._send, document.frame_id)
        world = self._worlds[key]
        layout.covers += document.covers()
        lines = list(document.lines())
        holders = list(document.text_holders())
        lines += await self._inner_lines(document, world, holders)

        frames = list(document.frames())
        warpers = {document.ancestry(line.node).warped_by for line in lines} | set(frames)
        measured = [node for node in warpers if node is not None]
        asked = (self._box_model(document.backend_ids[node]) for node in measured)
        models = dict(zip(measured, await asyncio.gather(*asked), strict=True))
        planes = {node: plane_of(model) for node, model in models.items() if model}
        layout.proposals += ((world, found) for found in document.proposals(lines, planes))

        for node in frames:
            if (model := models[node]) and (plane := planes[node]) is not None:
                u, v, w = np.linalg.solve(plane, [*model["content"][:2], 1])
                child = document.child(node, plane @ shift(u / w, v / w))
                await unless_gone(self._read(child, layout))

    async def _box_model(self, node: int) -> Json | None:
        reply = await unless_gone(self._send("DOM.getBoxModel", {"backendNodeId": node}))
        return reply["model"] if reply else None

    async def _inner_lines(
        self, document: "_Document", world: World, holders: list[int]
    ) -> list["_Line"]:
        ids = [document.backend_ids[node] for node in holders]
        await world.keep_only(set(ids))
        handles = await asyncio.gather(*(unless_gone(world.inside(node)) for node in ids))
        roots = {node: handle for node, handle in zip(holders, handles, strict=True) if handle}
        if not roots:
            return []
        found = await world.call("inner_text.js", {"value": TEXT_STYLES}, *roots.values())
        return [
            line
            for node, texts in zip(roots, found, strict=True)
            for line in document.inner_lines(node, texts)
        ]


class _Line(NamedTuple):
    node: int
    text: str
    look: Look
    rect: Rect
    overridden: bool = False
    editable: bool = False
    # SVG text says how it is turned within its frame.
    turn: Plane | None = None


class _Document:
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

    def child(self, node: int, frame: Plane) -> "_Document":
        return _Document(self._snapshot, self._children[node], frame, self._viewport)

    def frames(self) -> Iterator[int]:
        return (node for node in self._elements if node in self._children and self._visible(node))

    def text_holders(self) -> Iterator[int]:
        for node in self._elements:
            name = self._name(node)
            if name == _SVG_TEXT or (name in _CONTROLS and self._visible(node)):
                yield node

    def covers(self) -> Iterator[tuple[float, ...]]:
        for node, rect in self._elements.items():
            style = self._style(self._entry_of[node])
            if self._visible(node) and (
                self._name(node) in _PICTURES
                or style["background-image"] != "none"
                or not is_clear(style["background-color"])
            ):
                yield (*rect, self._depth(node))

    def lines(self) -> Iterator[_Line]:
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
                yield _Line(node, text, look, rect, has_bidi_controls(whole))

    def inner_lines(self, node: int, texts: list[Json]) -> Iterator[_Line]:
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
                    yield _Line(node, pieces[index]["text"], look, rect, False, editable, plane)

    def proposals(self, lines: list[_Line], planes: dict[int, Plane | None]) -> Iterator[Proposal]:
        for line in lines:
            around = self.ancestry(line.node)
            plane = self._frame
            if line.turn is not None:
                if abs(np.linalg.det(line.turn)) < 1e-6:
                    continue
                plane = line.turn if plane is None else plane @ line.turn
            elif around.warped_by is not None:
                plane = planes.get(around.warped_by)
                if plane is None:
                    continue
            warp = None if plane is None else warp_at(plane, line.rect)
            depth, moved = self._depth(line.node), around.moved or warp is not None
            proposal = Proposal(
                line.text, line.look, line.rect, warp, depth, moved, line.editable, line.overridden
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
        return _Ancestry(
            around.faded or style["opacity"] == "0",
            around.zoom * float(style["zoom"] or 1),
            around.clips_background or "text" in style["background-clip"],
            around.moved or bool(moves),
            node if warps else around.warped_by,
            around.in_svg_text or self._name(node) == _SVG_TEXT,
        )

    def _cut(self, whole: str, box: int) -> str:
        """A box's part of its node's text, whose offsets count UTF-16 units."""
        start, length = self._boxes["start"][box], self._boxes["length"][box]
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
            values = (self._strings[value] for value in key or [-1] * len(_STYLES))
            self._styles[key] = dict(zip(_STYLES, values, strict=True))
        return self._styles[key]

    def _look(self, entry: int, around: _Ancestry) -> Look | None:
        style = self._style(entry)
        key = (id(style), around.zoom, around.clips_background)
        if key not in self._looks:
            self._looks[key] = look_of(style, around.zoom, around.clips_background)
        return self._looks[key]

    def _name(self, node: int) -> str:
        return self._strings[self._nodes["nodeName"][node]]

    def _visible(self, node: int) -> bool:
        return self._style(self._entry_of[node])["visibility"] == "visible"

    def _depth(self, node: int) -> int:
        layer: int = self._layout["paintOrders"][self._entry_of[node]]
        return layer * _NODES_PER_LAYER + node
