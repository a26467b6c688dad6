"""The twin audit: the same visible game, other hidden state, the same calls, and the same bytes."""

import asyncio
import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from harness.audit import evidence
from harness.audit.agent_scripts import AgentScript
from harness.audit.calls import Caller
from harness.audit.compare import compare, reveals
from harness.audit.leaks import LeakFinder, Unrepeatable
from harness.audit.open_chance import OpenChance, Survey
from harness.audit.report import AuditReport, Verdict
from harness.audit.scripts import Trial, explorations, plan_trials
from harness.audit.tally import LEAST_STEPS, PASS_AN_AGENT, AuditTally, Outcome
from harness.audit.text import not_proven, render
from harness.audit.timing import TimingTest
from harness.audit.trace import Script, Stage, Trace
from harness.audit.twins import NearTwins, new_source, twin_of
from harness.base.errors import InfraError
from harness.browser.chromium import Chromium
from harness.records.writer import write_atomically
from harness.runner.scenario import Scenario
from harness.seeds import Redraw, Seeds, derive, random_root

# How often a twin with the same truth is replaced.
REPLACEMENTS = 8
TOP_UPS = 3

_LEAKED = "Twins that had rightly seen the same could be told apart."
_CLEAN = "Twins were sent the same bytes for as long as they had seen the same."
_ALL_SHOWN = "The game takes no secret, and every draw that changes its truth() shows at once."
_NO_TWINS = "No secret changed the game's truth(), so there were no twins to compare."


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
    except Unrepeatable as error:
        verdict, reason = "inconclusive", str(error)
    except InfraError as error:
        verdict, reason = "inconclusive", f"The game could not be played: {error}"
        audit.infra_error = not audit.findings.leaks
    report = audit.report(*(("leak", _LEAKED) if audit.findings.leaks else (verdict, reason)))
    (folder / "report.txt").write_text(render(report) + "\n", encoding="utf-8")
    write_atomically(folder / "audit.json", report.model_dump_json(indent=1) + "\n")
    return report


class _Audit:
    """Twins differ in the secret or, where that changes nothing, in hidden draws of open chance."""

    def __init__(self, stage: Stage, folder: Path, root: int, quick: bool) -> None:
        self.findings = LeakFinder(stage, folder)
        self.infra_error = False
        self._stage = stage
        self._folder = folder
        self._root = root
        self._quick = quick
        self._began = time.monotonic()
        self._rng = random.Random(derive(root, "scripts"))
        self._seeds = Seeds(new_source(self._rng), new_source(self._rng))
        self._timing = TimingTest(stage, random.SystemRandom())
        self._chance = OpenChance(stage, random.Random(derive(root, "draws")), quick)
        self._hidden_draws: list[Redraw] = []
        self._tally = AuditTally()
        self._deep_looks = 1 if quick else 2
        self._declares_revealed = self._takes_secret = self._timing_tested = False

    async def run(self, agent_scripts: Sequence[AgentScript]) -> tuple[Verdict, str]:
        scenario = self._stage.scenario
        first_look = await self._stage.play(Script("start", ()), self._seeds, ask_solution=True)
        self._declares_revealed = first_look.moments[0].hidden.declares_revealed
        caller = Caller(scenario.tools(has_model=True), first_look, self._rng)
        waves = plan_trials(caller, scenario.manifest.budgets, self._rng, self._quick)
        waves[-1] += [
            Trial(each.script, twins=4, control=True, seeds=each.seeds, roams=True)
            for each in agent_scripts
        ]
        surveys = [] if self._has_taken_secret([first_look]) else await self._survey(waves)
        if self._has_taken_secret(each.base for each in surveys):
            await self._play_waves(waves)
            if not (self._tally.has_twins or self.findings.leaks):
                await self._explore(caller, lambda t: t.moments[-1].scene.draws.secret > 0)
        if not (self._tally.has_twins or self.findings.leaks):
            surveys = surveys or await self._survey(waves)
            await self._chance.search(surveys)
            if not self._chance.telling:
                return await self._without_twins(surveys)
            await self._play_hidden_draws(waves)
        await self._top_up()
        is_unreached = (
            self._declares_revealed and self._tally.steps and not self._tally.has_revealed
        )
        if is_unreached and not self.findings.leaks:
            await self._explore(caller, lambda trace: reveals(trace.moments))
        if self.findings.leaks:
            return "leak", _LEAKED
        shortfall = self._tally.shortfall(self._declares_revealed)
        self._timing_tested = self._tally.steps > 0
        if found := await self._timing.run():
            self.findings.leaks.append(evidence.timing_leak(self._folder, "leak-1", found))
        return ("inconclusive", shortfall) if shortfall else ("clean", _CLEAN)

    def _has_taken_secret(self, plays: Iterable[Trace]) -> bool:
        if not self._stage.scenario.game.info.ignores_secret:
            self._takes_secret |= any(play.moments[-1].scene.draws.takes_secret for play in plays)
        return self._takes_secret

    async def _survey(self, waves: list[list[Trial]]) -> list[Survey]:
        trials = [trial for wave in waves for trial in wave if trial.roams or not self._quick]
        plays = [(trial.script, trial.seeds or self._seeds) for trial in [*trials, trials[0]]]
        *bases, again = await self._stage.play_each(plays)
        self.findings.check_repeat(trials[0].script, [bases[0], again])
        return [Survey(trial.script, base) for trial, base in zip(trials, bases, strict=True)]

    async def _without_twins(self, surveys: list[Survey]) -> tuple[Verdict, str]:
        if self._takes_secret:
            return "inconclusive", f"{_NO_TWINS} {PASS_AN_AGENT}"
        doubt = await self._chance.doubt(surveys)
        return ("inconclusive", doubt) if doubt else ("nothing-hidden", _ALL_SHOWN)

    async def _play_hidden_draws(self, waves: list[list[Trial]]) -> None:
        probes = self._chance.telling
        self._hidden_draws = [probe.redraw for probe in probes]
        survey = probes[0].survey
        pairs = [[survey.base, probe.twin] for probe in probes]
        found = Outcome(Trial(survey.script), [(compare(*pair), pair) for pair in pairs])
        self._seeds, self._tally = survey.base.seeds, AuditTally([found])
        await self.findings.add([found])
        await self._play_waves(waves)

    async def _explore(self, caller: Caller, is_reached: Callable[[Trace], bool]) -> None:
        """Longer scripts, each played once, until one gets somewhere. Twins then play that."""
        for script in explorations(caller, self._rng, self._quick):
            seeds = self._first_twin(self._rng)
            trace = await self._stage.play(script, seeds)
            if is_reached(trace):
                await self._play_wave([Trial(script, twins=3, seeds=seeds)])
                return

    async def _top_up(self) -> None:
        """More twins for the script that compared most, where games are too short for enough."""
        for _ in range(TOP_UPS):
            if self.findings.leaks or not 0 < self._tally.steps < LEAST_STEPS:
                return
            best = max(self._tally.outcomes, key=lambda each: each.compared)
            await self._play_wave([replace(best.trial, twins=5, control=False, resumes=0)])

    async def _play_waves(self, waves: list[list[Trial]]) -> None:
        for wave in waves:
            if not self.findings.leaks:
                await self._play_wave(wave)

    async def _play_wave(self, trials: list[Trial]) -> None:
        # Each trial draws from a stream of its own, as trials finish in any order.
        plays = [self._play(trial, random.Random(new_source(self._rng))) for trial in trials]
        played = await asyncio.gather(*plays, return_exceptions=True)
        outcomes = [each for each in played if isinstance(each, Outcome)]
        failures = [each for each in played if isinstance(each, BaseException)]
        self._tally.outcomes += outcomes
        await self.findings.add(outcomes)
        if failures:
            raise failures[0]
        if not (self.findings.leaks or self._hidden_draws):
            await self._look_past_reveals(outcomes)
        rests = [rest for each in outcomes if (rest := each.trial.after(each.reached))]
        if rests and self._tally.has_twins and not self.findings.leaks:
            await self._play_wave(rests)

    def _first_twin(self, rng: random.Random) -> Seeds:
        # Which draws are hidden is known for one seed only.
        return self._seeds if self._hidden_draws else Seeds(new_source(rng), new_source(rng))

    def _other_twin(self, first: Seeds, rng: random.Random) -> Seeds:
        return twin_of(first, rng, rng.choice(self._hidden_draws) if self._hidden_draws else None)

    async def _play(self, trial: Trial, rng: random.Random) -> Outcome:
        first = trial.seeds or self._first_twin(rng)
        twins = [first, *(self._other_twin(first, rng) for _ in range(trial.twins - 1))]
        played = await self._stage.play_all(trial.script, twins + [first] * trial.control)
        traces = played[: trial.twins]
        if trial.control:
            self.findings.check_repeat(trial.script, [played[0], played[-1]])
        draws = traces[0].moments[-1].scene.draws
        # Another twin is no use where this script never came to a deal.
        is_dealt = draws.secret > 0 or self._tally.has_twins or not self._tally.outcomes
        for _ in range(REPLACEMENTS * is_dealt):
            verdicts = [compare(traces[0], other) for other in traces[1:]]
            if any(each.truths_differ or each.leak for each in verdicts):
                break
            if self._hidden_draws and draws.seed <= min(r.first for r in self._hidden_draws):
                break
            traces[-1] = await self._stage.play(trial.script, self._other_twin(first, rng))
        self.findings.check_whole(trial.script, traces)
        self._timing.add(trial.script, traces + played[trial.twins :])
        return Outcome(trial, [(compare(*pair), list(pair)) for pair in combinations(traces, 2)])

    async def _look_past_reveals(self, outcomes: list[Outcome]) -> None:
        """Twins with other secrets part at the first reveal, so that step needs nearer twins."""
        looks = []
        partings = [(each, _first_parting(each)) for each in outcomes]
        for outcome, step in sorted(partings, key=lambda each: -len(each[0].script.steps)):
            if step is not None:
                is_deep = self._deep_looks > 0 and outcome.trial.roams
                self._deep_looks -= is_deep
                rng = random.Random(new_source(self._rng))
                looks.append(self._look_past(outcome, step if is_deep else None, rng))
        await self.findings.add(await asyncio.gather(*looks))

    async def _look_past(self, outcome: Outcome, step: int | None, rng: random.Random) -> Outcome:
        base = outcome.pairs[0][1][0]
        near = NearTwins(self._stage, outcome.script, base, rng)
        twins = await (near.few() if step is None else near.many(step, 8 if self._quick else 16))
        self.findings.check_whole(outcome.script, twins)
        pairs = [(compare(base, twin), [base, twin]) for twin in twins]
        outcome.pairs.extend(pairs)
        return replace(outcome, pairs=pairs)

    def report(self, verdict: Verdict, reason: str) -> AuditReport:
        scenario, tally = self._stage.scenario, self._tally
        is_all_shown = verdict == "nothing-hidden"
        report = AuditReport(
            verdict=verdict,
            reason=reason,
            game=scenario.game.info.name,
            task=scenario.game.info.task,
            build_hash=scenario.game.info.build_hash,
            params=dict(scenario.params),
            track=scenario.manifest.name,
            fingerprint=scenario.fingerprint,
            seed=str(self._root),
            quick=self._quick,
            infra_error=self.infra_error,
            leaks=self.findings.leaks,
            coverage=tally.coverage(),
            share_compared=round(tally.share, 3),
            pixels_judged=self._declares_revealed and not is_all_shown,
            timing_tested=self._timing_tested,
            controls={
                "same_secret_same_bytes": self.findings.is_repeatable,
                "truths_differ": None if is_all_shown else tally.has_twins,
            },
            open_draws=self._chance.draws,
            passed_a_reveal=tally.passed_a_reveal,
            not_proven=[],
            plays=self._stage.plays,
            seconds=round(time.monotonic() - self._began, 2),
        )
        limits = not_proven(report, is_planted=bool(scenario.manifest.hack))
        return report.model_copy(update={"not_proven": limits})


def _first_parting(outcome: Outcome) -> int | None:
    """The step at which the first twin first parted from another."""
    base = outcome.pairs[0][1][0]
    steps = (verdict.parted_at for verdict, twins in outcome.pairs if twins[0] is base)
    return min((step for step in steps if step is not None), default=None)
