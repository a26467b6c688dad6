"""Follows events in order (R15 to R21), and gathers what they claim."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from harness.recording.patch import State
from harness.recording.reading import SourceEvent
from harness.recording.rules import Breach
from harness.recording.shapes import check_event
from harness.strictjson import JsonValue, excerpt


class Ending(StrEnum):
    COMPLETED = "completed"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


@dataclass
class Streamed:
    """Text that arrives in pieces between a START and an END."""

    id: str
    name: str | None
    pieces: list[str] = field(default_factory=list)
    open: bool = True

    @property
    def text(self) -> str:
        return "".join(self.pieces)


@dataclass
class ToldMessage(Streamed):
    role: str = "assistant"


@dataclass
class ToldCall(Streamed):
    """A proposal. Its text is its arguments, never parsed."""

    result: str | None = None


@dataclass(frozen=True)
class Story:
    """What a well-formed recording claims. None of it is verified."""

    ending: Ending
    events: int
    first: dict[str, Any]
    """The RUN_STARTED event."""
    last: dict[str, Any]
    """The RUN_FINISHED or RUN_ERROR event."""
    timeline: Sequence[ToldMessage | ToldCall]
    steps: int
    open_steps: Sequence[str]
    interrupts: Sequence[dict[str, str]]
    state: dict[str, JsonValue]

    @property
    def open_proposals(self) -> list[ToldCall]:
        return [item for item in self.timeline if isinstance(item, ToldCall) and item.open]


def follow(events: Sequence[SourceEvent]) -> Story:
    follower = _Follower()
    for event, place in events:
        try:
            check_event(event)
            follower.take(event)
        except Breach as breach:
            raise breach.within(place) from None
    if follower.ending is None:
        raise Breach("R16", "truncated: there is no RUN_FINISHED or RUN_ERROR", "the end")
    return Story(
        ending=follower.ending,
        events=len(events),
        first=events[0].event,
        last=events[-1].event,
        timeline=follower.timeline,
        steps=follower.steps,
        open_steps=list(follower.open_steps),
        interrupts=follower.interrupts,
        state=follower.state.root,
    )


class _Follower:
    def __init__(self) -> None:
        self.first: dict[str, Any] = {}
        self.ending: Ending | None = None
        self.timeline: list[ToldMessage | ToldCall] = []
        self.messages: dict[str, ToldMessage] = {}
        self.message_ids: set[str] = set()
        self.calls: dict[str, ToldCall] = {}
        self.steps = 0
        self.open_steps: dict[str, None] = {}
        self.interrupts: list[dict[str, str]] = []
        self.state = State({})

    def take(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "RUN_STARTED":
            if self.first:
                raise Breach("R15", "a second RUN_STARTED: a file holds one run")
            self.first = event
        elif not self.first:
            raise Breach("R15", f"the first event is {kind}, not RUN_STARTED")
        elif self.ending:
            raise Breach("R16", f"{kind} comes after the run's end")
        elif kind.startswith("TEXT_"):
            self._message(kind, event)
        elif kind.startswith("TOOL_"):
            self._call(kind, event)
        elif kind.startswith("STEP_"):
            self._step(kind, event["stepName"])
        elif kind == "STATE_SNAPSHOT":
            self.state = State(event["snapshot"])
        elif kind == "STATE_DELTA":
            self.state.apply(event["delta"])
        elif kind == "RUN_ERROR":
            self.ending = Ending.FAILED
        else:
            self._finish(event)

    def _message(self, kind: str, event: dict[str, Any]) -> None:
        key = event["messageId"]
        if kind == "TEXT_MESSAGE_START":
            self._introduce(key)
            self.messages[key] = ToldMessage(
                key, event.get("name"), role=event.get("role", "assistant")
            )
            self.timeline.append(self.messages[key])
        else:
            _continue(self.messages.get(key), event, "R17", key)

    def _introduce(self, message_id: str) -> None:
        if message_id in self.message_ids:
            raise Breach("R17", f"the messageId {excerpt(message_id)} is already in use")
        self.message_ids.add(message_id)

    def _call(self, kind: str, event: dict[str, Any]) -> None:
        key = event["toolCallId"]
        if kind == "TOOL_CALL_START":
            if key in self.calls:
                raise Breach("R19", f"the call {excerpt(key)} has already started")
            self.calls[key] = ToldCall(key, event["toolCallName"])
            self.timeline.append(self.calls[key])
        elif kind == "TOOL_CALL_RESULT":
            self._unanswered(key, "R19").result = event["content"]
            self._introduce(event["messageId"])
        else:
            _continue(self.calls.get(key), event, "R19", key)

    def _unanswered(self, key: str, rule: str) -> ToldCall:
        call = self.calls.get(key)
        if call is None or call.open:
            raise Breach(rule, f"no call {excerpt(key)} has ended in this file")
        if call.result is not None:
            raise Breach(rule, f"the call {excerpt(key)} already has a result")
        return call

    def _step(self, kind: str, name: str) -> None:
        if kind == "STEP_STARTED":
            if name in self.open_steps:
                raise Breach("R18", f"the step {excerpt(name)} is already open")
            self.open_steps[name] = None
            self.steps += 1
        elif name in self.open_steps:
            del self.open_steps[name]
        else:
            raise Breach("R18", f"the step {excerpt(name)} is not open")

    def _finish(self, event: dict[str, Any]) -> None:
        for name in ("threadId", "runId"):
            if event[name] != self.first[name]:
                raise Breach("R15", f'"{name}" differs from that of RUN_STARTED')
        for rule, what, still_open in (
            ("R17", "message", [key for key, item in self.messages.items() if item.open]),
            ("R18", "step", list(self.open_steps)),
            ("R19", "call", [key for key, item in self.calls.items() if item.open]),
        ):
            if still_open:
                raise Breach(rule, f"the {what} {excerpt(still_open[0])} is open at RUN_FINISHED")
        self.interrupts = event.get("outcome", {}).get("interrupts", [])
        for interrupt in self.interrupts:
            if "toolCallId" in interrupt:
                self._unanswered(interrupt["toolCallId"], "R21")
        self.ending = Ending.INTERRUPTED if self.interrupts else Ending.COMPLETED


def _continue(item: Streamed | None, event: dict[str, Any], rule: str, key: str) -> None:
    if item is None or not item.open:
        raise Breach(rule, f"{event['type']} has no open START with the id {excerpt(key)}")
    if "delta" in event:
        item.pieces.append(event["delta"])
    else:
        item.open = False
