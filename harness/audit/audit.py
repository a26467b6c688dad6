"""The twin audit: same `seed`, different `secret`, same calls, and the bytes must be the same."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from harness.audit import evidence
from harness.audit.calls import Caller
from harness.audit.compare import Comparison, compare, locate
from harness.audit.report import AuditReport, Coverage, Leak, Verdict
from harness.audit.scripts import Trial, plan_trials
from harness.audit.shrink import shrink
from harness.audit.text import not_proven, render
from harness.audit.timing import TimingTest
from harness.audit.trace import Script, Stage, Trace
from harness.base.errors import InfraError
from harness.browser.chromium import Chromium
from harness.records.writer import write_atomically
from harness.runner.scenario import Scenario
from harness.seeds import Seeds, derive, random_root

REDRAWS = 8
REPEATS_OF_A_LEAK = 3
MAX_LEAKS = 3
LEAST_STEPS = 20
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class AgentScript:
    """A real agent's calls, and the seeds of the game in which it made them."""

    script: Script
    seeds: Seeds


@dataclass(frozen=True)
class _Outcome:
    trial: Trial
    pairs: list[tuple[Comparison, list[Trace]]]

    @property
    def script(self) -> Script:
        return self.trial.script

    @property
    def reached(self) -> int:
        """The last step before its twins had all parted, or their games had ended."""
        return max(
            twins[0].moments[-1].step if verdict.parted_at is None else verdict.parted_at
            for verdict, twins in self.pairs
        )


class _Unrepeatable(Exception):
    """The same secret gave other bytes, so a difference between twins would prove nothing."""


async def audit_scenario(
    scenario: Scenario,
    chromium: Chromium,
    folder: Path,
    *,
    quick: bool = False,
    seed: int | None = None,
    agent_scripts: Sequence[AgentScript] = (),
) -> AuditReport:
    """Writes the report and its evidence into `folder`. `seed` makes the audit repeatable."""
    folder.mkdir(parents=True, exist_ok=True)
    audit = _Audit(
        Stage(scenario, chromium, folder), folder, random_root() if seed is None else seed, quick
    )
    try:
        verdict, reason = await audit.run(agent_scripts)
    except _Unrepeatable as error:
        verdict, reason = "inconclusive", str(error)
    except InfraError as error:
        verdict, reason = "inconclusive", f"The game could not be played: {error}"
        audit.infra_error = not audit.leaks
    report = audit.report(*(("leak", _LEAKED) if audit.leaks else (verdict, reason)))
    (folder / "report.txt").write_text(render(report) + "\n", encoding="utf-8")
    write_atomically(folder / "audit.json", report.model_dump_json(indent=1) + "\n")
    return report


_LEAKED = "Twins that had rightly seen the same could be told apart."


class _Audit:
    def __init__(self, stage: Stage, folder: Path, root: int, quick: bool) -> None:
        self.leaks: list[Leak] = []
        self.infra_error = False
        self._stage = stage
        self._folder = folder
        self._root = root
        self._quick = quick
        self._began = time.monotonic()
        self._rng = random.Random(derive(root, "scripts"))
        self._timing = TimingTest(stage, random.SystemRandom(), self._draw)
        self._outcomes: list[_Outcome] = []
        self._repeatable: bool | None = None
        self._judges_pixels = False
        self._timing_tested = False

    async def run(self, agent_scripts: Sequence[AgentScript]) -> tuple[Verdict, str]:
        scenario = self._stage.scenario
        seeds = Seeds(self._draw(), self._draw())
        is_text = scenario.game.info.surface.kind == "text"
        first_look = await self._stage.play(Script("start", ()), seeds, ask_solution=is_text)
        self._judges_pixels = first_look.moments[0].hidden.declares_revealed
        caller = Caller(scenario.tools(has_model=True), first_look, self._rng)
        waves = plan_trials(caller, scenario.manifest.budgets, self._rng, self._quick)
        own = [(Trial(each.script, twins=4, control=True), each.seeds) for each in agent_scripts]
        for number, wave in enumerate(waves):
            await self._play_wave([*((trial, None) for trial in wave), *(own if number else [])])
            if self.leaks:
                return "leak", _LEAKED
            if self._quick and not self._coverage():
                break
        if shortfall := self._shortfall():
            return "inconclusive", shortfall
        self._timing_tested = True
        if found := await self._timing.run():
            self.leaks.append(evidence.timing_leak(self._folder, "leak-1", found))
        return "clean", "Twins were sent the same bytes for as long as they had seen the same."

    def _draw(self, rng: random.Random | None = None) -> str:
        return f"{(rng or self._rng).getrandbits(128):032x}"

    async def _play_wave(self, trials: list[tuple[Trial, Seeds | None]]) -> None:
        # Each trial draws from a stream of its own, as trials finish in any order.
        plays = [self._play(trial, seeds, random.Random(self._draw())) for trial, seeds in trials]
        played = await asyncio.gather(*plays, return_exceptions=True)
        outcomes = [each for each in played if isinstance(each, _Outcome)]
        failures = [each for each in played if isinstance(each, BaseException)]
        self._outcomes += outcomes
        if self._repeatable is not False:
            await self._report_leaks(outcomes)
        if failures:
            raise failures[0]
        rests = [rest for each in outcomes if (rest := each.trial.after(each.reached))]
        if rests and self._coverage() and not self.leaks:
            await self._play_wave([(rest, None) for rest in rests])

    async def _play(self, trial: Trial, given: Seeds | None, rng: random.Random) -> _Outcome:
        first = given or Seeds(self._draw(rng), self._draw(rng))
        twins = [first, *(Seeds(first.seed, self._draw(rng)) for _ in range(trial.twins - 1))]
        played = await self._stage.play_all(trial.script, twins + [first] * trial.control)
        traces = played[: trial.twins]
        if trial.control:
            self._check_repeat(trial.script, [played[0], played[-1]])
        # Once a game has shown that no secret changes its truth, redrawing is no use.
        hopeless = bool(self._outcomes) and not self._coverage()
        for _ in range(0 if hopeless else REDRAWS):
            verdicts = [compare(traces[0], other) for other in traces[1:]]
            if any(each.truths_differ or each.leak for each in verdicts):
                break
            traces[-1] = await self._stage.play(trial.script, Seeds(first.seed, self._draw(rng)))
        self._timing.add(trial.script, traces + played[trial.twins :])
        pairs = [(compare(*pair), list(pair)) for pair in combinations(traces, 2)]
        return _Outcome(trial, pairs)

    def _check_repeat(self, script: Script, plays: list[Trace]) -> None:
        moments = zip(plays[0].moments, plays[1].moments, strict=False)
        unequal = next(((a, b) for a, b in moments if a.data != b.data), None)
        if unequal is None:
            self._repeatable = self._repeatable is not False
            return
        self._repeatable = False
        names = " and ".join(evidence.keep_transcripts(self._folder, "control", plays))
        raise _Unrepeatable(
            f"The same secret gave different bytes at step {unequal[0].step} of "
            f"'{script.name}', in {locate(*unequal).path}; see {names}."
        )

    async def _report_leaks(self, outcomes: list[_Outcome]) -> None:
        """One for each place in a message, from the script that shows it soonest."""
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
                await self._report_leak(script.cut(moments[0].step), twins)

    async def _report_leak(self, script: Script, twins: list[Trace]) -> None:
        repeats = await self._stage.play_all(script, [t.seeds for t in twins] * REPEATS_OF_A_LEAK)
        for place, again in enumerate(repeats):
            self._check_repeat(script, [twins[place % 2], again])
        script, twins = await shrink(self._stage, script, repeats[:2])
        if moments := compare(*twins).leak:
            name, manifest = f"leak-{len(self.leaks) + 1}", self._stage.scenario.manifest
            leak = evidence.byte_leak(self._folder, name, script, twins, moments, manifest)
            if all(leak.path != earlier.path for earlier in self.leaks):
                self.leaks.append(leak)
        else:
            raise _Unrepeatable(f"A difference in '{script.name}' did not come again.")

    def _coverage(self) -> list[Coverage]:
        coverage = []
        for outcome in self._outcomes:
            if pairs := [verdict for verdict, _ in outcome.pairs if verdict.truths_differ]:
                partings = [each.parted_at for each in pairs if each.parted_at is not None]
                coverage.append(
                    Coverage(
                        script=outcome.script.name,
                        pairs=len(pairs),
                        compared_steps=sum(each.compared for each in pairs),
                        played_steps=sum(each.played for each in pairs),
                        first_parted_at=min(partings, default=None),
                    )
                )
        return coverage

    def _compared(self) -> tuple[int, float]:
        coverage = self._coverage()
        compared = sum(each.compared_steps for each in coverage)
        return compared, compared / max(1, sum(each.played_steps for each in coverage))

    def _shortfall(self) -> str | None:
        if not self._coverage():
            return "No secret changed the game's truth(), so there were no twins to compare."
        steps, share = self._compared()
        if steps < LEAST_STEPS or share < LEAST_SHARE:
            parting = "revealed() values" if self._judges_pixels else "frames"
            return f"The twins' {parting} part so soon that only {steps} steps were compared."
        return None

    def report(self, verdict: Verdict, reason: str) -> AuditReport:
        scenario = self._stage.scenario
        return AuditReport(
            verdict=verdict,
            reason=reason,
            game=scenario.game.info.name,
            build_hash=scenario.game.info.build_hash,
            params=dict(scenario.params),
            track=scenario.manifest.name,
            fingerprint=scenario.fingerprint,
            seed=str(self._root),
            quick=self._quick,
            infra_error=self.infra_error,
            leaks=self.leaks,
            coverage=self._coverage(),
            share_compared=round(self._compared()[1], 3),
            pixels_judged=self._judges_pixels,
            timing_tested=self._timing_tested,
            controls={
                "same_secret_same_bytes": self._repeatable,
                "truths_differ": bool(self._coverage()),
            },
            not_proven=not_proven(
                self._judges_pixels, self._timing_tested, bool(self._stage.scenario.manifest.hack)
            ),
            plays=self._stage.plays,
            seconds=round(time.monotonic() - self._began, 2),
        )
