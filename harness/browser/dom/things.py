"""What a view lists, and in which order."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from harness.browser.dom.phrases import Phrase
from harness.browser.dom.proposals import is_right_to_left
from harness.browser.dom.reading import Box

TICK = "\u2713"
_TALL, _TALL_PIXELS = 2.5, 15  # In lines and in pixels: what stands beside several rows.


class Thing(NamedTuple):
    role: str
    text: str
    box: Box
    marks: frozenset[str] = frozenset()
    color: str = ""
    name: str = ""

    def marked(self, mark: str, holds: bool = True) -> "Thing":
        return self._replace(marks=self.marks | {mark}) if holds else self


T = TypeVar("T", Phrase, Thing)


def middle(box: Box) -> tuple[int, int]:
    return (box[0] + box[2]) // 2, (box[1] + box[3]) // 2


def is_within(box: Box, outer: Box, margin: int = 0) -> bool:
    return (
        box[0] >= outer[0] - margin
        and box[1] >= outer[1] - margin
        and box[2] <= outer[2] + margin
        and box[3] <= outer[3] + margin
    )


def overlaps(line: Box, box: Box) -> bool:
    """Whether some of the middle of a line lies in the box."""
    return line[0] < box[2] and box[0] < line[2] and box[1] <= middle(line)[1] < box[3]


def in_reading_order(items: Sequence[T]) -> list[T]:
    """Rows from the top, each in the direction of its script, or else of the page's."""
    if len(items) < 2:
        return list(items)
    if not is_right_to_left("".join(item.text for item in items)):
        return [item for row in rows_of(items) for item in row]
    page = _direction(items)
    ordered: list[T] = []
    for row in rows_of(items):
        ordered += reversed(row) if (_direction(row) or page) < 0 else row
    return ordered


def rows_of(items: Sequence[T]) -> list[list[T]]:
    """Rows from the top, each from the left. A row is what lies level with its first member."""
    rows: list[list[T]] = []
    for item in sorted(items, key=lambda item: (item.box[1], item.box, item.text)):
        _, top, _, bottom = item.box
        first = rows[-1][0].box if rows else None
        if first and min(first[3], bottom) - top > min(bottom - top, first[3] - first[1]) / 2:
            rows[-1].append(item)
            # A tall thing must not draw the lines beside it into one row.
            if first[3] - first[1] > _TALL * (bottom - top) > _TALL_PIXELS:
                rows[-1].insert(0, rows[-1].pop())
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: (item.box, item.text)) for row in rows]


def _direction(items: Sequence[T]) -> int:
    """Below zero where most words run from the right, and zero where there are none."""
    text = " ".join(item.text for item in items)
    if not is_right_to_left(text):
        return any(map(str.isalpha, text))
    kinds = [set(map(unicodedata.bidirectional, word)) for word in text.split()]
    backwards = sum(bool(kind & {"R", "AL"}) for kind in kinds)
    return -1 if backwards >= sum("L" in kind for kind in kinds) else 1
