"""Finds hidden state in a game that draws it from `Math.random`, or shows that there is none.

Blocks of draws are redrawn together. A block that leaves the truth alone is cleared in one play,
and any other is split, down to single draws. Those that `redeals` has seen to show are left out.
"""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from harness.audit.compare import compare, look_different, truths_differ
from harness.audit.grounds import Searched
from harness.audit.redeals import Shown, flipped, shown_at_once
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
    block: Sequence[int]
    redraw: Redraw
    twin: Trace

    @property
    def size(self) -> int:
        return len(self.block)


class OpenChance:
    """The search. `telling` has the probes whose twins looked alike but were not."""

    def __init__(
        self, stage: Stage, rng: random.Random, quick: bool, earlier: Searched | None = None
    ) -> None:
        self.telling: list[Probe] = []
        self.searched = earlier or Searched()
        self._stage = stage
        self._rng = rng
        self._quick = quick
        self._game = stage.scenario.game.info
        self._most_plays = (200 if quick else 800) * (
            10 if self._game.surface.kind == "text" else 1
        )

    async def search(self, surveys: Sequence[Survey]) -> None:
        """Surveys of one seed share the draws before `start`, so the liveliest tries those."""
        surveys = sorted(surveys, key=lambda each: -each.changes)
        # One source for all, so that a draw gets the same value in each block that holds it.
        source = new_source(self._rng)
        deals = {survey.base.seeds: survey.base for survey in reversed(surveys)}
        looks = (self._shown(base, source) for base in deals.values())
        shown = dict(zip(deals, await asyncio.gather(*looks), strict=True))
        for survey in surveys:
            dealt, drawn = (survey.base.moments[n].scene.draws.seed for n in (0, -1))
            blocks: list[Sequence[int]] = [range(dealt, drawn)]
            if seen := shown.pop(survey.base.seeds, None):
                blocks.insert(0, [number for number in range(dealt) if number not in seen.draws])
                self._note(draws=dealt, has_shown=bool(seen.draws), truth_changes=seen.in_truth)
            self._note(
                draws=drawn - dealt,
                has_worker="worker" in survey.base.facts.unstepped,
                truth_changes=survey.changes > 0,
            )
            await self._split(survey, [block for block in blocks if block], source)
            if self.telling:
                return
        livelier_by = surveys[0].changes - self.searched.held_changes
        if livelier_by > 0 and not self.searched.obstacle(self._game):
            self._note(held_changes=livelier_by, has_own_chance=not await self._holds(surveys[0]))

    async def _shown(self, base: Trace, source: str) -> Shown:
        if self.searched.was_cut_short or self._game.surface.kind == "text":
            return Shown()
        return await shown_at_once(self._stage, base, source, self._most_plays)

    def _note(self, **found: int) -> None:
        """Counts add up, and a flag stays set."""
        known = dict(self.searched)
        for name, value in found.items():
            known[name] = known[name] or value if isinstance(value, bool) else known[name] + value
        self.searched = Searched(**known)

    async def _split(self, survey: Survey, blocks: list[Sequence[int]], source: str) -> None:
        enough = 2 if self._quick else 6
        while blocks and sum(probe.size == 1 for probe in self.telling) < enough:
            if self.searched.plays >= self._most_plays:
                self._note(was_cut_short=True)
                break
            batch, blocks = blocks[:_BATCH], blocks[_BATCH:]
            self._note(plays=len(batch))
            probes = (self._probe(survey, block, source) for block in batch)
            for probe in await asyncio.gather(*probes):
                pairs = list(zip(survey.base.moments, probe.twin.moments, strict=False))
                verdict = compare(survey.base, probe.twin)
                matters = any(truths_differ(*pair) for pair in pairs)
                has_shown = any(look_different(*pair) for pair in pairs)
                self._note(has_shown=has_shown, truth_changes=matters)
                if verdict.truths_differ or verdict.leak:
                    self.telling.append(probe)
                    blocks = _parts(probe) + blocks
                elif matters:
                    blocks += _parts(probe)
        # A block may also hold a draw that rightly shows later.
        self.telling = [probe for probe in self.telling if probe.size == 1] or self.telling[-1:]

    async def _probe(self, survey: Survey, block: Sequence[int], source: str) -> Probe:
        redraw = flipped(block, source)
        is_dealt = block[-1] < survey.base.moments[0].scene.draws.seed
        # A single draw is not split, so it no longer matters whether it also changes the truth.
        is_last = len(block) == 1 and self.searched.truth_changes
        has_shown = False

        def is_settled(a: Moment, b: Moment) -> bool:
            nonlocal has_shown
            has_shown |= look_different(a, b)
            return has_shown and (is_last or truths_differ(a, b) or (is_dealt and self._quick))

        seeds = replace(survey.base.seeds, redraw=redraw)
        twin = await self._stage.play_beside(survey.base, survey.script, seeds, is_settled)
        return Probe(survey, block, redraw, twin)

    async def _holds(self, survey: Survey) -> bool:
        base = survey.base.seeds
        seeds = Seeds(
            new_source(self._rng), base.secret, Redraw("seed", base.seed), _CLOCK_SHIFT_MS
        )
        twin = await self._stage.play_beside(survey.base, survey.script, seeds, truths_differ)
        pairs = zip(survey.base.moments, twin.moments, strict=False)
        return not any(truths_differ(*pair) for pair in pairs)


def _parts(probe: Probe) -> list[Sequence[int]]:
    block, half = probe.block, probe.size // 2
    if probe.size > _SMALL_BLOCK:
        return [block[:half], block[half:]]
    return [[number] for number in block] if half else []
