"""Tests whether the time that a reply takes depends on the secret.

The audit's own plays name suspects. A suspect counts only if fresh secrets show the same gap in a
sequential test whose order of play is random, so that load on the machine cannot fake it.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from statistics import median

from harness.audit.compare import compare
from harness.audit.trace import Script, Stage, Trace
from harness.audit.twins import twin_of
from harness.seeds import Seeds

SMALLEST_GAP_MS = 2.0
FIRST_MOMENTS = 30
SCREENINGS = 10
SUSPECTS = 2
FRESH_SECRETS = 16
# An audit has two tests: one of its own scripts, and one of real runs' calls.
FALSE_ALARMS = 1e-4 / 2
# With no leak each round is a fair coin, so by Ville's inequality the wealth staked on "the slow
# twin is slower again" reaches SUSPECTS / FALSE_ALARMS with at most the inverse of that chance.
STAKE = 0.8
GIVE_UP = 0.03
MAX_ROUNDS = 60


@dataclass(frozen=True)
class TimingLeak:
    script: Script
    twins: list[Trace]
    moment: int
    milliseconds: tuple[float, float]
    rounds: int


@dataclass
class _Twin:
    """Noise only adds time, so each reply counts at its fastest."""

    trace: Trace
    plays: int = 0
    fastest: dict[int, float] = field(default_factory=dict)

    def add(self, trace: Trace) -> None:
        self.plays += 1
        for place, moment in enumerate(trace.moments[:FIRST_MOMENTS]):
            if moment.reply_ms is not None:
                self.fastest[place] = min(moment.reply_ms, self.fastest.get(place, math.inf))


@dataclass(frozen=True)
class _Suspect:
    script: Script
    slow: _Twin
    fast: _Twin
    places: tuple[int, ...]

    @property
    def gap(self) -> float:
        return median(self.slow.fastest[n] - self.fast.fastest[n] for n in self.places)

    @property
    def weight(self) -> float:
        """A gap seen in many replies or many plays is less likely to be noise."""
        return self.gap * len(self.places) * self.slow.plays**2

    @property
    def prefix(self) -> Script:
        return self.script.cut(self.slow.trace.moments[self.places[-1]].step)

    def time_of(self, trace: Trace) -> float:
        return median(trace.moments[place].reply_ms or 0 for place in self.places)


class TimingTest:
    """It `is_settled` unless noise left a suspect neither confirmed nor dismissed."""

    def __init__(self, stage: Stage, rng: random.Random, screenings: int = SCREENINGS) -> None:
        self.is_settled = True
        self._stage = stage
        self._rng = rng
        self._screenings = screenings
        self._suspects: list[_Suspect] = []

    def add(self, script: Script, traces: list[Trace]) -> None:
        twins: dict[Seeds, _Twin] = {}
        for trace in traces:
            twins.setdefault(trace.seeds, _Twin(trace)).add(trace)
        for one, other in combinations(twins.values(), 2):
            for places in _groups(one, compare(one.trace, other.trace).equal):
                self._suspects += [_Suspect(script, one, other, places)]
                self._suspects += [_Suspect(script, other, one, places)]

    async def run(self) -> TimingLeak | None:
        """Plays one twin at a time."""
        if all(each.gap < SMALLEST_GAP_MS for each in self._suspects):
            return None
        async with self._stage.alone():
            return await self._screen()

    async def _screen(self) -> TimingLeak | None:
        tested = screened = 0
        while screened < self._screenings and tested < SUSPECTS:
            self._suspects = [each for each in self._suspects if each.gap >= SMALLEST_GAP_MS]
            if not self._suspects:
                break
            suspect = max(self._suspects, key=lambda each: each.weight)
            screened += 1
            if suspect.slow.plays < 2:
                script = suspect.script.cut(FIRST_MOMENTS)
                suspect.slow.add(await self._stage.play(script, suspect.slow.trace.seeds))
                continue
            if await self._holds_side_by_side(suspect):
                tested += 1
                if leak := await self._confirm(suspect):
                    return leak
            # The fast twin's time may have been luck, which would accuse every other twin too.
            self._suspects = [
                each
                for each in self._suspects
                if (each.script, each.places) != (suspect.script, suspect.places)
            ]
        return None

    async def _holds_side_by_side(self, suspect: _Suspect) -> bool:
        for _ in range(2):
            slow, fast = [
                suspect.time_of(await self._stage.play(suspect.prefix, twin.trace.seeds))
                for twin in (suspect.slow, suspect.fast)
            ]
            if slow - fast < max(SMALLEST_GAP_MS, suspect.gap / 3):
                return False
        return True

    async def _confirm(self, suspect: _Suspect) -> TimingLeak | None:
        if not (twins := await self._fresh_pair(suspect)):
            return None
        wealth = 1.0
        times: list[list[float]] = [[], []]
        for rounds in range(1, MAX_ROUNDS + 1):
            for side in self._rng.sample((0, 1), 2):
                trace = await self._stage.play(suspect.prefix, twins[side].seeds)
                times[side].append(suspect.time_of(trace))
            wealth *= 1 + STAKE if times[0][-1] > times[1][-1] else 1 - STAKE
            medians = median(times[0]), median(times[1])
            if wealth >= SUSPECTS / FALSE_ALARMS:
                return TimingLeak(suspect.prefix, twins, suspect.places[-1], medians, rounds)
            if wealth < GIVE_UP:
                return None
        self.is_settled = False
        return None

    async def _fresh_pair(self, suspect: _Suspect) -> list[Trace] | None:
        """Two new twins, the slower first, that have not parted and show half of the gap."""
        seen: list[tuple[float, Trace]] = []
        slow, fast = suspect.slow.trace.seeds, suspect.fast.trace.seeds
        for _ in range(FRESH_SECRETS):
            seeds = twin_of(slow, self._rng, slow.redraw or fast.redraw)
            trace = await self._stage.play(suspect.prefix, seeds)
            if compare(trace, suspect.slow.trace).equal <= suspect.places[-1]:
                continue
            seen = sorted([*seen, (suspect.time_of(trace), trace)], key=lambda each: each[0])
            if seen[-1][0] - seen[0][0] >= suspect.gap / 2:
                slowest = seen[-1][1]
                again = await self._stage.play(suspect.prefix, slowest.seeds)
                seen[-1] = (min(seen[-1][0], suspect.time_of(again)), slowest)
                if seen[-1][0] - seen[0][0] >= suspect.gap / 2:
                    return [slowest, seen[0][1]]
        return None


def _groups(twin: _Twin, equal: int) -> Iterator[tuple[int, ...]]:
    """Each reply before the twins part, and all replies to one tool."""
    by_tool = defaultdict(list)
    for place in twin.fastest:
        if place < equal:
            by_tool[twin.trace.moments[place].tool].append(place)
            yield (place,)
    yield from (tuple(places[:8]) for places in by_tool.values() if len(places) > 2)
