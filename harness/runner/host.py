"""Holds the browser and the isolation backend, and gives each run new sandboxes and a new page."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Self

import structlog

from harness.base.errors import AgentError, FogboxError, InputError
from harness.broker.services import Service
from harness.browser.chromium import Chromium
from harness.core.ports import Ports
from harness.isolation.backends import choose_backend
from harness.isolation.ports import Backend, Program, Sandbox
from harness.records.model import AgentHeader, Header
from harness.records.reader import Run
from harness.records.transcript import OPPONENT, workbench_of
from harness.records.writer import RunWriter
from harness.runner import workbench
from harness.runner.episode import Episode
from harness.runner.link import Departed
from harness.runner.plan import Plan
from harness.runner.scenario import Scenario
from harness.runner.seat import Progress
from harness.seeds import random_root

EXIT_GRACE_SECONDS = 2.0
# An agent this many lines ahead of its replies is not playing.
FLOOD_LINES = 500

log = structlog.get_logger()


class Host:
    """Use as `async with Host() as host`. Any number of runs may share one, also at once."""

    def __init__(self, backend: str | None = None) -> None:
        self.chromium = Chromium()
        self._backend_name = backend
        self._backend: Backend | None = None
        self._choosing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        async with AsyncExitStack() as closing:
            closing.push_async_callback(self.chromium.close)
            if self._backend:
                closing.push_async_callback(self._backend.close)

    async def backend(self) -> Backend:
        async with self._choosing:
            self._backend = self._backend or await choose_backend(self._backend_name)
            return self._backend

    async def run(
        self,
        plan: Plan,
        out: Path,
        seed: int | None = None,
        *,
        name: str | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Run:
        """Play one run into a new folder inside `out`."""
        header = plan.scenario.header(plan.agent, random_root() if seed is None else seed)
        record = create_record(out, header, plan.scenario, name)
        episode = Episode(plan.scenario, record)
        async with AsyncExitStack() as cleanup:
            cleanup.callback(record.close)
            try:
                await self._play(plan, episode, cleanup, on_progress)
            except (FogboxError, OSError) as error:
                return episode.finish(error)
            return episode.finish()

    async def _play(
        self,
        plan: Plan,
        episode: Episode,
        cleanup: AsyncExitStack,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        scenario = plan.scenario
        start = partial(self.start_sandbox, episode, cleanup)

        async def open_game() -> Ports:
            ports = await scenario.open(self.chromium)
            cleanup.push_async_callback(_quietly, ports.control.close)
            return ports

        def services_of(party: str, player: AgentHeader) -> list[Service]:
            services: list[Service] = []
            if "exec" in scenario.manifest.tools:
                bench = workbench_of(party)
                start_bench = partial(start, bench, workbench.PROGRAM)
                services.append(workbench.Workbench(start_bench, bench))
            if player.model:
                from harness.models.relay import Relay

                services.append(Relay.for_agent(player, episode.record.frames))
            for service in services:
                cleanup.push_async_callback(_quietly, service.close)
            return services

        services = services_of("agent", plan.agent)
        other_services = services_of(OPPONENT, scenario.opponent) if scenario.opponent else []
        try:
            async with asyncio.TaskGroup() as group:
                opening = group.create_task(open_game())
                starting = group.create_task(start("agent", plan.program))
                program = plan.opponent_program
                seating = group.create_task(start(OPPONENT, program)) if program else None
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        ports, sandbox = opening.result(), starting.result()
        try:
            if seating:
                both = (sandbox, seating.result())
                await episode.play_against(ports, both, (services, other_services), on_progress)
            else:
                await episode.play(ports, sandbox, services, on_progress)
        except Departed as error:
            raise await _explained(error, sandbox) from None
        if seating and isinstance(episode.opponent_fault, Departed):
            episode.opponent_fault = await _explained(episode.opponent_fault, seating.result())
        elif seating:
            await _quietly(partial(seating.result().finish, EXIT_GRACE_SECONDS))
        await _see_off(sandbox, episode)

    async def start_sandbox(
        self, episode: Episode, cleanup: AsyncExitStack, party: str, program: Program
    ) -> Sandbox:
        backend = await self.backend()
        sandbox = await backend.start(program, episode.scenario.manifest.sandbox)
        cleanup.push_async_callback(_quietly, sandbox.destroy)
        sandbox.log_to(episode.record.stream(f"{party}.log"))
        episode.note_sandbox(party, sandbox.facts)
        return sandbox


def create_record(
    out: Path, header: Header, scenario: Scenario, name: str | None = None
) -> RunWriter:
    stamp = re.sub(r"\D", "", header.started_at)
    game = re.sub(r"[^\w-]+", "-", header.game.name)[:40]
    folder = out.absolute() / (name or f"{stamp[:8]}-{stamp[8:14]}-{game}-{header.run_id[:8]}")
    try:
        return RunWriter(folder, header, scenario.manifest)
    except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot write a run into {out}: {error.strerror}") from None


async def _explained(departure: Departed, sandbox: Sandbox) -> AgentError:
    try:
        ending = await sandbox.finish(EXIT_GRACE_SECONDS)
    except AgentError as error:
        return error
    return AgentError(f"{departure}. {ending.cause}")


async def _see_off(sandbox: Sandbox, episode: Episode) -> None:
    """Let the agent finish its log. A budget that a flood of lines used up is its error."""
    last = episode.results[-1]
    if last.ended_by in ("game", "stop") or last.success:
        with suppress(FogboxError):
            await sandbox.finish(EXIT_GRACE_SECONDS)
        return
    leaving = asyncio.create_task(_quietly(partial(sandbox.finish, EXIT_GRACE_SECONDS)))
    try:
        async with asyncio.timeout(EXIT_GRACE_SECONDS):
            for _ in range(FLOOD_LINES):
                if await sandbox.read_line(episode.scenario.manifest.budgets.line_bytes) is None:
                    await leaving
                    return
    except TimeoutError:
        return
    finally:
        leaving.cancel()
    raise AgentError("The agent flooded stdout without waiting for replies")


async def _quietly(step: Callable[[], Awaitable[object]]) -> None:
    """A failure while tidying up must not replace a result."""
    try:
        await step()
    except (FogboxError, OSError) as error:
        log.warning("could not tidy up", cause=str(error))
