"""The DOM view of one page.

The page only proposes text. A word is listed when the screenshot shows its letters; boxes, roles,
grouping and order come from the screenshot and those words, so hidden content cannot shape them.
"""

import asyncio
from collections.abc import Iterator
from io import BytesIO
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image

from harness.browser.dom.labels import Labeller, Sourced
from harness.browser.dom.layout import LayoutReader
from harness.browser.dom.matching import Pixels
from harness.browser.dom.page import Send
from harness.browser.dom.painting import Painting
from harness.browser.dom.things import Thing, in_reading_order
from harness.browser.dom.words import WordReader
from harness.core.scene import MARKS, DomNode

_NEARBY = tuple(product((0, -1, 1), repeat=2))


class _Seen(NamedTuple):
    screenshot: bytes
    pixels: Pixels
    painting: Painting


class DomView:
    """Lists what a page visibly shows. `send` sends it a DevTools command.

    If it is `labelled`, a painted control also has the role, state and name of its markup.
    """

    def __init__(self, send: Send, *, labelled: bool = False) -> None:
        self._labeller = Labeller(send) if labelled else None
        self._layout = LayoutReader(send, with_controls=labelled)
        self._words = WordReader()
        self._screenshot = b""
        self._nodes: dict[str, DomNode] = {}
        self._refs_given = 0
        self._seen: _Seen | None = None

    async def take(self, screenshot: bytes) -> list[DomNode]:
        """The view that goes with `screenshot`, a PNG of the viewport as it is now."""
        # A label can change while the pixels do not.
        if self._labeller or screenshot != self._screenshot:
            self._nodes = {node.ref: node for node in self._name(await self._read(screenshot))}
            self._screenshot = screenshot
        return list(self._nodes.values())

    def point_of(self, ref: str) -> tuple[float, float] | None:
        """Where to click for a `ref` of the latest view: the middle of its box."""
        if ref not in self._nodes:
            return None
        left, top, width, height = self._nodes[ref].box
        return left + width // 2, top + height // 2

    async def _read(self, screenshot: bytes) -> list[Thing]:
        image = Image.open(BytesIO(screenshot), formats=["PNG"])
        if self._seen and screenshot != self._seen.screenshot:
            self._seen = None
        layout, pixels = await asyncio.gather(self._layout.read(image.size), self._decode(image))
        words = await self._words.read(pixels, layout)
        if not self._labeller:
            return in_reading_order(Painting(pixels, list(words)).things(list(words)))

        def paint() -> Sourced:
            if not (self._seen and self._seen.painting.has(list(words))):
                self._seen = _Seen(screenshot, pixels, Painting(pixels, list(words)))
            painting = self._seen.painting
            return painting, dict(zip(painting.words, words.values(), strict=True))

        return in_reading_order(await self._labeller.things(layout, image.size, paint))

    async def _decode(self, image: Image.Image) -> Pixels:
        """The image's pixels. A coroutine, so it runs while the browser takes its snapshot."""
        if self._seen:
            return self._seen.pixels
        coloured = image if image.mode == "RGB" else image.convert("RGB")
        bands = b"".join(coloured.tobytes("raw", band) for band in "RGB")
        return np.frombuffer(bands, np.uint8).reshape(3, image.height, image.width)

    def _name(self, things: list[Thing]) -> Iterator[DomNode]:
        """Give each thing a ref: its old one if it stayed in place, or else a new one."""
        if not self._nodes:
            self._refs_given = 0
        earlier = {
            _identity(node.role, node.text, node.box): node.ref for node in self._nodes.values()
        }
        for role, text, (left, top, right, bottom), marks, color, name in things:
            box = left, top, right - left, bottom - top
            kind, x, y = _identity(role, text, box)
            for dx, dy in _NEARBY:
                if ref := earlier.pop((kind, x + dx, y + dy), ""):
                    break
            else:
                self._refs_given += 1
                ref = f"e{self._refs_given}"
            yield DomNode(ref, role, text, box, tuple(sorted(marks, key=MARKS.index)), color, name)


def _identity(role: str, text: str, box: tuple[int, int, int, int]) -> tuple[str, int, int]:
    """What a thing is known by: its middle and, for words, their text."""
    left, top, width, height = box
    return text if role in ("text", "link") else "", left + width // 2, top + height // 2
