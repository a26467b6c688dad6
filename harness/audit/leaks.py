"""Makes sure that a difference between twins comes again, and keeps it as a leak."""

from collections.abc import Iterable
from pathlib import Path

from harness.audit import evidence
from harness.audit.compare import compare, locate
from harness.audit.report import Leak
from harness.audit.shrink import shrink
from harness.audit.tally import Outcome
from harness.audit.trace import Script, Stage, Trace

REPEATS_OF_A_LEAK = 3
MAX_LEAKS = 3


class Unrepeatable(Exception):
    """The same secret gave other bytes, so a difference between twins would prove nothing."""


class LeakFinder:
    """An audit's leaks, and its control that the game repeats."""

    def __init__(self, stage: Stage, folder: Path) -> None:
        self.leaks: list[Leak] = []
        self.is_repeatable: bool | None = None
        self._stage = stage
        self._folder = folder

    def check_repeat(self, script: Script, plays: list[Trace]) -> None:
        moments = zip(plays[0].moments, plays[1].moments, strict=False)
        if unequal := next(((a, b) for a, b in moments if a.data != b.data), None):
            self.is_repeatable = False
            names = " and ".join(evidence.keep_transcripts(self._folder, "control", plays))
            raise Unrepeatable(
                f"The same secret gave different bytes at step {unequal[0].step} of "
                f"'{script.name}', in {locate(*unequal).path}; see {names}."
            )
        self.is_repeatable = self.is_repeatable is not False

    def check_whole(self, script: Script, plays: list[Trace]) -> None:
        if any(play.lacks_truth for play in plays):
            self.is_repeatable = False
            raise Unrepeatable(f"'{script.name}' did not repeat, so its truth() is not known.")

    async def add(self, outcomes: Iterable[Outcome]) -> None:
        """One leak for each place in a message, from the script that shows it soonest."""
        if self.is_repeatable is False:
            return
        found = [
            (verdict.leak, outcome.script, twins)
            for outcome in outcomes
            for verdict, twins in outcome.pairs
            if verdict.leak
        ]
        places: set[tuple[object, ...]] = set()
        for moments, script, twins in sorted(found, key=lambda each: each[0][0].step):
            place = locate(*moments).keys[:2]
            if place not in places and len(places) < MAX_LEAKS:
                places.add(place)
                await self._confirm(script.cut(moments[0].step), twins)

    async def _confirm(self, script: Script, twins: list[Trace]) -> None:
        repeats = await self._stage.play_all(script, [t.seeds for t in twins] * REPEATS_OF_A_LEAK)
        for place, again in enumerate(repeats):
            self.check_repeat(script, [twins[place % 2], again])
        script, twins = await shrink(self._stage, script, repeats[:2])
        if not (moments := compare(*twins).leak):
            raise Unrepeatable(f"A difference in '{script.name}' did not come again.")
        name, manifest = f"leak-{len(self.leaks) + 1}", self._stage.scenario.manifest
        leak = evidence.byte_leak(self._folder, name, script, twins, moments, manifest)
        if all(leak.path != earlier.path for earlier in self.leaks):
            self.leaks.append(leak)
