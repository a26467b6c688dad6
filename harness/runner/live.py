"""A run while it is played: starts its game and sandboxes, and writes how it ended."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING

from harness.base.errors import AgentError, FogboxError, InputError
from harness.base.money import total
from harness.core.ports import GameFacts
from harness.isolation.ports import Backend, Program, Sandbox
from harness.records.model import AgentHeader, Environment, SandboxRecord, judge
from harness.records.reader import Run
from harness.records.tally import standing_games
from harness.records.transcript import AGENT, OPPONENT, workbench_of
from harness.records.writer import RunWriter
from harness.runner import workbench
from harness.runner.driver import Driver, Participant, deals_of
from harness.runner.earlier import Earlier
from harness.runner.link import Channel, Departed
from harness.runner.plan import Plan
from harness.runner.ruling import rule
from harness.runner.scenario import quietly
from harness.runner.seat import Progress

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium
    from harness.models.relay import Relay

EXIT_GRACE_SECONDS = 2.0
# For a program that keeps files, which frameworks write last.
KEEP_GRACE_SECONDS = 15.0
# An agent this many lines ahead of its replies is not playing.
FLOOD_LINES = 500

# Gives the channel of a person or a program that plays in a sandbox's place, once it is ready.
StandIn = Callable[[], Awaitable[Channel]]


class LiveRun:
    def __init__(
        self,
        plan: Plan,
        record: RunWriter,
        backend: Callable[[], Awaitable[Backend]],
        earlier: Earlier,
    ) -> None:
        self._plan = plan
        self._record = record
        self._backend = backend
        self._earlier = earlier
        self._cleanup = AsyncExitStack()
        self._began = time.monotonic()
        self._sandboxes: dict[str, Sandbox] = {}
        self._relays: dict[str, Relay] = {}
        self._driver: Driver | None = None

    async def play(
        self,
        chromium: "Chromium",
        stand_in: StandIn | None,
        on_progress: Callable[[Progress], None] | None,
    ) -> Run:
        failure: BaseException | None = None
        async with self._cleanup:
            self._cleanup.callback(self._record.close)
            try:
                await self._play(chromium, stand_in, on_progress)
            except (Exception, asyncio.CancelledError) as error:
                failure = error
            self._save_games()
            run, scenario = Run(self._record.folder, self._record.file), self._plan.scenario
            run = await rule(run, failure, scenario, chromium, self._cleanup.aclose)
        if isinstance(failure, InputError) and not standing_games(run.result):
            self._record.discard_if_empty()
            raise failure
        if failure and not isinstance(failure, FogboxError | OSError):
            raise failure
        return run

    async def _play(
        self,
        chromium: "Chromium",
        stand_in: StandIn | None,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        plan, scenario, header = self._plan, self._plan.scenario, self._record.file.header
        # First, so that the providers' libraries load while the rest starts.
        players = {AGENT: plan.agent, OPPONENT: scenario.opponent}
        for party, each in players.items():
            if each and each.model:
                self._relays[party] = self._relay(party, each)
        for relay in self._relays.values():
            await relay.await_provider(scenario.manifest)
        open_log = partial(self._record.stream, "server.log")
        try:
            async with asyncio.TaskGroup() as group:
                opening = group.create_task(
                    self._cleanup.enter_async_context(scenario.opened(chromium, open_log))
                )
                for party, program in plan.programs.items():
                    group.create_task(self._start(party, program))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        channels = dict[str, Channel](self._sandboxes)
        if stand_in:
            channels[AGENT] = await stand_in()
        self._began = time.monotonic()

        def player(party: str) -> Participant:
            start_workbench = partial(self._start_workbench, party)
            relay, who = self._relays.get(party), players[party]
            is_stock = who and who.scaffold == "stock model agent"
            check = relay.check_form if relay and is_stock else None
            return Participant(channels[party], start_workbench, relay, check)

        driver = Driver(scenario, opening.result(), self._record, header.run_id, player(AGENT))
        self._driver, driver.seat.on_progress = driver, on_progress
        driver.on_game_end, driver.seat.outlives_faults = self._save_games, True
        self._save_games()
        deals = deals_of(int(header.seed), scenario.games)
        try:
            if scenario.opponent:
                await driver.play_against(player(OPPONENT), deals, int(header.seed))
            else:
                await driver.play(deals)
        except Departed as error:
            raise await self._explained(error, AGENT) from None
        if isinstance(driver.opponent_fault, Departed):
            driver.opponent_fault = await self._explained(driver.opponent_fault, OPPONENT)
        elif scenario.opponent:
            await quietly(partial(self._sandboxes[OPPONENT].finish, self._grace(OPPONENT)))
        if not stand_in:
            await self._see_off(self._sandboxes[AGENT], driver)

    def _relay(self, party: str, player: AgentHeader) -> "Relay":
        from harness.models.relay import Relay

        relay = Relay.for_agent(
            player, self._record.frames, self._earlier.model_logs.get(party, ())
        )
        self._cleanup.push_async_callback(quietly, relay.close)
        return relay

    async def _start(self, party: str, program: Program) -> Sandbox:
        backend = await self._backend()
        sandbox = await backend.start(program, self._plan.scenario.manifest.sandbox)
        self._cleanup.push_async_callback(quietly, sandbox.destroy)
        sandbox.log_to(self._record.stream(f"{party}.log"))
        sandbox.keep_to(self._record.folder / f"{party}-files")
        self._sandboxes[party] = sandbox
        return sandbox

    async def _start_workbench(self, player: str) -> Sandbox:
        """A run's `seconds` leave this out, as it may build an image."""
        began = time.monotonic()
        try:
            return await self._start(workbench_of(player), workbench.PROGRAM)
        finally:
            self._began += time.monotonic() - began

    async def _explained(self, departure: Departed, party: str) -> AgentError:
        if party not in self._sandboxes:
            return departure
        try:
            ending = await self._sandboxes[party].finish(EXIT_GRACE_SECONDS)
        except AgentError as error:
            return error
        return AgentError(f"{departure}. {ending.cause}")

    def _grace(self, party: str) -> float:
        return KEEP_GRACE_SECONDS if self._plan.programs[party].keeps else EXIT_GRACE_SECONDS

    async def _see_off(self, sandbox: Sandbox, driver: Driver) -> None:
        """Let the agent finish its log. A budget that a flood of lines used up is its error."""
        last, grace = driver.seat.results[-1], self._grace(AGENT)
        if last.ended_by in ("game", "stop") or last.success:
            with suppress(FogboxError):
                await sandbox.finish(grace)
            return
        leaving = asyncio.create_task(quietly(partial(sandbox.finish, grace)))
        try:
            async with asyncio.timeout(grace):
                for _ in range(FLOOD_LINES):
                    if (
                        await sandbox.read_line(driver.seat.broker.manifest.budgets.line_bytes)
                        is None
                    ):
                        await leaving
                        return
        except TimeoutError:
            return
        finally:
            leaving.cancel()
        raise AgentError("The agent flooded stdout without waiting for replies")

    def _save_games(self) -> None:
        """Put the games so far on record, where they outlast even a process that is killed."""
        driver = self._driver
        forfeit = driver and driver.opponent_fault
        circumstances = {
            "success": None,
            "score": None,
            "seconds": round(time.monotonic() - self._began, 3),
            "opponent_fault": str(forfeit) if forfeit else None,
            "reused_tokens": relay.reused_tokens if (relay := self._relays.get(AGENT)) else 0,
            "cost": relay.meter.cost if relay else 0.0,
            "paid": total(each.meter.paid for each in self._relays.values()),
            "kept": self._earlier.games,
        }
        games = list(driver.seat.results) if driver else []
        result = judge("unfinished", games, self._plan.scenario.games)
        self._record.save(self._environment(), result.model_copy(update=circumstances))

    def _environment(self) -> Environment:
        facts = self._driver.seat.ports.control.facts() if self._driver else GameFacts()
        sandboxes = {
            party: SandboxRecord(**vars(sandbox.facts))
            for party, sandbox in self._sandboxes.items()
        }
        # Each game has a start time of its own, which is kept with its result.
        shared = {name: value for name, value in vars(facts).items() if name != "start_time"}
        return Environment(sandboxes=sandboxes, **shared)
