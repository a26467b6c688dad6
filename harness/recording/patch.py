"""The shared state and the JSON Patch operations that change it (R22 to R27)."""

import re
from typing import Any

from harness.base.jsonvalues import json_equal
from harness.recording import rules
from harness.recording.rules import Breach
from harness.recording.shapes import Shape
from harness.recording.values import Size, measure, plain_copy
from harness.strictjson import JsonValue, excerpt

_WITH_VALUE = Shape("op path value")
_OPERATIONS = dict.fromkeys(("add", "replace", "test"), _WITH_VALUE) | {"remove": Shape("op path")}
_BAD_ESCAPE = re.compile("~(?![01])")
_INDEX = re.compile("0|[1-9][0-9]*")


def apply_patch(state: object, operations: object) -> dict[str, JsonValue]:
    """The state after the operations, as a separate copy. Neither argument is ever changed.

    Raises Breach if either argument, any operation or any state on the way breaks a rule.
    """
    for what, value in (("the state", state), ("the operations", operations)):
        try:
            if measure(value).bytes > rules.MAX_STATE_BYTES:
                raise Breach("R27", "more than 512 KiB as compact JSON")
        except Breach as breach:
            raise breach.within(what) from None
    refuse_dangerous_paths(operations)
    copy = State(plain_copy(state))
    copy.apply(plain_copy(operations))
    return copy.root


def refuse_dangerous_paths(operations: object) -> None:
    """Checks paths against R10, a fault of reading, which comes before the other checks."""
    if not isinstance(operations, list | tuple):
        return
    for number, operation in enumerate(operations, 1):
        path = operation.get("path") if isinstance(operation, dict) else None
        if isinstance(path, str) and (names := rules.DANGEROUS_NAMES & {*path.split("/")[1:]}):
            cause = f"the path segment {excerpt(min(names))} is not allowed"
            raise Breach("R10", cause, f"operation {number}")


class State:
    """The shared state. It changes the values it is given in place, so drop it after a Breach.

    Its size is kept as a running total: an operation costs what it touches, however large the rest.
    """

    def __init__(self, root: object) -> None:
        self._reset(root)

    def apply(self, operations: object) -> None:
        if not isinstance(operations, list):
            raise Breach("R23", "a delta must be an array of operations")
        for number, operation in enumerate(operations, 1):
            try:
                self._apply(*_parse(operation))
            except Breach as breach:
                raise breach.within(f"operation {number}") from None

    def _reset(self, root: object) -> None:
        if not isinstance(root, dict):
            raise Breach("R22", "the state's root must be an object")
        self.root: dict[str, JsonValue] = root
        self.size = measure(root)

    def _apply(self, op: str, path: list[str], value: Any) -> None:
        if op == "test":
            if not json_equal(self._find(path), value):
                raise Breach("R25", "the state does not hold the tested value")
            return
        if path:
            self._change(op, path, value)
        elif op == "remove":
            raise Breach("R23", "the root cannot be removed")
        else:
            self._reset(value)
        for used, most, cause in (
            (self.size.values, rules.MAX_VALUES, rules.TOO_MANY_VALUES),
            (self.size.units, rules.MAX_TEXT_UNITS, rules.TOO_MUCH_TEXT),
            (self.size.bytes, rules.MAX_STATE_BYTES, "more than 512 KiB of compact JSON"),
        ):
            if used > most:
                raise Breach("R27", f"the patched state has {cause}")

    def _find(self, path: list[str]) -> Any:
        target: Any = self.root
        for segment in path:
            slot = _slot(target, segment, adding=False)
            target = target[slot]
        return target

    def _change(self, op: str, path: list[str], value: Any) -> None:
        parent = self._find(path[:-1])
        slot = _slot(parent, path[-1], adding=op == "add")
        commas = max(len(parent) - 1, 0)
        is_new = op == "add" and (isinstance(parent, list) or slot not in parent)
        if not is_new:
            self.size.add(_member_size(slot, parent[slot], len(path)), -1)
        if op == "remove":
            del parent[slot]
        else:
            self.size.add(_member_size(slot, value, len(path)))
            if is_new and isinstance(parent, list):
                parent.insert(int(slot), value)
            else:
                parent[slot] = value
        self.size.bytes += max(len(parent) - 1, 0) - commas


def _parse(operation: object) -> tuple[str, list[str], Any]:
    if not isinstance(operation, dict):
        raise Breach("R23", "an operation must be an object")
    op = operation.get("op")
    if not isinstance(op, str) or op not in _OPERATIONS:
        raise Breach("R23", '"op" must be add, replace, test or remove')
    _OPERATIONS[op].refuse_others(operation, f'"{op}"')
    _OPERATIONS[op].require(operation, "R23", f'"{op}"')
    path = operation["path"]
    if not isinstance(path, str) or path[:1] not in ("", "/"):
        raise Breach("R24", '"path" must be a string that is empty or starts with "/"')
    if _BAD_ESCAPE.search(path):
        raise Breach("R24", f"the path {excerpt(path)} has an escape other than ~0 and ~1")
    segments = [part.replace("~1", "/").replace("~0", "~") for part in path.split("/")[1:]]
    return op, segments, operation.get("value")


def _slot(parent: object, segment: str, *, adding: bool) -> str | int:
    if isinstance(parent, dict):
        if not adding and segment not in parent:
            raise Breach("R24", f"there is no member {excerpt(segment)}")
        return segment
    if not isinstance(parent, list):
        raise Breach("R24", f"the parent of {excerpt(segment)} is neither an object nor an array")
    if adding and segment == "-":
        return len(parent)
    if not _INDEX.fullmatch(segment):
        raise Breach("R24", f"{excerpt(segment)} is not the index of an array element")
    if len(segment) > 9 or int(segment) >= len(parent) + adding:
        raise Breach("R24", f"index {excerpt(segment)} is past the end of {len(parent)} elements")
    return int(segment)


def _member_size(slot: str | int, value: object, depth: int) -> Size:
    try:
        size = measure(value, rules.MAX_DEPTH - depth)
    except Breach as breach:
        raise Breach("R27", f"the patched state has {breach.cause}") from None
    if isinstance(slot, str):
        key = measure(slot)
        size.add(Size(0, key.units, key.bytes + 1))
    return size
