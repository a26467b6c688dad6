"""The `exec` tool: runs the agent's code in a second sandbox, whose calls cross the broker too."""

import json
from collections.abc import Awaitable, Callable
from typing import Protocol

from harness.base.errors import AgentError
from harness.broker.calls import Call
from harness.broker.services import Served
from harness.isolation.ports import Exit, Program
from harness.records.transcript import PRINTED, workbench_of
from harness.runner.link import Channel, Departed, Link
from harness.runner.seat import Seat

PROGRAM = Program(("python", "-m", "sandbox.workbench"), role="workbench")


class CodeRunner(Channel, Protocol):
    """The workbench's sandbox, or a script that stands in for it."""

    async def finish(self, grace_seconds: float) -> Exit: ...

    async def destroy(self) -> None: ...


class Workbench:
    """Serves `exec`. Its sandbox starts at the first call, and again after one that failed."""

    tools = frozenset({"exec"})

    def __init__(self, start: Callable[[], Awaitable[CodeRunner]]) -> None:
        self._start = start
        self._sandbox: CodeRunner | None = None

    async def serve(self, call: Call, seat: Seat) -> Served:
        self._sandbox = sandbox = self._sandbox or await self._start()
        party, budgets = workbench_of(seat.link.party), seat.broker.manifest.budgets
        try:
            return Served(output=await _converse(Link(party, sandbox, seat.journal, budgets), seat))
        except AgentError as error:
            cause = (await sandbox.finish(1)).cause if isinstance(error, Departed) else str(error)
            self._sandbox = None
            await sandbox.destroy()
            return Served(failed=cause)


async def _converse(link: Link, seat: Seat) -> str:
    limit = seat.broker.manifest.budgets.exec_seconds
    await link.send(seat.broker.order_exec(), limit)
    left = limit
    while True:
        began = link.clock.now()
        line = await link.receive(left)
        left -= link.clock.now() - began
        if line.startswith(PRINTED):
            return _printed_text(line)
        if seat.over:
            raise AgentError("The code made a call after the game had ended")
        await seat.answer(line, link, limit)


def _printed_text(line: bytes) -> str:
    literal = line.removeprefix(PRINTED)
    try:
        if literal.startswith(b'"'):
            return str(json.loads(literal))
    except ValueError:
        pass
    raise AgentError("The code broke the workbench's protocol")
