"""A slow, plain reader of strict JSON, written from RFC 8259. It shares no code with Fogbox's."""

import math
import re
from fractions import Fraction

_SPACE = re.compile(r"[ \t\n\r]*")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_PIECE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(["\\/bfnrt])|([^"\\\x00-\x1f]+)')
_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))
_WORDS = {"true": True, "false": False, "null": None}


class Refused(Exception):
    pass


def read(data, limits):
    try:
        reader = _Reader(data.decode(), limits)
        value = reader.value(0)
    except UnicodeError:
        raise Refused from None
    reader.match(_SPACE)
    _need(reader.at == len(reader.text))
    return value


def _need(condition):
    if not condition:
        raise Refused


class _Reader:
    def __init__(self, text, limits):
        self.text, self.limits, self.at, self.count = text, limits, 0, 0

    def match(self, pattern):
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def take(self, token):
        self.match(_SPACE)
        found = self.text.startswith(token, self.at)
        self.at += len(token) * found
        return found

    def value(self, depth):
        self.count += 1
        _need(self.count <= self.limits.max_values)
        if self.take("["):
            return [self.value(depth + 1) for _ in self.members("]", depth)]
        if self.take("{"):
            members = {}
            for _ in self.members("}", depth):
                _need(self.take('"'))
                key = self.string()
                _need(key not in members and key not in self.limits.banned_keys and self.take(":"))
                members[key] = self.value(depth + 1)
            return members
        if self.take('"'):
            return self.string()
        for word, value in _WORDS.items():
            if self.take(word):
                return value
        return self.number()

    def members(self, closer, depth):
        _need(depth < self.limits.max_depth)
        if not self.take(closer):
            yield
            while self.take(","):
                yield
            _need(self.take(closer))

    def string(self):
        units = b""
        while piece := self.match(_PIECE):
            plain = piece[3] or _ESCAPES.get(piece[2])
            units += plain.encode("utf-16-be") if plain else bytes.fromhex(piece[1])
        _need(self.text.startswith('"', self.at))
        self.at += 1
        return units.decode("utf-16-be")

    def number(self):
        _need(found := self.match(_NUMBER))
        token, number = found[0], float(found[0])
        _need(math.isfinite(number))
        if self.limits.exact_numbers and number == 0:
            _need(token[0] != "-" and not (found[1] + (found[2] or "")).strip("0."))
        elif self.limits.exact_numbers:
            _need(abs(number) < 2**53 and Fraction(token) == Fraction(repr(number)))
        return number if found[2] or found[3] else int(token)
