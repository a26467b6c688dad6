"""A player whose calls are given in advance, with no sandbox and no provider behind it."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from harness.broker.calls import Call
from harness.broker.services import Requester, Served
from harness.isolation.ports import Exit
from harness.records.exchanges import exchanges
from harness.records.reader import Run
from harness.records.transcript import AGENT, workbench_of
from harness.runner.driver import Participant
from harness.runner.seat import Service

OnWrite = Callable[[str, bytes], None]


@dataclass(frozen=True)
class Step:
    """One line of a player, or None for a silence that times out.

    `inner` holds the workbench's lines during an `exec`, and `served` the answer to `model`.
    """

    line: bytes | None
    inner: tuple[bytes, ...] = ()
    served: Served = field(default_factory=Served)


def call_line(tool: str, /, **args: object) -> bytes:
    return json.dumps({"tool": tool, "args": args}, separators=(",", ":")).encode()


class ScriptedPlayer:
    """Stands for a sandbox and its model, and hands `on_write` the very bytes written to it.

    It leaves when its steps run out, and hears nothing after that.
    """

    tools = frozenset({"model"})

    def __init__(self, steps: Iterable[Step], on_write: OnWrite, party: str = AGENT) -> None:
        self.played = 0
        self._steps = iter(steps)
        self._step: Step | None = Step(None)
        self._on_write = on_write
        self._party = party
        self._workbench = _ScriptedWorkbench(on_write, workbench_of(party))

    def participant(self, model: Service | None) -> Participant:
        return Participant(self, self._workbench.start, model)

    async def read_line(self, max_bytes: int) -> bytes | None:
        self._step = step = next(self._steps, None)
        if step is None:
            return None
        self.played += 1
        if step.line is None:
            raise TimeoutError
        self._workbench.lines = iter(step.inner)
        return step.line

    async def write(self, data: bytes) -> None:
        if self._step:
            self._on_write(self._party, data)

    async def serve(self, call: Call, seat: Requester) -> Served:
        return self._step.served if self._step else Served()


class _ScriptedWorkbench:
    def __init__(self, on_write: OnWrite, party: str) -> None:
        self.lines: Iterator[bytes] = iter(())
        self._on_write = on_write
        self._party = party

    async def start(self) -> "_ScriptedWorkbench":
        return self

    async def read_line(self, max_bytes: int) -> bytes | None:
        return next(self.lines, None)

    async def write(self, data: bytes) -> None:
        self._on_write(self._party, data)

    async def finish(self, grace_seconds: float) -> Exit:
        return Exit(None, "The script has no more lines for the workbench")

    async def destroy(self) -> None:
        pass


class Unrecorded:
    """A journal that keeps nothing but what a subclass makes of the truth."""

    def sent(self, party: str, data: bytes) -> None:
        pass

    def received(self, party: str, line: bytes) -> None:
        pass

    def append(self, log: str, entry: Mapping[str, object]) -> None:
        pass


def recorded_steps(run: Run, party: str = AGENT) -> Iterator[Step]:
    """Each line that was answered, through all games; also the one on which the game failed."""
    frames, inner = run.frames, list[bytes]()
    truths = (entry for entry in run.truths(party) if entry.party == party and entry.action_id)
    for exchange in exchanges(run.transcript()):
        call, reply = exchange.call, exchange.reply
        if call and exchange.party == workbench_of(party):
            inner.append(call.wire_bytes(frames))
        elif call and exchange.number and exchange.party == party and not reply:
            # A bug of the host's leaves its call without even the last word.
            if run.result.game_failed:
                yield Step(call.wire_bytes(frames), tuple(inner))
        elif call and reply and exchange.party == party:
            if reply.is_abort and not run.result.game_failed:
                return
            output, known = reply.message.get("output"), next(truths, None)
            served = (
                Served(output, known.refused, known.failed, known.tokens) if known else Served()
            )
            yield Step(call.wire_bytes(frames), tuple(inner), served)
            inner.clear()
