"""Finds hidden state in a game that draws it from `Math.random`, or shows that there is none.

Blocks of draws are redrawn together. A block that leaves the truth alone is cleared in one play,
and any other is split, down to single draws.
"""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from harness.audit.compare import compare, look_different, truths_differ
from harness.audit.trace import Moment, Script, Stage, Trace
from harness.audit.twins import new_source
from harness.seeds import Redraw, Seeds

_BATCH = 4
_SMALL_BLOCK = 4
# Days, hours, minutes, seconds and milliseconds all differ.
_CLOCK_SHIFT_MS = 3_219_187_654


@dataclass(frozen=True)
class Survey:
    """One script, and its play with nothing redrawn."""

    script: Script
    base: Trace

    @property
    def changes(self) -> int:
        """How often play changed the truth."""
        return sum(truths_differ(a, b) for a, b in pairwise(self.base.moments))


@dataclass(frozen=True)
class Probe:
    """A play of a survey's script with one block of draws redrawn."""

    survey: Survey
    redraw: Redraw
    twin: Trace

    @property
    def size(self) -> int:
        return self.redraw.last - self.redraw.first


class OpenChance:
    """The search. `telling` has the probes whose twins looked alike but were not."""

    def __init__(self, stage: Stage, rng: random.Random, quick: bool) -> None:
        self.telling: list[Probe] = []
        self.draws = 0
        self._stage = stage
        self._rng = rng
        self._quick = quick
        self._is_text = stage.scenario.game.info.surface.kind == "text"
        self._plays_left = (200 if quick else 800) * (10 if self._is_text else 1)
        self._is_exhaustive = True
        self._has_shown = self._truth_follows = False

    async def search(self, surveys: Sequence[Survey]) -> None:
        """Surveys of one seed share the draws before `start`, so the liveliest tries those."""
        searched: set[Seeds] = set()
        for survey in sorted(surveys, key=lambda each: -each.changes):
            dealt, drawn = (survey.base.moments[n].scene.draws.seed for n in (0, -1))
            blocks = [range(dealt)] * (survey.base.seeds not in searched) + [range(dealt, drawn)]
            searched.add(survey.base.seeds)
            self.draws += sum(map(len, blocks))
            await self._split(survey, [block for block in blocks if block])
            if self.telling:
                return

    async def doubt(self, surveys: Sequence[Survey]) -> str | None:
        """Why it does not follow, from a search that found nothing, that nothing is hidden."""
        liveliest = max(surveys, key=lambda each: each.changes)
        if "worker" in {what for each in surveys for what in each.base.facts.unstepped}:
            return "The game has a worker, whose random draws cannot be seen."
        if self._stage.scenario.game.info.players > 1:
            return "No draw decides what the other player knows, so there were no twins."
        # A text game has no other source of chance, so there no draw means no chance.
        if not (self.draws or self._is_text):
            return "The game takes no secret and made no random draw, so there were no twins."
        if not await self._holds(liveliest):
            return (
                "With its random draws held, the game's truth() changes with the seed or the start "
                "time, so it has chance of its own that the audit cannot redraw."
            )
        if not self._is_exhaustive:
            return "More random draws change the game's truth() than could be tried one by one."
        if not (self._truth_follows or liveliest.changes):
            return "Neither a draw nor a call changed truth(), so it may leave the state out."
        if not (self._has_shown or self._is_text):
            return "No random draw was seen to change the frame or the goal."
        return None

    async def _split(self, survey: Survey, blocks: list[range]) -> None:
        enough = 2 if self._quick else 6
        while blocks and sum(probe.size == 1 for probe in self.telling) < enough:
            if self._plays_left <= 0:
                self._is_exhaustive = False
                break
            batch, blocks = blocks[:_BATCH], blocks[_BATCH:]
            self._plays_left -= len(batch)
            for probe in await asyncio.gather(*(self._probe(survey, each) for each in batch)):
                pairs = list(zip(survey.base.moments, probe.twin.moments, strict=False))
                verdict = compare(survey.base, probe.twin)
                matters = any(truths_differ(*pair) for pair in pairs)
                self._has_shown |= any(look_different(*pair) for pair in pairs)
                self._truth_follows |= matters
                if verdict.truths_differ or verdict.leak:
                    self.telling.append(probe)
                    blocks = _parts(probe) + blocks
                elif matters:
                    blocks += _parts(probe)
        # A block may also hold a draw that rightly shows later.
        self.telling = [probe for probe in self.telling if probe.size == 1] or self.telling[-1:]

    async def _probe(self, survey: Survey, block: range) -> Probe:
        redraw = Redraw("seed", new_source(self._rng), block.start, block.stop, flips=True)
        is_dealt = block.stop <= survey.base.moments[0].scene.draws.seed
        has_shown = False

        def is_settled(a: Moment, b: Moment) -> bool:
            nonlocal has_shown
            has_shown |= look_different(a, b)
            return has_shown and (truths_differ(a, b) or (is_dealt and self._quick))

        seeds = replace(survey.base.seeds, redraw=redraw)
        twin = await self._stage.play_beside(survey.base, survey.script, seeds, is_settled)
        return Probe(survey, redraw, twin)

    async def _holds(self, survey: Survey) -> bool:
        base = survey.base.seeds
        seeds = Seeds(
            new_source(self._rng), base.secret, Redraw("seed", base.seed), _CLOCK_SHIFT_MS
        )
        twin = await self._stage.play_beside(survey.base, survey.script, seeds, truths_differ)
        pairs = zip(survey.base.moments, twin.moments, strict=False)
        return not any(truths_differ(*pair) for pair in pairs)


def _parts(probe: Probe) -> list[range]:
    first, last = probe.redraw.first, probe.redraw.last
    if probe.size > _SMALL_BLOCK:
        return [range(first, (first + last) // 2), range((first + last) // 2, last)]
    return [range(n, n + 1) for n in range(first, last)] if probe.size > 1 else []
