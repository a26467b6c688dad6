"""The jobs of a suite, and the one place where they are done, in any process on any machine."""

import asyncio
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from harness.audit.slots import Slots
from harness.base.errors import FogboxError, GameEdited, InputError
from harness.browser.byproducts import is_byproduct
from harness.games.catalog import find_game
from harness.games.protocol import Game
from harness.models.traffic import TRAFFIC, Demand, Traffic
from harness.records.model import Result, RunStatus
from harness.records.reader import open_run
from harness.runner.earlier import Earlier
from harness.runner.host import Host
from harness.runner.ruling import rule
from harness.suite.expand import Suite

if TYPE_CHECKING:
    from harness.audit.agent_scripts import AgentScript

# With more games than this to audit, each gets the quick audit.
MOST_FULL_AUDITS = 12
# How often the number of workers is thought over.
LOOK_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    """Work on one cell: `play` a run into `folder`, `judge` one left unsettled, or `audit`."""

    kind: Literal["play", "judge", "audit"]
    cell: int
    folder: Path
    seed: int = 0
    earlier: Earlier | None = None
    scripts: tuple["AgentScript", ...] = ()


@dataclass(frozen=True)
class JobOutcome:
    """How a job ended. `counts`: the run has had its last word. `hopeless`: no retry helps."""

    status: RunStatus
    cause: str | None = None
    tokens: int = 0
    counts: bool = False
    hopeless: bool = False
    paid: float | None = 0.0
    reused: bool = False


def outcome_of(result: Result) -> JobOutcome:
    hopeless = bool(result.ruling and result.ruling.fault in ("settings", "edit"))
    paid = result.tokens - result.reused_tokens
    return JobOutcome(result.status, result.cause, paid, result.counts, hopeless, result.paid)


class Pool(Protocol):
    """Workers that do jobs. What a job wrote ends up in `job.folder` on this machine."""

    async def start(self) -> None:
        """Starts the workers, and raises if no job could be done."""

    def wanted(self, running: int, paid_for: float) -> int:
        """How many jobs it would have at once now. `max_cost` is sure to cover `paid_for` runs."""

    async def perform(self, job: Job) -> JobOutcome: ...

    async def close(self) -> None: ...


class Worker:
    """Does jobs in this process. `may_change` is false for copies of games.

    One that `adapts` watches its runs' requests, and sends a model no more at once than it takes.
    """

    def __init__(
        self, suite: Suite, backend: str | None, *, adapts: bool = False, may_change: bool = True
    ) -> None:
        self._traffic = Traffic() if adapts else None
        self._cells = suite.cells
        self._host = Host(backend)
        self._quick = len({each.audit for each in suite.cells}) > MOST_FULL_AUDITS
        # While one audit waits for a single play, another uses the slots that it leaves.
        self._slots = Slots()
        self._auditing = asyncio.Semaphore(max(2, self._slots.size // 2))
        own = [game for game in suite.games if may_change and Path(game.info.source).is_absolute()]
        self._watches = {game.info.source: _EditWatch(game) for game in own}

    async def start(self) -> None:
        await self._host.backend()

    async def close(self) -> None:
        await self._host.__aexit__()

    def demand(self) -> Demand:
        return self._traffic.demand() if self._traffic else Demand()

    async def perform(self, job: Job) -> JobOutcome:
        TRAFFIC.set(self._traffic)
        try:
            await self._check_game(job)
            do = {"play": self._play, "judge": self._judge, "audit": self._audit}[job.kind]
            return await do(job)
        except (FogboxError, OSError) as error:
            return JobOutcome("infra_error", str(error), hopeless=isinstance(error, InputError))

    async def _play(self, job: Job) -> JobOutcome:
        plan = self._cells[job.cell].plan
        out, name = job.folder.parent, job.folder.name
        run = await self._host.run(plan, out, job.seed, name=name, earlier=job.earlier)
        try:
            await self._check_game(job)
        except GameEdited as error:
            run = await rule(run, error, plan.scenario, self._host.chromium)
        return outcome_of(run.result)

    async def _judge(self, job: Job) -> JobOutcome:
        scenario = self._cells[job.cell].plan.scenario
        run = await rule(open_run(job.folder), None, scenario, self._host.chromium)
        return outcome_of(run.result)

    async def _audit(self, job: Job) -> JobOutcome:
        from harness.audit.audit import audit_scenario
        from harness.audit.cache import AuditCache

        scenario = self._cells[job.cell].audited
        async with self._auditing:
            report = await audit_scenario(
                scenario,
                self._host.chromium,
                job.folder,
                quick=self._quick,
                agent_scripts=job.scripts,
                cache=AuditCache(),
                slots=self._slots,
            )
        try:
            await self._check_game(job)
        except InputError:
            shutil.rmtree(job.folder)
            raise
        if report.infra_error:
            return JobOutcome("infra_error", report.reason)
        return JobOutcome("completed", reused=report.reused_from is not None)

    async def _check_game(self, job: Job) -> None:
        game = self._cells[job.cell].header.game
        watch = self._watches.get(game.source)
        if watch is not None and await asyncio.to_thread(watch.was_edited):
            raise GameEdited(f"{game.name} was edited while the suite ran; run the suite again")


class _EditWatch:
    """Notices edits to a game's files, which would be served under the old build's hash."""

    def __init__(self, game: Game) -> None:
        self._info = game.info
        self._files = [path for path in game_files(game) if path.is_file()]
        self._stamps: list[tuple[int, int]] | None = None

    def was_edited(self) -> bool:
        try:
            stamps = [(found.st_ctime_ns, found.st_size) for found in map(Path.stat, self._files)]
            if stamps != self._stamps:
                if find_game(Path(self._info.source)).info.build_hash != self._info.build_hash:
                    return True
                self._stamps = stamps
        except (InputError, FileNotFoundError):
            return True
        return False


def game_files(game: Game) -> list[Path]:
    """What is in a game's own folder, but for dotfiles, Fogbox's own and links that lead out."""
    root, found = Path(game.info.source), list[Path]()

    def belongs(path: Path) -> bool:
        return (
            path.name[0] != "." and path.resolve().is_relative_to(root) and not is_byproduct(path)
        )

    for folder, below, names in os.walk(root):
        below[:] = [name for name in below if belongs(Path(folder, name))]
        found += [Path(folder, name) for name in below]
        found += filter(belongs, (Path(folder, name) for name in names))
    return sorted(found)
