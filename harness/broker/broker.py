"""The protocol, free of I/O: lines go in, sealed messages come out.

Receipts are made here from the calls alone, so a game has no way to write into one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from harness.broker.budget import BudgetName, Spent
from harness.broker.calls import Call, Refusal, action_id, parse_call
from harness.broker.message import Message, NotProjected
from harness.broker.projection import MAX_EVENTS, Projection
from harness.broker.seal import SEALED, seal
from harness.core.scene import Scene, Status
from harness.manifest.model import Manifest, Tool
from harness.manifest.vocabulary import RECOVERIES, TOOLS, ErrorCode

PROTOCOL = 1
Ending = Literal["game", "stop", "seconds", "abort"] | BudgetName


class ProtocolMisuse(RuntimeError):
    """The host, not the agent, called the broker out of turn."""


@dataclass(frozen=True)
class Reply:
    """A sealed message and, for the host's record, what was withheld from it."""

    message: Message
    withheld: tuple[str, ...] = ()


class Broker:
    """One player's side of a run: it admits calls, counts budgets and builds each reply."""

    def __init__(self, manifest: Manifest, tools: Mapping[str, Tool], run_id: str) -> None:
        self.manifest = manifest
        self.tools = tools
        self._workbench_tools = {n: tool for n, tool in tools.items() if n not in ("exec", "model")}
        self._run_id = run_id
        self._lines = 0
        self._unanswered: list[int] = []
        self._scene = Scene()
        self._status = Status()
        self._latest: dict[str, Any] = {}
        self._playing = False
        self._exec: Call | None = None
        self._exec_events: list[dict[str, Any]] = []
        self.tick = 0
        self.spent = Spent()
        self.ending: Ending | None = None
        self.final_answer: str | None = None

    @property
    def run_is_over(self) -> bool:
        return self.ending in ("seconds", "abort")

    def start(self, goal: str, scene: Scene, status: Status) -> Reply:
        if self._playing or self.run_is_over:
            raise ProtocolMisuse("a game is under way, or the run is over")
        self._playing, self.tick, self.spent, self.ending = True, 0, Spent(), None
        self._scene, self._status, self.final_answer = scene, status, None
        projection = Projection(self.manifest, scene, status, over=False)
        fields = {
            "type": "start",
            "protocol": PROTOCOL,
            "runId": self._run_id,
            "goal": projection.goal(goal),
            "tools": _describe(self.tools),
            "observation": projection.observation(),
        }
        return Reply(seal(fields), tuple(projection.withheld))

    def admit(self, line: bytes) -> Call | Refusal:
        """Number and check a line. During an `exec`, lines come from the workbench."""
        if not self._playing or self.ending:
            raise ProtocolMisuse("no game is under way")
        self._lines += 1
        self._unanswered.append(self._lines)
        self.spent.bytes += len(line)
        call = parse_call(self._lines, line, self._workbench_tools if self._exec else self.tools)
        if isinstance(call, Refusal):
            return call
        if budget := self.spent.exhausted(self.manifest.budgets, call.tool):
            self.ending = budget
            return Refusal(call.number, f"the budget of {budget} is spent")
        if call.tool == "exec":
            self._exec, self._exec_events = call, []
            self.spent.steps += 1
        return call

    def order_exec(self) -> Message:
        """What the workbench is told: the agent's code, and what the agent last saw."""
        if self._exec is None:
            raise ProtocolMisuse("no exec is under way")
        projection = Projection(self.manifest, self._scene, self._status, over=False)
        output = self.tools["exec"].output
        fields = {
            "type": "exec",
            "code": self._exec.args["code"],
            "tools": list(self._workbench_tools),
            "maxOutput": getattr(output.value, "max_length", 0) if output else 0,
            "observation": projection.observation(),
        }
        return seal(fields)

    def refuse(self, number: int) -> Reply:
        self.spent.refused_calls += 1
        return self._reply(number, accepted=False, error="unsupported_action")

    def answer(
        self,
        call: Call,
        moment: tuple[Scene, Status] | None = None,
        *,
        output: object = None,
        tokens: int = 0,
        failed: bool = False,
    ) -> Reply:
        """Reply to an accepted call. Without a new `moment`, the last observation is repeated."""
        self._scene, self._status = moment or (self._scene, self._status)
        self.tick += call.action.ticks if call.action else 0
        self.spent.tokens += tokens
        if call.tool == "model":
            self.spent.model_calls += 1
        elif call is self._exec:
            self._exec = None
        else:
            self.spent.steps += 1
        if call.tool == "stop":
            self.ending, self.final_answer = "stop", call.args.get("answer")
        error: ErrorCode | None = "exec_failed" if failed else None
        return self._reply(call.number, True, error, call, output, fresh=moment is not None)

    def with_verdict(self, verdict: Status) -> Reply:
        """The `end` that has just been made, with a judge's verdict as its outcome."""
        projection = Projection(self.manifest, self._scene, self._status, self.ending is not None)
        fields = self._latest | {"observation": projection.observation(verdict)}
        return Reply(seal(fields), tuple(projection.withheld))

    def abort(self, ending: Literal["seconds", "abort"], unsent: int = 0) -> Reply | None:
        """End the run, for whatever reason, with the one error that says nothing of it."""
        self.ending, self._exec, self._playing = ending, None, self._playing or unsent > 0
        if not self._playing:
            return None
        # The end answers the open line, the one whose reply is `unsent`, or else the next one.
        number = self._unanswered[0] if self._unanswered else unsent or self._lines + 1
        return self._reply(number, accepted=False, error="timeout")

    def _reply(
        self,
        number: int,
        accepted: bool,
        error: ErrorCode | None,
        call: Call | None = None,
        output: object = None,
        fresh: bool = False,
    ) -> Reply:
        if not self._playing:
            raise ProtocolMisuse("no game is under way")
        self._unanswered = [line for line in self._unanswered if line != number]
        if self._status.done and not self.run_is_over:
            self.ending = "game"
        self.ending = self.ending or self.spent.exhausted(self.manifest.budgets)
        # The workbench hears of the end first; the game stays open for the reply to `exec`.
        self._playing = self.ending is None or self._exec is not None
        projection = Projection(self.manifest, self._scene, self._status, self.ending is not None)
        events = projection.events() if fresh else []
        if self._exec:
            self._exec_events += events
        elif call and call.tool == "exec":
            events = self._exec_events[-MAX_EVENTS:]
        receipt = {
            "actionId": action_id(number),
            "accepted": accepted,
            "endTick": self.tick,
            "releaseInputsConfirmed": True,
        }
        public = projection.fields(self.manifest.receipt, receipt, "receipt.")
        declared = self.tools[call.tool].output if call and output is not None else None
        outputs = (
            projection.fields({"output": declared}, {"output": output}, "") if declared else {}
        )
        fields = {
            "type": "end" if self.ending else "result",
            "receipt": {name: public[name] for name in receipt if name in public},
            "observation": projection.observation(),
            "events": events,
            "output": outputs.get("output"),
            "error": {"code": error} if error else None,
            "recovery": RECOVERIES[error] if error else None,
        }
        self._latest = fields
        return Reply(seal(fields), tuple(projection.withheld))


def wire_bytes(message: Message) -> bytes:
    if type(message) is not Message or message not in SEALED:
        raise NotProjected(f"only a projected message can be sent, not a {type(message).__name__}")
    return SEALED[message]


def _describe(tools: Mapping[str, Tool]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "description": TOOLS[name].description,
            "inputSchema": tool.arguments.json_schema(),
        }
        for name, tool in tools.items()
    ]
