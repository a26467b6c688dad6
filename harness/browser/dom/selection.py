"""Sees which row of a list, or which tab of a bar, is picked out from its like."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harness.browser.dom.colours import EDGE, Colour, apart, chroma, colour_at, distances
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase
from harness.browser.dom.reading import Box
from harness.browser.dom.things import Thing, rows_of

_FEWEST = 3  # Of two that differ, either could be the chosen one.
_ALIGNED = 3  # Pixels; first letters have different side bearings.
_SAME_SIZE = 0.6  # Pixels by which the ems of like entries may differ.
_FURTHEST_ROW, _FURTHEST_TAB = 5.5, 6  # Ems between like entries.
_UNEVEN_ROWS = 1.7  # A step so much longer than the shortest leads out of the list.
_TINT = 14  # Of chroma; stripes and headings are grey, and a selection is seldom so.
_STRONG = 70  # Levels from the other rows; a heading's band is further, a tinted row nearer.
_ABREAST = 4  # Pixels between the buttons of one control; a form's buttons lie further apart.
_BAR_DEPTH, _BAR_HEIGHTS = 1.7, (2, 3, 4)  # Ems under a tab's words, and pixels.
_BAR_INK = 80  # Levels; a divider is paler.


class _Entry(NamedTuple):
    number: int
    phrase: Phrase
    thing: Thing
    paper: tuple[int, ...]


def with_selection(
    things: list[Thing], worded: Sequence[tuple[int, Phrase]], pixels: Pixels
) -> list[Thing]:
    """`worded` has the index and the phrase of each text, link and button."""
    entries = {
        phrase: _Entry(index, phrase, things[index], _paper(pixels, phrase.box))
        for index, phrase in worded
    }
    rows = [[entries[phrase] for phrase in row] for row in rows_of(list(entries))]
    row_of = {entry.number: row for row in rows for entry in row}
    chosen = [entry for column in _columns(rows) for entry in _chosen_rows(column, row_of, pixels)]
    chosen += [entry for row in rows for bar in _bars(row) for entry in _chosen_tab(bar, pixels)]
    for entry in chosen:
        things[entry.number] = things[entry.number].marked("selected")
    return things


def _paper(pixels: Pixels, box: Box) -> tuple[int, ...]:
    return colour_at(pixels, (box[0] + box[2]) // 2, box[1] - 1)


def _chains(entries: list[_Entry], follows: Callable[[_Entry, _Entry], bool]) -> list[list[_Entry]]:
    chains: list[list[_Entry]] = []
    for entry in entries:
        last = chains[-1][-1] if chains else None
        if last and abs(last.phrase.em - entry.phrase.em) <= _SAME_SIZE and follows(last, entry):
            chains[-1].append(entry)
        else:
            chains.append([entry])
    return chains


def _step(above: _Entry, below: _Entry) -> float:
    return below.phrase.box[1] - above.phrase.box[1]


def _columns(rows: list[list[_Entry]]) -> Iterator[list[_Entry]]:
    """Entries of one size that begin under each other, at even steps."""
    entries = sorted(
        (entry for row in rows for entry in row),
        key=lambda entry: (round(entry.phrase.em), entry.phrase.box),
    )
    for stack in _chains(entries, lambda a, b: abs(b.phrase.box[0] - a.phrase.box[0]) <= _ALIGNED):
        stack.sort(key=lambda entry: entry.phrase.box[1])
        for near in _chains(stack, lambda a, b: _step(a, b) <= _FURTHEST_ROW * a.phrase.em):
            if len(near) >= _FEWEST:
                yield from _evenly_spaced(near)


def _evenly_spaced(column: list[_Entry]) -> list[list[_Entry]]:
    longest = _UNEVEN_ROWS * min(_step(a, b) for a, b in pairwise(column))
    return _chains(column, lambda a, b: _step(a, b) <= longest)


def _odd_ones(entries: list[_Entry]) -> tuple[list[_Entry], Colour]:
    """The fewer entries that share another paper than the rest, and the rest's paper."""
    usual, count = Counter(entry.paper for entry in entries).most_common(1)[0]
    odd = [entry for entry in entries if apart(entry.paper, usual) >= EDGE]
    is_clear = len(entries) >= _FEWEST and count > len(odd)
    # The row under the pointer has a grey of its own.
    tinted = [entry for entry in odd if _is_tinted(entry.paper, usual)]
    odd = tinted or odd
    return (odd if is_clear and len({entry.paper for entry in odd}) == 1 else []), usual


def _is_tinted(paper: Colour, usual: Colour) -> bool:
    return chroma([one - other for one, other in zip(paper, usual, strict=True)]) >= _TINT


def _chosen_rows(
    column: list[_Entry], row_of: dict[int, list[_Entry]], pixels: Pixels
) -> list[_Entry]:
    odd, usual = _odd_ones(column)
    if not odd or any(entry.thing.role == "button" for entry in column if entry not in odd):
        return []
    is_tinted = _is_tinted(odd[0].paper, usual)
    places = [column.index(entry) for entry in odd]
    is_striped = len(odd) > 1 and places == list(range(1, len(column), 2))
    if is_striped or (len(odd) > 1 and not is_tinted):
        return []
    # A row's band is as wide as the other rows' words, and a badge or a marker pen is not.
    reach = sorted(entry.phrase.box[2] for entry in column)[len(column) // 2]
    bands = [_band(pixels, entry) for entry in odd]
    needed = (max(reach, entry.phrase.box[2] + entry.phrase.em) for entry in odd)
    if any(right < least for (_, right), least in zip(bands, needed, strict=True)):
        return []
    cells = [
        other
        for entry, (left, right) in zip(odd, bands, strict=True)
        for other in row_of[entry.number]
        if left <= other.phrase.box[0] < right and other.paper == entry.paper
    ]
    is_pale_tint = is_tinted and apart(odd[0].paper, usual) < _STRONG
    is_heading = places == [0] and not is_pale_tint and _spans_columns(cells)
    return [] if is_heading else cells


def _spans_columns(cells: list[_Entry]) -> bool:
    """A count beside an entry makes no table of a menu."""
    return sum(not cell.phrase.text.isdigit() for cell in cells) > 1


def _band(pixels: Pixels, entry: _Entry) -> tuple[int, int]:
    """How far to the left and right the entry's paper reaches, past icons and borders."""
    left, top, right, _ = entry.phrase.box
    row = pixels[:, max(top - 1, 0)].T.astype("int16")
    own = (distances(row, entry.paper) < EDGE // 2).nonzero()[0]
    breaks = (own[1:] - own[:-1] > 2 * entry.phrase.em).nonzero()[0]
    starts, ends = [own[0], *own[breaks + 1]], [*own[breaks], own[-1]]
    x = (left + right) // 2
    return next((int(a), int(b) + 1) for a, b in zip(starts, ends, strict=True) if a <= x <= b)


def _bars(row: list[_Entry]) -> list[list[_Entry]]:
    """Entries of one size that stand side by side. Counts between them are passed over."""
    named = [entry for entry in row if not entry.phrase.text.strip("()").isdigit()]
    return _chains(
        named or row, lambda a, b: b.phrase.box[0] - a.phrase.box[2] <= _FURTHEST_TAB * a.phrase.em
    )


def _chosen_tab(bar: list[_Entry], pixels: Pixels) -> list[_Entry]:
    if len(bar) < 2:
        return []
    underlined = [entry for entry in bar if _stands_on_bar(entry, pixels)]
    if len(underlined) == 1:
        return underlined
    odd, _ = _odd_ones(bar)
    others = [entry.thing.role == "button" for entry in bar if entry not in odd]
    gaps = [b.thing.box[0] - a.thing.box[2] for a, b in pairwise(bar)]
    if len(odd) != 1 or any(others) != all(others):
        return []
    if all(others):
        return odd if max(gaps) <= _ABREAST else []
    # A lone button after some links asks to be pressed, and one in a sentence is marked text.
    is_spaced = min(b.phrase.box[0] - a.phrase.box[2] for a, b in pairwise(bar)) > odd[0].phrase.em
    is_last_button = odd[0] is bar[-1] and apart(odd[0].paper, bar[0].paper) > _STRONG
    return odd if is_spaced and odd[0].thing.role == "button" and not is_last_button else []


def _stands_on_bar(entry: _Entry, pixels: Pixels) -> bool:
    left, _, right, bottom = entry.phrase.box
    under = pixels[:, bottom + 1 : bottom + round(_BAR_DEPTH * entry.phrase.em) + 4, left:right]
    if entry.thing.role != "text" or not under.size:
        return False
    ends = under[:, :, [0, (right - left) // 2, -1]].transpose(1, 2, 0).astype("int16")
    rows = np.flatnonzero((distances(ends, entry.paper) > _BAR_INK).all(axis=1))
    return len(rows) in _BAR_HEIGHTS and rows[-1] - rows[0] < len(rows) < len(ends) - rows[0]
