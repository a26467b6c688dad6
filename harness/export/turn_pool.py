"""A run's requests as ranges in one list of turns, as Inspect's logs hold them."""

from array import array
from itertools import chain, takewhile
from operator import is_

from harness.models.chat import Turn

Ranges = list[list[int]]


class TurnPool:
    def __init__(self) -> None:
        self._numbers: dict[Turn, int] = {}
        self._requests: list[array[int]] = []
        self._last: tuple[Turn, ...] = ()

    def add(self, turns: tuple[Turn, ...]) -> None:
        same = sum(takewhile(bool, map(is_, turns, self._last)))
        numbers = self._requests[-1][:same] if same else array("I")
        numbers.extend(self._numbers.setdefault(turn, len(self._numbers)) for turn in turns[same:])
        self._requests.append(numbers)
        self._last = turns

    def arranged(self) -> tuple[list[Turn], list[Ranges]]:
        """Each turn once, and for each request the start and end of the ranges that make it up."""
        # From the last request back, so that the turns which stayed lie together.
        order = dict.fromkeys(chain.from_iterable(reversed(self._requests)))
        places, turns = {number: at for at, number in enumerate(order)}, list(self._numbers)
        found = [_ranges([places[number] for number in each]) for each in self._requests]
        return [turns[number] for number in order], found


def _ranges(places: list[int]) -> Ranges:
    ranges: Ranges = []
    for place in places:
        if ranges and ranges[-1][1] == place:
            ranges[-1][1] += 1
        else:
            ranges.append([place, place + 1])
    return ranges
