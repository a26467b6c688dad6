"""Takes the band of a text selection off the screenshot, where it would cut a field in pieces."""

from collections import Counter
from dataclasses import replace

import numpy as np

from harness.browser.dom.colours import colour_at
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import union
from harness.browser.dom.reading import Box, Word
from harness.browser.dom.regions import Mask, patches
from harness.browser.dom.things import overlaps

# Chromium's, on light and on dark pages.
_SELECTIONS = ((51, 103, 209), (153, 200, 255))
_HUG = 0.6  # Ems; a selection reaches a space beyond its words, and a button reaches further.
_LOWEST = 6  # Pixels; anything lower is the inside of a letter.
_MOST_BANDS = 200  # Bounds the work on a picture in that colour.
_MID_GREY = 128


def without_highlights(pixels: Pixels, words: list[Word]) -> tuple[Pixels, list[Word], list[Box]]:
    """The pixels and words as if nothing were selected, and where something was."""
    bands: list[Box] = []
    for selection in _SELECTIONS:
        # A band is too high to fall between these rows.
        if not (words and _has_colour(pixels[:, ::_LOWEST], selection).any()):
            continue
        for band in patches(_has_colour(pixels, selection), _LOWEST + 1)[:_MOST_BANDS]:
            left, top, right, bottom = band
            own = [word for word in words if overlaps(word.box, band)]
            if not own or not _hugs(band, own):
                continue
            pixels = pixels if bands else pixels.copy()
            paper = _paper_around(pixels, band)
            pixels[:, top:bottom, left:right] = np.array(paper, np.uint8)[:, None, None]
            colour = [0 if max(paper) > _MID_GREY else 255] * 3
            words = [replace(w, colour=colour, paper=paper) if w in own else w for w in words]
            bands.append(band)
    return pixels, words, bands


def _has_colour(pixels: Pixels, colour: tuple[int, int, int]) -> Mask:
    found: Mask = (pixels[0] == colour[0]) & (pixels[1] == colour[1]) & (pixels[2] == colour[2])
    return found


def _hugs(band: Box, words: list[Word]) -> bool:
    left, _, right, _ = union(word.box for word in words)
    return min(left - band[0], band[2] - right) <= _HUG * words[0].em


def _paper_around(pixels: Pixels, band: Box) -> tuple[int, ...]:
    """In a tight field the band touches the border above and below, so its ends count double."""
    left, top, right, bottom = band
    ends = [(x, y) for x in (right, left - 1) for y in (top, bottom - 1)]
    places = [*ends, *ends, (left, top - 1), (left, bottom)]
    return Counter(colour_at(pixels, x, y) for x, y in places).most_common(1)[0][0]
