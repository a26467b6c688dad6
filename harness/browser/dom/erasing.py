"""The screenshot without its words and carets, in which boxes and underlines are plain to see."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.matching import FAINTEST_INK, Pixels
from harness.browser.dom.planes import Rect
from harness.browser.dom.reading import Box, Word

_SHORTEST_CARET = 8  # Pixels; a shorter hairline may be part of a picture.
_MOST_HAIRLINES = 4000  # Bounds the work on a noisy screenshot.
_SAME_TONE = 30  # Summed over the channels; allows for a gentle gradient.
_CARET_TONE = 300  # Summed too; a caret has the colour of text, and a divider is paler.
_MOST_CARETS = 3  # More columns than this are a pattern, and must not excuse missing ink.
_LEAST_ROWS, _LEAST_COLUMNS = 4, 3  # Any less cannot show a hairline with paper beside it.


def caret_columns(pixels: Pixels, rect: Rect) -> tuple[int, ...]:
    """Where a hairline of one colour runs through the whole height of a line of text."""
    x, y, width, height = map(round, rect)
    left = max(x - 1, 0)
    line = pixels[:, max(y, 0) : max(y + height, 0), left : max(x + width + 2, 0)].astype(np.int16)
    if line.shape[1] < _LEAST_ROWS or line.shape[2] < _LEAST_COLUMNS:
        return ()
    even = (line[:, 1:-1] == line[:, 1:2]).all(axis=(0, 1))
    paper = np.sort(line[:, 1])[:, line.shape[2] // 2, None]
    found = np.flatnonzero(even & (np.abs(line[:, 1] - paper).max(axis=0) >= FAINTEST_INK)) + left
    return tuple(found.tolist()) if len(found) <= _MOST_CARETS else ()


def erase(pixels: Pixels, words: Sequence[Word]) -> tuple[Pixels, NDArray[np.bool_], list[Box]]:
    """The screenshot without words and carets, where the words' ink was, and the carets."""
    bare, inked = pixels.copy(), np.zeros(pixels.shape[1:], bool)
    if words:
        ink = np.concatenate([word.ink for word in words])
        papers = np.array([word.paper for word in words]).round().clip(0, 255).astype(np.uint8)
        lengths = np.array([len(word.ink) for word in words])
        for band, levels in zip(bare.reshape(3, -1), papers.T, strict=True):
            band[ink] = levels.repeat(lengths)
        inked.ravel()[ink] = True
    return bare, inked, list(_erase_carets(bare))


def _hairs(tone: NDArray[np.int16]) -> NDArray[np.bool_]:
    """Where the next pixel differs from the one after it, and this one does not."""
    flat, found = tone.ravel(), np.zeros(tone.size, bool)
    steps = flat[:-2] - flat[2:]
    np.less_equal(np.abs(steps, out=steps), _SAME_TONE, out=found[:-2])
    np.subtract(flat[1:-1], flat[2:], out=steps)
    found[:-2] &= np.abs(steps, out=steps) > _SAME_TONE
    return found.reshape(tone.shape)[:, :-2]


def _erase_carets(bare: Pixels) -> Iterator[Box]:
    """Erase upright hairlines with free ends, which would cut a tight field in two."""
    tone = bare[0].astype(np.int16)
    tone += bare[1]
    tone += bare[2]
    paper, hair = tone[:, 2:], _hairs(tone)
    step = _SHORTEST_CARET // 2
    tops = hair[1 : -2 * step] & hair[1 + step : -step] & hair[1 + 2 * step :]
    tops &= ~hair[: -1 - 2 * step]
    for place in np.flatnonzero(tops)[:_MOST_HAIRLINES].tolist():
        y, x = divmod(place + tops.shape[1], tops.shape[1])
        end = y + int(hair[y:, x].argmin())
        ends = tone[[y - 1, end], x : x + 3]
        half = (y + end) // 2
        if end - y >= _SHORTEST_CARET and abs(ends - paper[half, x]).max() <= _SAME_TONE:
            bare[:, y:end, x + 1] = bare[:, y:end, x + 2]
            if abs(tone[half, x + 1] - paper[half, x]) >= _CARET_TONE:
                yield x + 1, y, x + 2, end
