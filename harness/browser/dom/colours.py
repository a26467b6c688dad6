"""The colours of a screenshot, and how far apart they are in levels of 255."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.matching import Pixels
from harness.browser.dom.reading import Box

Colour = Sequence[float]

EDGE = 10  # A gradient takes smaller steps.
_MOST_SAMPLES = 40  # Along each side of a picture; more would not change its main colour.


def apart(one: Colour, other: Colour) -> float:
    """In the channel where they differ most."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]), abs(one[2] - other[2]))


def chroma(colour: Colour) -> float:
    """Zero for a grey."""
    return max(colour) - min(colour)


def distances(patch: NDArray[np.int16], colour: Colour) -> NDArray[np.int16]:
    """`apart` for each pixel of a patch whose last axis is the channel."""
    found: NDArray[np.int16] = np.abs(patch - np.array(colour, np.int16)).max(axis=-1)
    return found


def colour_at(pixels: Pixels, x: int, y: int) -> tuple[int, ...]:
    """Of that pixel, or of the nearest one on the screen."""
    _, height, width = pixels.shape
    return tuple(pixels[:, min(max(y, 0), height - 1), min(max(x, 0), width - 1)].tolist())


def spelt(colour: Colour) -> str:
    return "#" + bytes(map(round, colour)).hex()


def main_colour(pixels: Pixels, box: Box) -> str:
    """The colour that a picture has most of, where ink far from the paper counts for more."""
    left, top, right, bottom = box
    down, across = (1 + side // _MOST_SAMPLES for side in (bottom - top, right - left))
    seen = pixels[:, top:bottom:down, left:right:across]
    return _main_colour(seen.tobytes(), colour_at(pixels, left - 1, top - 1))


@lru_cache(maxsize=1024)
def _main_colour(samples: bytes, paper: tuple[int, ...]) -> str:
    seen = np.frombuffer(samples, np.uint8).reshape(3, -1).T.astype(np.int16)
    weights = distances(seen, paper).astype(float) ** 2
    colours, which = np.unique(seen @ np.array([1 << 16, 1 << 8, 1]), return_inverse=True)
    return f"#{colours[np.bincount(which, weights).argmax()]:06x}"
