"""Turns a line from an agent into a checked call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from harness import strictjson
from harness.core.actions import ACTIONS, Action, Point
from harness.manifest.model import Tool
from harness.manifest.values import OutOfBounds

_LIMITS = strictjson.Limits(max_depth=32, max_values=100_000)


@dataclass(frozen=True)
class Call:
    """A call within the manifest. `action` is set where the game performs it."""

    number: int
    tool: str
    args: Mapping[str, Any]
    action: Action | None


@dataclass(frozen=True)
class Refusal:
    """A line that is no allowed call. Its `cause` stays in the host's record."""

    number: int
    cause: str


def action_id(number: int) -> str:
    return f"action-{number}"


def parse_call(number: int, line: bytes, tools: Mapping[str, Tool]) -> Call | Refusal:
    try:
        request = strictjson.loads(line, _LIMITS)
    except strictjson.StrictJsonError as error:
        return Refusal(number, f"not strict JSON: {error}"[:300])
    if not isinstance(request, dict) or not request.keys() <= {"tool", "args"}:
        return Refusal(number, "expected an object with the keys tool and args")
    tool = request.get("tool")
    if not isinstance(tool, str) or tool not in tools:
        return Refusal(number, f"the tool {tool!r:.60} is not offered")
    try:
        args = tools[tool].arguments.check(request.get("args", {}))
    except OutOfBounds as error:
        return Refusal(number, f"{tool}: {error}"[:1000])
    return Call(number, tool, args, _action(tool, args))


def _action(tool: str, args: dict[str, Any]) -> Action | None:
    if tool not in ACTIONS:
        return None
    if tool == "drag":
        args = args | {"path": tuple(Point(**point) for point in args["path"])}
    return ACTIONS[tool](**args)
