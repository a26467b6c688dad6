"""The fields of each event, outcome and interrupt, taken by itself (R12 to R14, R20, R21)."""

from typing import Any

from harness.recording.rules import Breach
from harness.strictjson import excerpt


class Shape:
    """The fields that an object has; those marked `?` may be absent."""

    def __init__(self, fields: str) -> None:
        self.required = [name for name in fields.split() if not name.endswith("?")]
        self.allowed = frozenset(fields.replace("?", "").split())

    def require(self, members: dict[str, Any], rule: str, what: str) -> None:
        for name in self.required:
            if name not in members:
                raise Breach(rule, f'{what} needs the field "{name}"')

    def refuse_others(self, members: dict[str, Any], what: str) -> None:
        for name in members:
            if name not in self.allowed:
                cause = f"the field {excerpt(name)} of {what} is unsupported here"
                raise Breach("R14", f"{cause}; full AG-UI may allow it")


_EVENTS = {
    kind: Shape(f"type timestamp? {fields}")
    for kind, fields in {
        "RUN_STARTED": "threadId runId parentRunId? protocolVersion?",
        "RUN_FINISHED": "threadId runId result? outcome?",
        "RUN_ERROR": "message code?",
        "STEP_STARTED": "stepName",
        "STEP_FINISHED": "stepName",
        "TEXT_MESSAGE_START": "messageId role? name?",
        "TEXT_MESSAGE_CONTENT": "messageId delta",
        "TEXT_MESSAGE_END": "messageId",
        "TOOL_CALL_START": "toolCallId toolCallName parentMessageId?",
        "TOOL_CALL_ARGS": "toolCallId delta",
        "TOOL_CALL_END": "toolCallId",
        "TOOL_CALL_RESULT": "messageId toolCallId content role?",
        "STATE_SNAPSHOT": "snapshot",
        "STATE_DELTA": "delta",
    }.items()
}
_OUTCOMES = {"success": Shape("type"), "interrupt": Shape("type interrupts")}
_INTERRUPT = Shape("id reason message? toolCallId?")
_ROLES = {
    "TEXT_MESSAGE_START": ("assistant", "user", "system", "developer"),
    "TOOL_CALL_RESULT": ("tool",),
}
_NAMES = ("id", "stepName", "toolCallName", "reason")


def check_event(event: dict[str, Any]) -> None:
    kind = event.get("type")
    if not isinstance(kind, str):
        raise Breach("R13", 'an event needs a string "type"')
    if kind not in _EVENTS:
        raise Breach("R12", f"the event type {excerpt(kind)} is unsupported here")
    shape = _EVENTS[kind]
    shape.require(event, "R13", kind)
    for name, value in event.items():
        if name in shape.allowed:
            _check_field(kind, name, value)
    shape.refuse_others(event, kind)
    if "outcome" in event:
        _check_outcome(event["outcome"])


def _check_field(kind: str, name: str, value: object) -> None:
    if name in ("result", "snapshot") or (kind, name) == ("STATE_DELTA", "delta"):
        return
    if name == "outcome":
        _refuse_null(name, value)
    elif name == "timestamp":
        if not (type(value) is int or (type(value) is float and value.is_integer())):
            raise Breach("R13", '"timestamp" must be an integer')
    else:
        _check_string(name, value, "R13")
        if name == "role" and value not in _ROLES[kind]:
            raise Breach("R13", f'"role" must be {" or ".join(_ROLES[kind])}')


def _refuse_null(name: str, value: object) -> None:
    if value is None:
        raise Breach("R13", f'"{name}" is null, which never stands for an absent field')


def _check_string(name: str, value: object, rule: str) -> None:
    _refuse_null(name, value)
    if not isinstance(value, str):
        raise Breach(rule, f'"{name}" must be a string')
    if not value and (name in _NAMES or name.endswith("Id")):
        raise Breach("R13", f'"{name}" must not be empty')


def _check_outcome(outcome: object) -> None:
    if not isinstance(outcome, dict) or outcome.get("type") not in tuple(_OUTCOMES):
        raise Breach("R20", '"outcome" must be an object whose type is "success" or "interrupt"')
    _OUTCOMES[outcome["type"]].refuse_others(outcome, "an outcome")
    if outcome["type"] == "success":
        return
    interrupts = outcome.get("interrupts")
    if not isinstance(interrupts, list) or not interrupts:
        raise Breach("R21", '"interrupts" must be a non-empty array')
    ids: set[str] = set()
    for number, interrupt in enumerate(interrupts, 1):
        try:
            _check_interrupt(interrupt, ids)
        except Breach as breach:
            raise breach.within(f"interrupt {number}") from None


def _check_interrupt(interrupt: object, ids: set[str]) -> None:
    if not isinstance(interrupt, dict):
        raise Breach("R21", "an interrupt must be an object")
    _INTERRUPT.refuse_others(interrupt, "an interrupt")
    _INTERRUPT.require(interrupt, "R21", "an interrupt")
    for name, value in interrupt.items():
        _check_string(name, value, "R21")
    if interrupt["id"] in ids:
        raise Breach("R21", f"the interrupt id {excerpt(interrupt['id'])} is repeated")
    ids.add(interrupt["id"])
    if interrupt["reason"] == "tool_call" and "toolCallId" not in interrupt:
        raise Breach("R21", 'the reason "tool_call" needs a "toolCallId"')
