"""Chooses twins and has them play: the audit's own scripts, and the calls of real runs."""

import asyncio
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from harness.audit import evidence
from harness.audit.agent_scripts import AgentScript
from harness.audit.calls import Caller
from harness.audit.compare import compare, reveals
from harness.audit.grounds import LEAST_STEPS, Grounds
from harness.audit.leaks import LeakFinder
from harness.audit.open_chance import OpenChance, Survey
from harness.audit.scripts import MIX_LENGTH, Trial, explorations, plan_trials
from harness.audit.tally import AuditTally, Outcome
from harness.audit.timing import SCREENINGS, TimingTest
from harness.audit.trace import START, Stage, Trace
from harness.audit.twins import NearTwins, new_source, twin_of
from harness.seeds import Redraw, Seeds, derive

# How often a twin with the same truth is replaced.
REPLACEMENTS = 8
TOP_UPS = 3


class Inquiry:
    """Twins differ in the secret or, where that changes nothing, in hidden draws of open chance.

    `look` comes first, then `play_scripts` or `take_over`, and then `play_calls`.
    """

    _caller: Caller
    _scripted: list[list[Trial]]

    def __init__(self, stage: Stage, folder: Path, root: int, quick: bool) -> None:
        self.findings = LeakFinder(stage, folder)
        self._stage = stage
        self._folder = folder
        self._root = root
        self._quick = quick
        self._rng = random.Random(derive(root, "scripts"))
        self._seeds = Seeds(new_source(self._rng), new_source(self._rng))
        self._timing = TimingTest(stage, random.SystemRandom())
        self._chance = OpenChance(stage, random.Random(derive(root, "draws")), quick)
        self._hidden_draws: list[Redraw] = []
        self._tally = AuditTally()
        self._deep_looks = 1 if quick else 2
        self._declares_revealed = self._takes_secret = self._timing_tested = False

    async def look(self) -> Trace:
        """The start of one game, from which the scripts are made."""
        scenario = self._stage.scenario
        first_look = await self._stage.play(START, self._seeds, ask_solution=True)
        self._declares_revealed = first_look.moments[0].hidden.declares_revealed
        self._has_taken_secret([first_look])
        self._caller = Caller(scenario.tools(has_model=True), first_look, self._rng)
        budgets = scenario.manifest.budgets
        self._scripted = plan_trials(self._caller, budgets, self._rng, self._quick)
        return first_look

    async def play_scripts(self) -> None:
        await self._examine(self._scripted, unplayed=[])

    def take_over(self, grounds: Grounds) -> None:
        """Go on from what the scripts showed before."""
        self._takes_secret, self._timing_tested = grounds.takes_secret, grounds.timing_tested
        self._hidden_draws, self._tally = grounds.hidden_draws, AuditTally(earlier=grounds.compared)
        self.findings.is_repeatable = grounds.is_repeatable
        self._rng = random.Random(derive(self._root, "calls"))
        self._timing = TimingTest(self._stage, random.SystemRandom(), SCREENINGS // 2)
        self._chance = OpenChance(self._stage, self._rng, self._quick, grounds.searched)
        self._deep_looks = grounds.deep_looks_left

    async def play_calls(self, agent_scripts: Sequence[AgentScript]) -> None:
        if agent_scripts and not self.findings.leaks:
            # From the grounds alone, so that it goes the same way when they come from the cache.
            self.take_over(self.grounds())
            trials = [
                Trial(each.script, twins=4, control=True, seeds=each.seeds, roams=True)
                for each in agent_scripts
            ]
            # The longest scripts get the deep looks, and a run may be longer than any other.
            if any(len(each.script.steps) > MIX_LENGTH for each in agent_scripts):
                self._deep_looks = max(1, self._deep_looks)
            await self._examine([trials], unplayed=self._scripted)

    def grounds(self) -> Grounds:
        return Grounds(
            declares_revealed=self._declares_revealed,
            takes_secret=self._takes_secret,
            is_repeatable=self.findings.is_repeatable,
            timing_tested=self._timing_tested,
            deep_looks_left=self._deep_looks,
            hidden_draws=self._hidden_draws,
            compared=self._tally.compared(),
            searched=self._chance.searched,
        )

    def is_beyond_load(self) -> bool:
        """Whether no busy machine can have decided what has been found."""
        verdict, _ = self.grounds().verdict(self._stage.scenario.game.info)
        return self._timing.is_settled and (verdict != "inconclusive" or self._stage.is_steady)

    @property
    def _has_subject(self) -> bool:
        return bool(self._tally.has_twins or self._hidden_draws or self.findings.leaks)

    async def _examine(self, waves: list[list[Trial]], unplayed: list[list[Trial]]) -> None:
        """`unplayed` has the scripts that had no twins, in case these waves bring some."""
        had_twins, took_secret, surveys = self._has_subject, self._takes_secret, []
        if not (had_twins or took_secret):
            surveys = await self._survey(waves)
        if had_twins or took_secret:
            await self._play_waves(waves)
        elif self._has_taken_secret(each.base for each in surveys):
            await self._play_waves([*waves, *unplayed])
        if self._takes_secret and not (self._has_subject or unplayed):
            await self._explore(lambda trace: trace.moments[-1].scene.draws.secret > 0)
        if not self._has_subject:
            await self._chance.search(surveys or await self._survey(waves))
            if not self._chance.telling:
                return
            await self._play_hidden_draws([*waves, *unplayed])
        await self._top_up()
        compared = self._tally.compared()
        is_unreached = self._declares_revealed and compared.steps and not compared.has_revealed
        if is_unreached and not (had_twins or self.findings.leaks):
            await self._explore(lambda trace: reveals(trace.moments))
        if not self.findings.leaks:
            self._timing_tested = self._tally.compared().steps > 0
            if found := await self._timing.run():
                self.findings.leaks.append(evidence.timing_leak(self._folder, "leak-1", found))

    def _has_taken_secret(self, plays: Iterable[Trace]) -> bool:
        if not self._stage.scenario.game.info.ignores_secret:
            self._takes_secret |= any(play.moments[-1].scene.draws.takes_secret for play in plays)
        return self._takes_secret

    async def _survey(self, waves: list[list[Trial]]) -> list[Survey]:
        trials = [trial for wave in waves for trial in wave if trial.roams or not self._quick]
        # A game that is never moved draws nothing more, though its judge may have more to say.
        trials = [each for each in trials if each.moves or self._stage.has_judge]
        controls = [] if self.findings.is_repeatable else trials[:1]
        plays = [(trial.script, trial.seeds or self._seeds) for trial in [*trials, *controls]]
        bases = await self._stage.play_each(plays)
        if controls:
            self.findings.check_repeat(trials[0].script, [bases[0], bases.pop()])
        return [Survey(trial.script, base) for trial, base in zip(trials, bases, strict=True)]

    async def _play_hidden_draws(self, waves: list[list[Trial]]) -> None:
        probes = self._chance.telling
        self._hidden_draws = [probe.redraw for probe in probes]
        survey = probes[0].survey
        pairs = [[survey.base, probe.twin] for probe in probes]
        found = Outcome(Trial(survey.script), [(compare(*pair), pair) for pair in pairs])
        self._seeds, self._tally = survey.base.seeds, AuditTally([found])
        await self.findings.add([found])
        await self._play_waves(waves)

    async def _explore(self, is_reached: Callable[[Trace], bool]) -> None:
        """Longer scripts, each played once, until one gets somewhere. Twins then play that."""
        for script in explorations(self._caller, self._rng, self._quick):
            seeds = self._first_twin(self._rng)
            trace = await self._stage.play(script, seeds)
            if is_reached(trace):
                await self._play_wave([Trial(script, twins=3, seeds=seeds)])
                return

    async def _top_up(self) -> None:
        """More twins for the script that compared most, where games are too short for enough."""
        for _ in range(TOP_UPS):
            if self.findings.leaks or not 0 < self._tally.compared().steps < LEAST_STEPS:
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
        is_first = not (self._tally.outcomes or trial.seeds)
        is_dealt = draws.secret > 0 or self._tally.has_twins or is_first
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


def _first_parting(outcome: Outcome) -> int | None:
    """The step at which the first twin first parted from another."""
    base = outcome.pairs[0][1][0]
    steps = (verdict.parted_at for verdict, twins in outcome.pairs if twins[0] is base)
    return min((step for step in steps if step is not None), default=None)
