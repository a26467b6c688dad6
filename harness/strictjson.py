"""The one strict JSON reader: RFC 8259, with no repeated key, lone surrogate or overflow.

Good input goes through the standard library's C parser, after a cheap look at its size. Only
input that this refuses is walked token by token, to name its first fault and the place.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple, NoReturn, TypeAlias

JsonValue: TypeAlias = "list[JsonValue] | dict[str, JsonValue] | str | bool | int | float | None"

MAX_SAFE_INTEGER = 2**53 - 1


@dataclass(frozen=True)
class Limits:
    max_depth: int = 64
    """Containers inside one another, the outermost included."""
    max_values: int = 1_000_000
    """Scalars and containers; keys are not counted."""
    exact_numbers: bool = False
    """Take only numbers that every reader agrees on: see `exact_number`."""
    banned_keys: frozenset[str] = frozenset()


class Fault(StrEnum):
    ENCODING = "encoding"
    SYNTAX = "syntax"
    REPEATED_KEY = "repeated_key"
    NUMBER = "number"
    SURROGATE = "surrogate"
    BANNED_KEY = "banned_key"
    DEPTH = "depth"
    VALUES = "values"


class Place(NamedTuple):
    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"

    @classmethod
    def after(cls, text: str) -> "Place":
        return cls(text.count("\n") + 1, len(text) - text.rfind("\n"))


class StrictJsonError(ValueError):
    def __init__(self, kind: Fault, cause: str, place: Place) -> None:
        super().__init__(kind, cause, place)
        self.kind, self.cause, self.place = kind, cause, place

    def __str__(self) -> str:
        return f"{self.cause} at {self.place}"


def loads(data: bytes | str, limits: Limits) -> JsonValue:
    """The one value that `data` holds, or a StrictJsonError for its first fault."""
    if isinstance(data, str):
        data = data.encode(errors="surrogatepass")
    text = decode(data)
    # A line too short to break a limit, which is most of them, needs no look at its size.
    short = len(data) <= 2 * limits.max_depth and len(data) <= limits.max_values
    if (short or _fits(data, limits)) and not ("\\" in text and _has_lone_surrogate(data)):
        body = text.strip(" \t\n\r")
        try:
            value, end = _parser(limits.exact_numbers, limits.banned_keys)(body)
            if end == len(body):
                return value
        except (ValueError, RecursionError):
            pass
    raise _Diagnosis(text, limits).first_fault()


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        cause = f"byte 0x{data[error.start]:02x} is not valid UTF-8"
        place = Place.after(data[: error.start].decode())
        raise StrictJsonError(Fault.ENCODING, cause, place) from None


def exact_number(token: str) -> int | float:
    """A JSON number that a double holds as written, or a ValueError that says why it is not."""
    number = float(token)
    if abs(number) > MAX_SAFE_INTEGER:
        raise ValueError(f"is beyond ±{MAX_SAFE_INTEGER}")
    if number == 0:
        if token.lower().partition("e")[0].strip("-0."):
            raise ValueError("is not zero but reads as zero")
        if token.startswith("-"):
            raise ValueError("is negative zero")
    elif token != repr(number) and Decimal(token) != Decimal(repr(number)):
        raise ValueError(f"loses digits: it reads as {number!r}")
    return int(token) if token.lstrip("-").isdigit() else number


def excerpt(text: str) -> str:
    """Outside text, quoted and cut short, for a message."""
    return json.dumps(text[:60]) + ("..." if len(text) > 60 else "")


def _finite_float(token: str) -> float:
    number = float(token)
    if math.isinf(number):
        raise ValueError("overflows")
    return number


def _finite_int(token: str) -> int:
    if len(token) > 300:
        _finite_float(token)
    return int(token)


def _refuse(token: str) -> NoReturn:
    raise ValueError(token)


def _unique(pairs: list[tuple[str, JsonValue]]) -> dict[str, JsonValue]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError("repeated key")
    return members


def _allowed(banned: frozenset[str], pairs: list[tuple[str, JsonValue]]) -> dict[str, JsonValue]:
    members = _unique(pairs)
    if not banned.isdisjoint(members):
        raise ValueError("banned key")
    return members


@cache
def _parser(exact: bool, banned: frozenset[str]) -> Callable[[str], tuple[JsonValue, int]]:
    return json.JSONDecoder(
        object_pairs_hook=partial(_allowed, banned) if banned else _unique,
        parse_int=exact_number if exact else _finite_int,
        parse_float=exact_number if exact else _finite_float,
        parse_constant=_refuse,
    ).raw_decode


_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
_LONE_ESCAPE = re.compile(
    rb"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|[c-fC-F](?<!\\u[dD][89abAB]..\\u[dD].))"
)
_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]")
_STEP = {ord("["): 1, ord("]"): -1}


def _has_lone_surrogate(data: bytes) -> bool:
    return bool(_SURROGATE_ESCAPE.search(data) and _LONE_ESCAPE.search(data.replace(rb"\\", b"_")))


def _fits(data: bytes, limits: Limits) -> bool:
    """Whether parsing stays within the limits. Exact for valid JSON, and builds no values."""
    if len(data) <= limits.max_values and data.count(b"[") + data.count(b"{") <= limits.max_depth:
        return True
    if b"\\" in data:
        data = data.replace(rb"\\", b"").replace(rb"\"", b"")
    most_quotes = 4 * limits.max_values  # Each value may be a string with a key.
    pieces = data.split(b'"', most_quotes + 1)
    if len(pieces) > most_quotes + 1:
        return False
    outline = b"s".join(pieces[::2]).translate(_SQUARE, b" \t\n\r")
    opened = outline.count(b"[")
    if 1 + outline.count(b",") + opened - outline.count(b"[]") > limits.max_values:
        return False
    if opened <= limits.max_depth:
        return True
    brackets = outline.translate(None, _NOT_BRACKETS)
    if len(brackets) > 2 * limits.max_values:
        return False
    return max(accumulate(map(_STEP.__getitem__, brackets))) <= limits.max_depth


_TOKEN = re.compile(
    r"[ \t\n\r]*+((?P<number>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)"
    r"|true|false|null|NaN|-?Infinity|.|\Z)"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLAIN = json.JSONDecoder()


class _Diagnosis:
    """Reads refused text from the left, without recursion, as far as its first fault."""

    def __init__(self, text: str, limits: Limits) -> None:
        self.text, self.limits = text, limits
        self.start = self.end = 0
        self.token = ""
        self.is_number = False

    def first_fault(self) -> StrictJsonError:
        try:
            for count, depth in enumerate(self._values(), 1):
                if count > self.limits.max_values:
                    self._fail(Fault.VALUES, f"more than {self.limits.max_values:,} values")
                if depth > self.limits.max_depth:
                    self._fail(Fault.DEPTH, f"more than {self.limits.max_depth} nested containers")
            self.start = 0
            self._fail(Fault.DEPTH, "nested too deeply for this interpreter")
        except StrictJsonError as fault:
            return fault

    def _values(self) -> Iterator[int]:
        """Check the grammar, and yield the depth that each value reaches."""
        stack: list[tuple[str, set[str]]] = []  # Each open container's closer and keys.
        self._advance()
        while True:
            if stack and stack[-1][0] == "}":
                self._key(stack[-1][1])
            if self.token in ("[", "{"):
                stack.append(("]" if self.token == "[" else "}", set()))
                yield len(stack)
                if self._advance() != stack[-1][0]:
                    continue
            else:
                self._scalar()
                yield len(stack)
                self._advance()
            while stack and self.token == stack[-1][0]:
                stack.pop()
                self._advance()
            if not stack:
                if self.token:
                    self._unexpected("the end of the text")
                return
            if self.token != ",":
                self._unexpected(f"a comma or {stack[-1][0]}")
            if self._advance() == stack[-1][0]:
                self._fail(Fault.SYNTAX, "JSON has no trailing commas")

    def _advance(self) -> str:
        match = next(_TOKEN.finditer(self.text, self.end))
        self.start, self.end = match.span(1)
        self.token, self.is_number = match[1], match["number"] is not None
        return self.token

    def _key(self, seen: set[str]) -> None:
        if self.token != '"':
            self._unexpected("a key in double quotes")
        key = self._string()
        if key in seen:
            self._fail(Fault.REPEATED_KEY, f"the key {excerpt(key)} is repeated")
        if key in self.limits.banned_keys:
            self._fail(Fault.BANNED_KEY, f"the key {excerpt(key)} is not allowed")
        seen.add(key)
        if self._advance() != ":":
            self._unexpected("a colon")
        self._advance()

    def _scalar(self) -> None:
        if self.token == '"':
            self._string()
        elif self.is_number:
            try:
                (exact_number if self.limits.exact_numbers else _finite_float)(self.token)
            except ValueError as error:
                self._fail(Fault.NUMBER, f"the number {excerpt(self.token)} {error}")
        elif self.token not in ("true", "false", "null"):
            self._unexpected("a JSON value")

    def _string(self) -> str:
        try:
            string, self.end = _PLAIN.raw_decode(self.text, self.start)
        except json.JSONDecodeError as error:
            self.start = error.pos
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            self._fail(Fault.SYNTAX, cause.lower())
        if not string.isascii() and (lone := _SURROGATE.search(string)):
            self._fail(Fault.SURROGATE, f"a string holds the lone surrogate U+{ord(lone[0]):X}")
        return str(string)

    def _unexpected(self, wanted: str) -> NoReturn:
        names = {"": "the end of the text", "\ufeff": "a byte order mark", '"': "a string"}
        found = names.get(self.token) or excerpt(self.token)
        self._fail(Fault.SYNTAX, f"expected {wanted}, found {found}")

    def _fail(self, kind: Fault, cause: str) -> NoReturn:
        raise StrictJsonError(kind, cause, Place.after(self.text[: self.start])) from None
