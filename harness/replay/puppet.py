"""Plays given lines through a real session, with no sandbox and no provider behind it."""

import json
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from harness.base.errors import FogboxError
from harness.broker.calls import Call
from harness.broker.services import Served, Service
from harness.core.ports import Ports
from harness.records.transcript import workbench_of
from harness.records.writer import Journal
from harness.runner.link import Link
from harness.runner.scenario import Scenario
from harness.runner.seat import Seat
from harness.seeds import Seeds

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

OnWrite = Callable[[str, bytes], None]


@dataclass(frozen=True)
class Step:
    """One line of an agent; None for a silence that times out.

    For `exec` and `model`, `served` is what came back, and `inner` the calls that the code made.
    """

    line: bytes | None
    inner: tuple[bytes, ...] = ()
    served: Served = field(default_factory=Served)


def call_line(tool: str, /, **args: object) -> bytes:
    return json.dumps({"tool": tool, "args": args}, separators=(",", ":")).encode()


@dataclass(frozen=True)
class _Tap:
    """Stands where a sandbox's stdin would, and hands over the very bytes written to it."""

    party: str
    on_write: OnWrite

    async def read_line(self, max_bytes: int) -> None:
        return None

    async def write(self, data: bytes) -> None:
        self.on_write(self.party, data)


class Puppet:
    """It is its own service for the tools whose answers are given with the script."""

    def __init__(
        self,
        scenario: Scenario,
        ports: Ports,
        journal: Journal,
        on_write: OnWrite,
        run_id: str,
        scripted: Collection[str],
        services: Sequence[Service] = (),
        party: str = "agent",
    ) -> None:
        self.tools = frozenset(scripted)
        self._scenario = scenario
        self._step = Step(None)
        budgets = scenario.manifest.budgets
        bench = workbench_of(party)
        self._workbench = Link(bench, _Tap(bench, on_write), journal, budgets)
        tap = _Tap(party, on_write)
        self.session = scenario.session(ports, tap, journal, run_id, [self, *services], party)

    async def begin(self, seeds: Seeds) -> None:
        await self.session.deal(seeds, self._scenario.params)
        await self.session.settle()

    async def play(self, step: Step) -> None:
        self._step = step
        if step.line is None:
            await self.session.abort()
        else:
            await self.session.answer(step.line, self.session.link)
        await self.session.settle()

    async def serve(self, call: Call, session: Seat) -> Served:
        if call.tool == "exec":
            await self._workbench.send(session.broker.order_exec())
            for line in self._step.inner:
                if not session.over:
                    await session.answer(line, self._workbench)
        return self._step.served

    async def close(self) -> None:
        pass


@asynccontextmanager
async def opened(scenario: Scenario, chromium: "Chromium") -> AsyncIterator[Ports]:
    ports = await scenario.open(chromium)
    try:
        yield ports
    finally:
        with suppress(FogboxError):
            await ports.control.close()
