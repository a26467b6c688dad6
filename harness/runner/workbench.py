"""The `exec` tool: runs the agent's code in a second sandbox, whose calls cross the broker too."""

import json
import time
from collections.abc import Awaitable, Callable

from harness.base.errors import AgentError
from harness.broker.calls import Call
from harness.broker.services import Served
from harness.isolation.ports import Program, Sandbox
from harness.runner.link import Departed, Link
from harness.runner.seat import Seat

PROGRAM = Program(("python", "-m", "sandbox.workbench"), role="workbench")
# The workbench ends an exec with this and a JSON string. Any other line is a call.
PRINTED = b"printed "


class Workbench:
    tools = frozenset({"exec"})

    def __init__(self, start: Callable[[], Awaitable[Sandbox]], party: str = "workbench") -> None:
        self._start = start
        self._party = party
        self._sandbox: Sandbox | None = None

    async def serve(self, call: Call, session: Seat) -> Served:
        self._sandbox = sandbox = self._sandbox or await self._start()
        link = Link(self._party, sandbox, session.journal, session.manifest.budgets)
        try:
            return Served(output=await _converse(link, session))
        except AgentError as error:
            cause = (await sandbox.finish(1)).cause if isinstance(error, Departed) else str(error)
            await self.close()
            return Served(failed=cause)

    async def close(self) -> None:
        if self._sandbox:
            sandbox, self._sandbox = self._sandbox, None
            await sandbox.destroy()


async def _converse(link: Link, session: Seat) -> str:
    limit = session.manifest.budgets.exec_seconds
    await link.send(session.broker.order_exec(), limit)
    left = limit
    while True:
        began = time.monotonic()
        line = await link.receive(left)
        left -= time.monotonic() - began
        if line.startswith(PRINTED):
            return _printed_text(line)
        if session.over:
            raise AgentError("The code made a call after the game had ended")
        await session.answer(line, link, limit)


def _printed_text(line: bytes) -> str:
    literal = line.removeprefix(PRINTED)
    try:
        if literal.startswith(b'"'):
            return str(json.loads(literal))
    except ValueError:
        pass
    raise AgentError("The code broke the workbench's protocol")
