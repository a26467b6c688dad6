"""Checks and measures values (R8 to R11, R28) without running any code of theirs."""

from dataclasses import dataclass
from json.encoder import encode_basestring
from typing import Any

from harness.recording import rules
from harness.recording.rules import Breach
from harness.strictjson import MAX_SAFE_INTEGER, excerpt


@dataclass(slots=True)
class Size:
    values: int = 0
    units: int = 0
    bytes: int = 0
    """As compact UTF-8 JSON."""

    def add(self, other: "Size", times: int = 1) -> None:
        self.values += other.values * times
        self.units += other.units * times
        self.bytes += other.bytes * times


class Meter:
    """A running total of checked values. It stops at the first one past a limit."""

    def __init__(self) -> None:
        self.size = Size()
        self._trail: list[str | int] = []
        self._open: set[int] = set()

    def count(self, value: object, max_depth: int = rules.MAX_DEPTH) -> Size:
        try:
            self._value(value, max_depth)
        except Breach as breach:
            steps = (str(step)[:60].replace("~", "~0").replace("/", "~1") for step in self._trail)
            place = excerpt("/" + "/".join(steps)) if self._trail else ""
            raise Breach(breach.rule, breach.cause, place) from None
        return self.size

    def _value(self, value: Any, depth_left: int) -> None:
        size = self.size
        size.values += 1
        if size.values > rules.MAX_VALUES:
            raise Breach("R11", rules.TOO_MANY_VALUES)
        # Only `is` will do: == and hashing would run a metaclass's methods.
        kind = type(value)
        if kind is str:
            self._text(value)
        elif kind is dict or kind is list or kind is tuple:
            self._container(value, depth_left)
        elif kind is int or kind is float:
            size.bytes += len(_spell(value))
        elif kind is bool or value is None:
            size.bytes += 5 if value is False else 4
        else:
            raise Breach("R28", "not exactly a dict, list, tuple, str, int, float, bool or None")

    def _container(self, container: Any, depth_left: int) -> None:
        if id(container) in self._open:
            raise Breach("R28", "a container holds itself")
        if depth_left < 1:
            raise Breach("R11", rules.TOO_DEEP)
        self._open.add(id(container))
        self.size.bytes += 1 + max(len(container), 1)
        keyed = type(container) is dict
        for step, member in container.items() if keyed else enumerate(container):
            if keyed:
                self._key(step)
            self._trail.append(step)
            self._value(member, depth_left - 1)
            self._trail.pop()
        self._open.remove(id(container))

    def _key(self, key: object) -> None:
        if type(key) is not str:
            raise Breach("R28", "a key is not exactly a str")
        self._text(key)
        self.size.bytes += 1
        if key in rules.DANGEROUS_NAMES:
            raise Breach("R10", f"the key {excerpt(key)} is not allowed")

    def _text(self, text: str) -> None:
        size = self.size
        size.units += len(text)
        if size.units <= rules.MAX_TEXT_UNITS and not text.isascii():
            try:
                size.units += len(text.encode("utf-16-le")) // 2 - len(text)
            except UnicodeEncodeError:
                raise Breach("R9", "a string holds a lone surrogate") from None
        if size.units > rules.MAX_TEXT_UNITS:
            raise Breach("R11", rules.TOO_MUCH_TEXT)
        size.bytes += len(encode_basestring(text).encode())


def _spell(number: int | float) -> str:
    if not abs(number) <= MAX_SAFE_INTEGER:
        raise Breach("R8", f"a number is not within ±{MAX_SAFE_INTEGER}")
    spelled = repr(number)
    if spelled == "-0.0":
        raise Breach("R8", "a number is negative zero")
    return spelled


def measure(value: object, max_depth: int = rules.MAX_DEPTH) -> Size:
    return Meter().count(value, max_depth)


def plain_copy(value: Any) -> Any:
    """A copy of a measured value that shares no container with it. Tuples become lists."""
    if type(value) is dict:
        return {key: plain_copy(member) for key, member in value.items()}
    if type(value) is list or type(value) is tuple:
        return [plain_copy(member) for member in value]
    return value
