"""Hands a suite's jobs to a pool, and decides what is tried again."""

import asyncio
import math
import shutil
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.audit.report import AUDIT_VERSION, AuditReport
from harness.base.errors import InfraError, InputError
from harness.base.money import dollars
from harness.records.reader import Run, open_run, read_stored
from harness.runner.earlier import Earlier, left_by, paid_dollars, paid_tokens
from harness.runner.ruling import awaits_ruling
from harness.suite import folder as stored
from harness.suite.expand import Suite
from harness.suite.store import CellState
from harness.suite.work import LOOK_SECONDS, Job, JobOutcome, Pool, outcome_of

if TYPE_CHECKING:
    from harness.audit.agent_scripts import AgentScript

ATTEMPTS = 3
# The runs whose calls each audit plays.
AUDITED_RUNS = 3
# After this many seeds in a row without a result, the rest of their cell waits for a later command.
FAILURES_IN_A_ROW = 3
PAUSE_SECONDS = 0.5
_LEAST_FREE_BYTES = 2**20


@dataclass
class Summary:
    """How far a suite has got, over all commands; `played` and `retries` are this command's.

    `completed` counts the runs that have a result, an agent's error included, and the
    `undecided` ones, which a game's own fault ended for good. `cost` is in US dollars, and None if
    any price is unknown; `known_cost` is the rest. `capped`: `max_cost` left runs unplayed.
    A dry run gives `most_cost`, for the runs that are left. `workers` is how many runs and audits
    are under way, and `most_workers` the most that this command has had at once.
    """

    out: str
    runs: int
    completed: int
    agent_errors: int
    tokens: int
    audits: int
    audited: int
    cost: float | None = 0.0
    known_cost: float = 0.0
    most_cost: float | None = None
    capped: bool = False
    audits_reused: int = 0
    undecided: int = 0
    played: int = 0
    retries: int = 0
    workers: int = 0
    most_workers: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)
    cells: list[dict[str, Any]] = field(default_factory=list)

    def pay(self, amount: float | None) -> None:
        self.known_cost = round(self.known_cost + (amount or 0.0), 12)
        self.cost = None if None in (self.cost, amount) else self.known_cost

    def usage(self) -> str:
        """The tokens and, where a model played, the money."""
        tokens, known = f"{self.tokens:,} tokens", dollars(self.known_cost)
        if self.cost is None:
            return f"{tokens}, cost unknown" + f" (at least {known})" * bool(self.known_cost)
        return f"{tokens}, {known}" if self.tokens or self.cost else tokens


def _earlier(state: CellState, index: int) -> Earlier | None:
    return left_by(map(open_run, state.failed[index])) if index in state.failed else None


class Schedule:
    def __init__(self, suite: Suite, states: list[CellState], out: Path, audit: bool) -> None:
        self._suite = suite
        self._states = states
        self._out = out
        self._streaks: Counter[int] = Counter()
        self._in_play: Counter[str] = Counter()
        self._run_ended = asyncio.Condition()
        self._audited_by: dict[str, list[int]] = {}
        for number, cell in enumerate(suite.cells):
            self._audited_by.setdefault(cell.audit, []).append(number)
        wanted = {key: numbers[-1] for key, numbers in self._audited_by.items() if audit}
        self._audits = {key: n for key, n in wanted.items() if not self._is_audited(key)}
        self.summary = Summary(
            out=str(out),
            runs=len(states) * suite.runs_per_cell,
            completed=sum(sum(state.done) for state in states),
            agent_errors=sum(state.agent_errors for state in states),
            undecided=sum(state.undecided for state in states),
            tokens=sum(state.tokens for state in states),
            audits=len(wanted),
            audited=len(wanted) - len(self._audits),
            damaged=[cause for state in states for cause in state.damaged],
        )
        for amount in (amount for state in states for amount in state.paid):
            self.summary.pay(amount)
        self.summary.capped = self._is_spent and self.summary.completed < self.summary.runs

    @property
    def _is_spent(self) -> bool:
        cap = self._suite.max_cost
        return cap is not None and self.summary.known_cost >= cap

    @property
    def jobs_left(self) -> int:
        return self.summary.runs - self.summary.completed + len(self._audits)

    @property
    def waiters(self) -> int:
        """The runs that may crowd: none while one in real time is left, which cannot wait."""
        cells = zip(self._suite.cells, self._states, strict=True)
        left = [(cell, count) for cell, state in cells if (count := state.done.count(0))]
        if any(cell.header.time_mode == "realtime" for cell, _ in left):
            return 0
        return sum(count for cell, count in left if cell.players_with_models)

    async def run(self, pool: Pool, on_progress: Callable[[Summary], None]) -> None:
        steps, summary, ended = self._steps(pool), self.summary, asyncio.Event()

        async def work(step: Callable[[], Awaitable[None]]) -> None:
            try:
                await step()
            finally:
                summary.workers -= 1
                ended.set()

        try:
            async with asyncio.TaskGroup() as group:
                while True:
                    room = pool.wanted(summary.workers, self._paid_for()) - summary.workers
                    starting = list(islice(steps, max(0, room)))
                    summary.workers += len(starting)
                    summary.most_workers = max(summary.most_workers, summary.workers)
                    for step in starting:
                        group.create_task(work(step))
                    if starting or ended.is_set():
                        on_progress(summary)
                    if not summary.workers:
                        return
                    ended.clear()
                    with suppress(TimeoutError):
                        async with asyncio.timeout(LOOK_SECONDS):
                            await ended.wait()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _paid_for(self) -> float:
        """How many runs could use up their tokens before `max_cost` is spent."""
        if (cap := self._suite.max_cost) is None or not self._dearest_run:
            return math.inf
        return (cap - self.summary.known_cost) // self._dearest_run

    @cached_property
    def _dearest_run(self) -> float:
        return max(cell.most_cost or 0.0 for cell in self._suite.cells)

    def _steps(self, pool: Pool) -> Iterator[Callable[[], Awaitable[None]]]:
        # Seed by seed, so that a suite that is cut short has treated all agents alike.
        for index in range(self._suite.runs_per_cell):
            for number, state in enumerate(self._states):
                if state.done[index] or self._streaks[number] >= FAILURES_IN_A_ROW:
                    continue
                if self._is_spent and index not in state.failed:
                    self.summary.capped = True
                else:
                    yield partial(self._get_result_for_audit, pool, number, index)
        for key, number in self._audits.items():
            yield partial(self._audit, pool, key, number)

    async def _get_result_for_audit(self, pool: Pool, number: int, index: int) -> None:
        key = self._suite.cells[number].audit
        self._in_play[key] += 1
        await self._get_result(pool, number, index)
        async with self._run_ended:
            self._in_play[key] -= 1
            self._run_ended.notify_all()

    async def _get_result(self, pool: Pool, number: int, index: int) -> None:
        """Tries one seed until a run counts. No attempt begins while the last is unsettled."""
        state, summary = self._states[number], self.summary
        for attempt in range(ATTEMPTS):
            await asyncio.sleep(attempt**2 * PAUSE_SECONDS)
            if settled := await self._settle(pool, number, index):
                outcome = settled
            elif self._is_spent:
                summary.capped = True
                return
            else:
                outcome = await self._play(pool, number, index)
                summary.tokens += outcome.tokens
                summary.pay(outcome.paid)
                summary.retries += attempt > 0
            if outcome.counts:
                state.failed.pop(index, None)
                state.done[index] = True
                del state.last_attempt[index]
                self._streaks[number] = 0
                summary.completed += 1
                summary.played += 1
                summary.agent_errors += outcome.status == "agent_error"
                summary.undecided += outcome.status == "infra_error"
                return
            self._check_disk()
            if outcome.hopeless:
                break
        self._streaks[number] += FAILURES_IN_A_ROW if outcome.hopeless else 1
        header = self._suite.cells[number].header
        name = f"{header.agent.name} on {header.game.label} ({header.track})"
        summary.failures[name] = outcome.cause or "no cause is known"

    async def _settle(self, pool: Pool, number: int, index: int) -> JobOutcome | None:
        """Rules on a last attempt that awaits it. None where the way is clear for a new one."""
        for folder in self._states[number].failed.get(index, [])[-1:]:
            if awaits_ruling(open_run(folder)):
                outcome = await pool.perform(Job("judge", number, folder))
                run = open_run(folder)
                if run.result.counts:
                    return outcome_of(run.result)
                if awaits_ruling(run):
                    return outcome
        return None

    async def _play(self, pool: Pool, number: int, index: int) -> JobOutcome:
        state = self._states[number]
        state.last_attempt[index] = state.last_attempt.get(index, 0) + 1
        folder, seed = state.attempt_folder(index), state.slots.at(index).seed
        outcome = await pool.perform(Job("play", number, folder, seed, _earlier(state, index)))
        if not outcome.counts:
            # A worker may die after it wrote a result, which then stands.
            with suppress(InputError):
                recorded = outcome_of((run := open_run(folder)).result)
                state.failed.setdefault(index, []).append(folder)
                spent = replace(outcome, tokens=paid_tokens(run), paid=paid_dollars(run))
                return recorded if recorded.counts else spent
        return outcome

    async def _audit(self, pool: Pool, key: str, number: int) -> None:
        folder = self._out / "audits" / key
        async with self._run_ended:
            await self._run_ended.wait_for(lambda: not self._in_play[key])
        scripts = tuple(await asyncio.to_thread(self._scripts, key))
        self._set_aside_outdated(key)
        for _ in range(ATTEMPTS - 1):
            shutil.rmtree(folder, ignore_errors=True)
            outcome = await pool.perform(Job("audit", number, folder, scripts=scripts))
            if outcome.status == "completed":
                self.summary.audited += 1
                self.summary.audits_reused += outcome.reused
                return
            self._check_disk()
        header = self._suite.cells[number].header
        name = f"the audit of {header.game.name} ({header.track})"
        self.summary.failures[name] = outcome.cause or "no cause is known"

    def _scripts(self, key: str) -> list["AgentScript"]:
        from harness.audit.agent_scripts import scripts_of

        def runs() -> Iterator[Run]:
            for number in self._audited_by[key]:
                for file in sorted(self._states[number].folder.glob("*/run.json")):
                    # A damaged run is in the summary already.
                    with suppress(InputError):
                        yield open_run(file)

        return scripts_of(runs(), AUDITED_RUNS)

    def _report(self, key: str) -> AuditReport | None:
        with suppress(InputError):
            return read_stored(self._out / "audits" / key / stored.AUDIT_FILE, AuditReport)
        return None

    def _is_audited(self, key: str) -> bool:
        report = self._report(key)
        return bool(report and not report.infra_error and report.audit_version >= AUDIT_VERSION)

    def _set_aside_outdated(self, key: str) -> None:
        """An earlier audit's verdict no longer counts, but its evidence is the user's."""
        if (report := self._report(key)) and report.audit_version < AUDIT_VERSION:
            kept = self._out / "audits" / f"version-{report.audit_version}" / key
            shutil.copytree(self._out / "audits" / key, kept, dirs_exist_ok=True)

    def _check_disk(self) -> None:
        if shutil.disk_usage(runs := self._out / "runs").free < _LEAST_FREE_BYTES:
            raise InfraError(f"The disk of {runs} is full. Make room, and run the same command")
