"""Stencils: the pixels that each letter of a proposed line would ink, and those around them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pybase64 import b64decode

from harness.browser.dom.page import World
from harness.browser.dom.proposals import Sketch

THIN, COLOURED = 1, 2
_DESCENDER, _RIM = 256, 512
_BATCH = 128  # Sketches in one call, few enough to return well before the watchdog acts.


@dataclass(frozen=True, eq=False)
class Stencil:
    """The pixels of one line, letter by letter, counted from the proposal's anchor."""

    # Empty for a glyph that tells a reader nothing.
    letters: list[str]
    # For each letter: its number of samples, its word, its flags, and its baseline's two ends.
    table: NDArray[np.float32]
    # For each sample: x, y, and coverage from 0 to 255, with flags above it.
    samples: NDArray[np.int16]
    bounds: tuple[int, int, int, int]
    # False while web fonts load: the same sketch may soon look different.
    settled: bool
    # The line is not as long as the pen makes it, so a sketch with a `fit` may draw it better.
    misfit: bool


def coverage(samples: NDArray[np.int16]) -> NDArray[np.float32]:
    return (samples[:, 2] & 255).astype(np.float32) / np.float32(255)


def in_descender(samples: NDArray[np.int16]) -> NDArray[np.bool_]:
    return (samples[:, 2] & _DESCENDER) > 0


def on_rim(samples: NDArray[np.int16]) -> NDArray[np.bool_]:
    """Outside the rectangle of the letter's body, where a border or a caret may touch it."""
    return (samples[:, 2] & _RIM) > 0


async def draw(world: World, sketches: Sequence[Sketch]) -> list[Stencil]:
    """Draw stencils in batches, as one long call would pass for a page that hangs."""
    stencils = []
    for first in range(0, len(sketches), _BATCH):
        stencils += await _draw_batch(world, sketches[first : first + _BATCH])
    return stencils


async def _draw_batch(world: World, sketches: Sequence[Sketch]) -> list[Stencil]:
    drawn = await world.call("stencil.js", {"value": sketches})
    table = np.frombuffer(b64decode(drawn["table"]), np.float32).reshape(-1, 7)
    samples = np.frombuffer(b64decode(drawn["samples"]), np.int16).reshape(-1, 3)
    offsets = [0, *np.cumsum(table[:, 0], dtype=int).tolist()]
    stencils, first = [], 0
    for letters, misfit in drawn["lines"]:
        last = first + len(letters)
        own = samples[offsets[first] : offsets[last]].copy()
        x, y = own[:, 0], own[:, 1]
        bounds = (int(x.min()), int(y.min()), int(x.max()), int(y.max())) if len(own) else (0,) * 4
        rows = table[first:last].copy()
        stencils.append(Stencil(letters, rows, own, bounds, drawn["settled"], misfit))
        first = last
    return stencils
