"""The one reader of users' YAML files: every mistake gets a file, a line and a cause."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from harness.base.declared import did_you_mean
from harness.base.errors import InputError

MAX_BYTES = 1024 * 1024
MAX_VALUES = 50_000
MAX_DEPTH = 40

Location = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Document:
    """Parsed data, and the `file:line` of each value in it."""

    data: dict[str, Any]
    places: dict[Location, str]

    def place(self, location: Sequence[str | int]) -> str:
        return self.places[self._known_part(location)]

    def part(self, *location: str | int) -> "Document":
        """The mapping at this place, as a document of its own."""
        depth = len(location)
        inner = {at[depth:]: place for at, place in self.places.items() if at[:depth] == location}
        data: Any = self.data
        return Document(reduce(getitem, location, data), inner)

    def error(self, location: Sequence[str | int], cause: str) -> InputError:
        return InputError(self._describe(location, cause))

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            lines = dict.fromkeys(self._explain(each, error) for each in error.errors())
            raise InputError("\n".join(list(lines)[:10])) from None

    def _known_part(self, location: Sequence[str | int]) -> Location:
        # Pydantic puts union tags into a location; they are not in the file.
        known: Location = ()
        for part in location:
            if (*known, part) in self.places:
                known = (*known, part)
        return known

    def _describe(self, location: Sequence[str | int], cause: str) -> str:
        dotted = ".".join(map(str, self._known_part(location)))
        return f"{self.place(location)}: {dotted + ': ' if dotted else ''}{cause}"

    def _explain(self, detail: ErrorDetails, error: ValidationError) -> str:
        location, cause = detail["loc"], detail["msg"].removeprefix("Value error, ")
        if detail["type"] == "missing":
            cause = f"`{location[-1]}` is missing"
        elif detail["type"] == "extra_forbidden":
            missing = [str(e["loc"][-1]) for e in error.errors() if e["type"] == "missing"]
            cause = "unknown key" + did_you_mean(str(location[-1]), missing)
            if str(location[-1]) != str(location[-1]).lower() and not missing:
                cause += " (letter case matters)"
        elif not isinstance(detail["input"], dict | list):
            cause += f", not {detail['input']!r:.80}"
        return self._describe(location, cause)


def read_bounded(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes} bytes")
    return content


def read_document(path: Path) -> Document:
    content = read_bounded(path, MAX_BYTES)
    builder = _Builder(path, content)
    try:
        data = builder.build()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise InputError(f"{path}:{line}: {cause}{_look_alike(content, line)}") from None
    except yaml.YAMLError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: not valid UTF-8 text ({cause})") from None
    if not isinstance(data, dict):
        raise InputError(f"{path}:1: expected `key: value` lines")
    return Document(data, builder.places)


def _look_alike(content: bytes, line: int) -> str:
    """Names a blank on or just above that line that an editor shows as a space."""
    near = b"".join(content.splitlines()[max(0, line - 2) : line])
    blanks = {b"\t": "a tab", "\xa0".encode(): "a no-break space"}
    return "".join(
        f"; use spaces in place of {name}" for raw, name in blanks.items() if raw in near
    )


class _Builder:
    """Builds data from parser events, so depth and aliases are bounded before they cost."""

    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        self._loader = yaml.CSafeLoader(content)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self.places: dict[Location, str] = {(): f"{path}:1"}

    def build(self) -> Any:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return None
        data = self._value(self._next(), ())
        self._next()
        if not isinstance(extra := self._next(), yaml.StreamEndEvent):
            raise self._error(extra, "only one YAML document is allowed")
        return data

    def _next(self) -> Any:
        return self._loader.get_event()

    def _place(self, event: Any) -> str:
        return f"{self._path}:{event.start_mark.line + 1}"

    def _error(self, event: Any, cause: str) -> InputError:
        return InputError(f"{self._place(event)}: {cause}")

    def _value(self, event: Any, location: Location) -> Any:
        before = self._values
        is_alias = isinstance(event, yaml.AliasEvent)
        if is_alias and event.anchor not in self._anchors:
            raise self._error(event, f"unknown alias *{event.anchor}; quote it if it is text")
        value, size = self._anchors[event.anchor] if is_alias else (None, 1)
        self._values += size
        if self._values > MAX_VALUES or len(location) > MAX_DEPTH:
            raise self._error(event, f"more than {MAX_VALUES} values or {MAX_DEPTH} levels")
        if is_alias:
            return value
        if event.tag:
            raise self._error(event, f"tags such as {event.tag} are not supported")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else plain_scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(location)
        else:
            value = self._mapping(location)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _sequence(self, location: Location) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := self._next(), yaml.SequenceEndEvent):
            self.places[*location, len(items)] = self._place(event)
            items.append(self._value(event, (*location, len(items))))
        return items

    def _mapping(self, location: Location) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be plain text")
            if event.value in fields:
                raise self._error(event, f"the key `{event.value}` is repeated")
            self.places[*location, event.value] = self._place(event)
            fields[event.value] = self._value(self._next(), (*location, event.value))
        merged = fields.pop("<<", {})
        if not isinstance(merged, dict):
            raise self._error(event, "`<<` takes one mapping")
        return merged | fields


_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?[0-9]{1,200}")
_FRACTION = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")


def plain_scalar(text: str) -> Any:
    """Read unquoted text as YAML 1.2 does: `no` is a word, `010` is ten and `1:30` is text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FRACTION.fullmatch(text) else text
