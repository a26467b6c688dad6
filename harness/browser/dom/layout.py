"""Finds the text that the page lays out within the viewport, hidden or not."""

import asyncio
from dataclasses import dataclass, field

import numpy as np

from harness.browser.dom.controls import CONTROL_STYLES, Controls, PaintedControl
from harness.browser.dom.page import Json, Send, World, unless_gone
from harness.browser.dom.planes import Rect, plane_of, shift
from harness.browser.dom.proposals import (
    TEXT_STYLES,
    Proposal,
)
from harness.browser.dom.snapshot import STYLES, DomDocument, Line
from harness.browser.dom.surveyor import Surveyor

_LARGE = 4000  # Nodes; with fewer, a snapshot of the whole document is as quick as a survey.


@dataclass
class Layout:
    proposals: list[tuple[World, Proposal]] = field(default_factory=list)
    # Left, top, right, bottom and depth of each thing that paints over text.
    covers: list[tuple[float, ...]] = field(default_factory=list)
    controls: list[PaintedControl] = field(default_factory=list)
    scroll: Rect = (0, 0)


class LayoutReader:
    def __init__(self, send: Send, *, with_controls: bool = False) -> None:
        self._with_controls = with_controls
        self._send = send
        self._worlds: dict[int, World] = {}
        self._surveyor: Surveyor | None = None

    async def read(self, viewport: tuple[int, int]) -> Layout:
        snapshot = await unless_gone(self._surveyor.survey(viewport)) if self._surveyor else None
        document = DomDocument(snapshot or await self._whole_snapshot(), 0, None, viewport)
        layout = Layout(scroll=document.scroll)
        await self._read(document, layout)
        return layout

    async def _whole_snapshot(self) -> Json:
        styles = STYLES + CONTROL_STYLES * self._with_controls
        snapshot: Json = {"styles": styles} | await self._send(
            "DOMSnapshot.captureSnapshot", {"computedStyles": styles, "includePaintOrder": True}
        )
        alive = {document["nodes"]["backendNodeId"][0] for document in snapshot["documents"]}
        self._worlds = {key: world for key, world in self._worlds.items() if key in alive}
        top = snapshot["documents"][0]
        self._surveyor = None
        if len(ids := top["nodes"]["backendNodeId"]) > _LARGE:
            world = await self._world(ids[0], snapshot["strings"][top["frameId"]])
            self._surveyor = Surveyor(self._send, world, snapshot)
        return snapshot

    async def _world(self, document: int, frame: str) -> World:
        if document not in self._worlds:
            self._worlds[document] = await World.create(self._send, frame)
        return self._worlds[document]

    async def _read(self, document: DomDocument, layout: Layout) -> None:
        world = await self._world(document.backend_ids[0], document.frame_id)
        layout.covers += document.covers()
        lines = list(document.lines())
        holders = list(document.text_holders())
        lines += await self._inner_lines(document, world, holders)
        if self._with_controls:
            controls = Controls(document, lines)
            layout.controls += controls.found
            owners = (controls.owner(line.node) for line in lines)
            lines = [
                line._replace(control=owner.backend_id) if owner else line
                for line, owner in zip(lines, owners, strict=True)
            ]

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
        self, document: DomDocument, world: World, holders: list[int]
    ) -> list[Line]:
        ids = [document.backend_ids[node] for node in holders]
        await world.keep_only(set(ids))
        handles = await asyncio.gather(*(unless_gone(world.inside(node)) for node in ids))
        roots = [
            (node, root) for node, own in zip(holders, handles, strict=True) for root in own or ()
        ]
        if not roots:
            return []
        arguments = (root for _, root in roots)
        found = await world.call("inner_text.js", {"value": TEXT_STYLES}, *arguments)
        return [
            line
            for (node, _), texts in zip(roots, found, strict=True)
            for line in document.inner_lines(node, texts)
        ]
