"""From a file's bytes to its events, with every fault that reading can find (R2 to R11)."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from harness.recording import rules
from harness.recording.patch import refuse_dangerous_paths
from harness.recording.rules import Breach, Format
from harness.recording.values import Meter
from harness.strictjson import Fault, JsonValue, Limits, StrictJsonError, decode, excerpt, loads

_EVENT = Limits(rules.MAX_DEPTH, rules.MAX_VALUES, True, rules.DANGEROUS_NAMES)
# The array around the events of a .json file is no part of any event.
_ARRAY = replace(_EVENT, max_depth=rules.MAX_DEPTH + 1, max_values=rules.MAX_VALUES + 1)
_RULES = {
    Fault.ENCODING: "R2",
    Fault.SYNTAX: "R6",
    Fault.REPEATED_KEY: "R7",
    Fault.NUMBER: "R8",
    Fault.SURROGATE: "R9",
    Fault.BANNED_KEY: "R10",
    Fault.DEPTH: "R11",
    Fault.VALUES: "R11",
}
_CAUSES = {Fault.DEPTH: rules.TOO_DEEP, Fault.VALUES: rules.TOO_MANY_VALUES}

# A value that should be an event, and the line where it begins if it has lines of its own.
Found = tuple[Any, int | None]


class SourceEvent(NamedTuple):
    event: dict[str, Any]
    place: str


def read(name: str, data: bytes) -> list[SourceEvent]:
    _, dot, extension = name.lower().rpartition(".")
    if not dot or extension not in _READERS:
        raise Breach("R2", "the name must end in .json, .jsonl or .sse", "the file's name")
    if len(data) > rules.MAX_FILE_BYTES:
        raise Breach("R2", "the file is larger than 2 MiB", f"byte {rules.MAX_FILE_BYTES + 1:,}")
    try:
        text = decode(data.removeprefix(codecs.BOM_UTF8))
    except StrictJsonError as error:
        raise Breach("R2", error.cause, str(error.place)) from None
    return admit(_READERS[extension](text), "R4" if extension == Format.SSE else "R3")


def admit(found: Iterable[Found], framing_rule: str) -> list[SourceEvent]:
    """Hold the events, all together, to the rules for values."""
    meter, admitted = Meter(), []
    for number, (event, line) in enumerate(found, 1):
        place = f"event {number}" if line is None else f"event {number} (line {line})"
        try:
            meter.count(event)
            if type(event) is not dict:
                raise Breach(framing_rule, "an event must be a JSON object")
            if event.get("type") == "STATE_DELTA":
                refuse_dangerous_paths(event.get("delta"))
        except Breach as breach:
            raise breach.within(place) from None
        admitted.append(SourceEvent(event, place))
    return admitted


def _parse(text: str, limits: Limits, starts: Sequence[tuple[int, int]] = ()) -> JsonValue:
    """Parses JSON text. `starts` gives each line's place in the file: line, and columns skipped."""
    try:
        return loads(text, limits)
    except StrictJsonError as error:
        place = error.place
        if starts:
            line, skipped = starts[place.line - 1]
            place = place._replace(line=line, column=place.column + skipped)
        cause = _CAUSES.get(error.kind, error.cause)
        raise Breach(_RULES[error.kind], cause, str(place)) from None


def _read_json(text: str) -> Iterator[Found]:
    events = _parse(text, _ARRAY)
    if not isinstance(events, list):
        raise Breach("R3", "a .json file must be one array of events", "the top level")
    return ((event, None) for event in events)


def _read_jsonl(text: str) -> Iterator[Found]:
    for number, line in enumerate(text.split("\n"), 1):
        if line and line.strip(" \t\r"):
            yield _parse(line, _EVENT, [(number, 0)]), number


def _read_sse(text: str) -> Iterator[Found]:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
    data: list[str] = []
    starts: list[tuple[int, int]] = []
    name, name_line = "", 0
    for number, line in enumerate(lines, 1):
        if not line:
            if data:
                event = _parse("\n".join(data), _EVENT, starts)
                if isinstance(event, dict) and name not in ("", "message", event.get("type")):
                    cause = f'the name {excerpt(name)} is neither "message" nor the event\'s type'
                    raise Breach("R5", cause, f"line {name_line}")
                yield event, starts[0][0]
                data, starts = [], []
            name = ""
        elif line[0] != ":":
            field, _, value = line.partition(":")
            if field == "data":
                data.append(value.removeprefix(" "))
                starts.append((number, len(line) - len(data[-1])))
            elif field == "event":
                name, name_line = value.removeprefix(" "), number
            elif field not in ("id", "retry"):
                cause = f"the field {excerpt(field)} is not data, event, id or retry"
                raise Breach("R5", cause, f"line {number}")
    if data:
        cause = "the file ends before an empty line closes this block"
        raise Breach("R4", cause, f"line {starts[0][0]}")


_READERS: dict[str, Callable[[str], Iterator[Found]]] = {
    Format.JSON: _read_json,
    Format.JSONL: _read_jsonl,
    Format.SSE: _read_sse,
}
