"""The DOM view of one page.

The page only proposes text. A word is listed when the screenshot shows its letters; boxes, roles,
grouping and order come from the screenshot and those words, so hidden content cannot shape them.
"""

import asyncio
from io import BytesIO

import numpy as np
from PIL import Image

from harness.browser.dom.layout import LayoutReader
from harness.browser.dom.matching import Pixels
from harness.browser.dom.page import Send
from harness.browser.dom.phrases import phrases_of
from harness.browser.dom.roles import things_of
from harness.browser.dom.shapes import find_shapes
from harness.browser.dom.words import WordReader
from harness.scene import DomNode


class DomView:
    """`send` sends a DevTools command to the page."""

    def __init__(self, send: Send) -> None:
        self._layout = LayoutReader(send)
        self._words = WordReader()
        self._screenshot = b""
        self._nodes: dict[str, DomNode] = {}

    async def take(self, screenshot: bytes) -> list[DomNode]:
        """The view that goes with `screenshot`, a PNG of the viewport as it is now."""
        if screenshot != self._screenshot:
            self._nodes = {node.ref: node for node in await self._read(screenshot)}
            self._screenshot = screenshot
        return list(self._nodes.values())

    def point_of(self, ref: str) -> tuple[float, float] | None:
        """Where to click for a `ref` of the latest view: the middle of its box."""
        if ref not in self._nodes:
            return None
        left, top, width, height = self._nodes[ref].box
        return left + width // 2, top + height // 2

    async def _read(self, screenshot: bytes) -> list[DomNode]:
        image = Image.open(BytesIO(screenshot), formats=["PNG"])
        layout, pixels = await asyncio.gather(self._layout.read(image.size), _decode(image))
        words = await self._words.read(pixels, layout)
        shapes = find_shapes(pixels, words)
        phrases = list(phrases_of(words, pixels, shapes.enclosure))
        return [
            DomNode(f"e{number}", role, text, (left, top, right - left, bottom - top))
            for number, (role, text, (left, top, right, bottom)) in enumerate(
                things_of(phrases, shapes, pixels), 1
            )
        ]


async def _decode(image: Image.Image) -> Pixels:
    """A coroutine, so that it runs while the browser takes its snapshot."""
    return np.stack([np.asarray(band) for band in image.convert("RGB").split()])
