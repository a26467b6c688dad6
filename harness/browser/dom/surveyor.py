"""Takes a snapshot of the viewport alone, where one of the whole document would be slow."""

import asyncio
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.browser.dom.page import Json, Send, World
from harness.browser.dom.planes import Rect

_GENERATED = ("::before", "::after", "::marker")
_NEAR = 200  # Pixels around the viewport in which a survey looks for generated content.
_SAME_SIZE = 0.05  # Pixels that are only rounding.


class _Generated(NamedTuple):
    """Generated content as the whole snapshot had it, as no script can measure it."""

    backend_id: int
    bounds: Rect
    font: list[str]
    text: str
    # The start, length and bounds of each of its lines.
    lines: list[tuple[int, int, Rect]]


class Surveyor:
    """Surveys the document of `whole`, a `DOMSnapshot`, for as long as that can be done exactly."""

    def __init__(self, send: Send, world: World, whole: Json) -> None:
        self._send, self._world = send, world
        self._styles: Sequence[str] = whole["styles"]
        document = whole["documents"][0]
        self._frame = whole["strings"][document["frameId"]]
        self._document_id: int = document["nodes"]["backendNodeId"][0]
        # How often the browser had laid out and styled the page, at the last survey.
        self._work: tuple[int, int] | None = None
        self._backend_ids: dict[int, int] = {}
        self._generated: dict[tuple[int, str], _Generated] = {}
        roots = {whole["strings"][at] for at in document["nodes"]["shadowRootType"]["value"]}
        self._is_able = (
            len(whole["documents"]) == 1
            and roots <= {"user-agent"}
            and self._note_generated(document, [*whole["strings"], ""])
        )

    async def survey(self, viewport: tuple[int, int]) -> Json | None:
        """What `whole` would have of the viewport now, or None if only a new one can tell."""
        if not self._is_able:
            return None
        metrics = (await self._send("Performance.getMetrics", {}))["metrics"]
        counted = {each["name"]: each["value"] for each in metrics}
        work = counted["LayoutCount"], counted["RecalcStyleCount"]
        has_only_scrolled, self._work = work == self._work, None
        asked = ({"value": each} for each in ("survey", self._styles, viewport, has_only_scrolled))
        text = await self._world.call("survey", *asked)
        if text is None or not (has_only_scrolled or await self._sees_all()):
            return None
        found, self._work = json.loads(text), work
        document, strings = found["document"], found["strings"]
        nodes, layout = document["nodes"], document["layout"]
        layout["styles"] = [found["styles"][index] for index in layout["styles"]]
        nodes["backendNodeId"] = await self._identify(nodes["serials"])
        nodes["contentDocumentIndex"] = {"index": [], "value": []}
        document["frameId"] = len(strings)
        strings.append(self._frame)
        placed = (self._place(document, strings, *each) for each in found["generated"])
        if not all(await asyncio.gather(*placed)):
            return None
        return {"styles": self._styles, "strings": strings, "documents": [document]}

    async def _sees_all(self) -> bool:
        """Only the browser counts the nodes in frames and shadow roots, which may be closed."""
        _, search, count = await asyncio.gather(
            self._send("DOM.enable", {}),
            self._send("DOM.performSearch", {"query": ""}),
            self._world.call("survey", {"value": "count"}),
        )
        await self._send("DOM.discardSearchResults", {"searchId": search["searchId"]})
        return bool(search["resultCount"] == count)

    async def _identify(self, serials: list[int]) -> list[int]:
        """The browser's number for each node. Text needs none."""
        known = self._backend_ids | {0: 0}
        if new := [serial for serial in serials if serial not in known]:
            found = await self._world.backend_ids("survey", {"value": "elements"}, {"value": new})
            known |= zip(new, found, strict=True)
        self._backend_ids = {serial: known[serial] for serial in serials}
        return [self._document_id, *map(known.__getitem__, serials[1:])]

    async def _place(self, document: Json, strings: list[str], entry: int, says: str) -> bool:
        """Put generated content where it now lies, unless it has changed in any other way."""
        nodes, layout, boxes = document["nodes"], document["layout"], document["textBoxes"]
        node, style = layout["nodeIndex"][entry], layout["styles"][entry]
        host = nodes["backendNodeId"][nodes["parentIndex"][node]]
        known = self._generated.get((host, strings[nodes["nodeName"][node]]))
        if known is None or known.text != says or known.font != self._font(style, strings):
            return False
        # Words with room around them may have moved within their box.
        has_room = any(abs(line[2] - known.bounds[2]) > _SAME_SIZE for _, _, line in known.lines)
        if has_room and strings[style[self._styles.index("visibility")]] == "visible":
            return False
        asked = {"backendNodeId": known.backend_id}
        quads = (await self._send("DOM.getContentQuads", asked))["quads"]
        if len(quads) != 1:
            return False
        xs, ys = quads[0][::2], quads[0][1::2]
        x, y = min(xs) + document["scrollOffsetX"], min(ys) + document["scrollOffsetY"]
        old_x, old_y, width, height = known.bounds
        if abs(max(xs) - min(xs) - width) + abs(max(ys) - min(ys) - height) > _SAME_SIZE:
            return False
        nodes["backendNodeId"][node] = known.backend_id
        layout["bounds"][entry], layout["text"][entry] = [x, y, width, height], len(strings)
        strings.append(says)
        for start, length, (left, top, *size) in known.lines:
            boxes["layoutIndex"].append(entry)
            boxes["start"].append(start)
            boxes["length"].append(length)
            boxes["bounds"].append([left + x - old_x, top + y - old_y, *size])
        return True

    def _font(self, style: list[int], strings: list[str]) -> list[str]:
        named = zip(self._styles, style, strict=True)
        return [strings[at] for name, at in named if name.startswith("font")]

    def _note_generated(self, document: Json, strings: list[str]) -> bool:
        """False if some of it strays so far from its element that a survey could miss it."""
        nodes, layout, boxes = document["nodes"], document["layout"], document["textBoxes"]
        owners = np.array(layout["nodeIndex"], np.intp)
        lined = np.array(boxes["layoutIndex"], np.intp)
        for entry in np.flatnonzero(np.isin(owners, nodes["pseudoType"]["index"])).tolist():
            node = layout["nodeIndex"][entry]
            host, name = nodes["parentIndex"][node], strings[nodes["nodeName"][node]]
            if name not in _GENERATED:
                return False
            key = nodes["backendNodeId"][host], name
            if key not in self._generated:
                own = layout["bounds"][entry]
                if not _is_near(own, layout["bounds"][owners.searchsorted(host)]):
                    return False
                font = self._font(layout["styles"][entry], strings)
                self._generated[key] = _Generated(nodes["backendNodeId"][node], own, font, "", [])
            if text := strings[layout["text"][entry]]:
                places = range(*lined.searchsorted((entry, entry + 1)))
                lines = [
                    (boxes["start"][n], boxes["length"][n], boxes["bounds"][n]) for n in places
                ]
                self._generated[key] = self._generated[key]._replace(text=text, lines=lines)
        return True


def _is_near(rect: Rect, host: Rect) -> bool:
    return all(
        host[axis] - _NEAR < rect[axis]
        and rect[axis] + rect[axis + 2] < host[axis] + host[axis + 2] + _NEAR
        for axis in (0, 1)
    )
