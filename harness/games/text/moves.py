"""Finds moves in text as people and models write it: `[A C]`, `a, c`, `A -> C`."""

import json
import re
import unicodedata

MAX_MOVE_CHARACTERS = 4000
NUMBER = "([0-9]{1,6})"
CELL = rf"(?:r(?:ow)? )?{NUMBER} (?:c(?:ol(?:umn)?)? )?{NUMBER}"

_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_TOKEN = re.compile(r"(?<!\w)-\d+|\d+(?:\.\d+)?|[^\W\d_]+")
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LEAD_IN = r"(?:(?:my |i )?(?:final )?(?:guess|move|answer|play)(?: is)? )?"

Move = tuple[str, ...]


class InvalidMove(Exception):
    """A refused move. Its text goes to the mover, so it says only what that player can know."""


def clean(text: str) -> str:
    """Fold look-alike characters and drop invisible ones, which could hide a word."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if not text.isprintable():
        lines = (" ".join(line.split()) for line in text.splitlines())
        text = "\n".join("".join(filter(str.isprintable, line)) for line in lines)
    return text.strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def quoted(text: str) -> str:
    """One player's words for the other, in a form that cannot pass for the game's."""
    return json.dumps(one_line(text), ensure_ascii=False)


def tokens(text: str) -> str:
    """Lower-case words and numbers, one space apart."""
    return " ".join(_TOKEN.findall(_LEADING_ZEROS.sub("", text.lower())))


def without_thousands(text: str) -> str:
    return _THOUSANDS.sub("", text)


def bracketed(text: str) -> list[str]:
    return _BRACKETED.findall(text)


class Syntax:
    """The form of a move: `pattern` matches its `tokens`, and the groups are its fields."""

    def __init__(self, pattern: str, example: str) -> None:
        self._pattern = re.compile(f"{_LEAD_IN}(?:{pattern})")
        self.example = example

    def find(self, text: str) -> list[Move]:
        """The distinct moves in brackets or, with no brackets, those on a line of their own."""
        parts = bracketed(text) or re.split(r"[\n;]", text)
        found = (self._pattern.fullmatch(tokens(part)) for part in parts)
        return list(dict.fromkeys(tuple(filter(None, m.groups())) for m in found if m))

    def several(self, text: str) -> list[Move]:
        if moves := self.find(text):
            return moves
        raise InvalidMove(f"Write a move like {self.example}.")

    def one(self, text: str) -> Move:
        first, *others = self.several(text)
        if others:
            raise InvalidMove("Send one move a turn.")
        return first


def written(move: Move) -> str:
    return f"[{' '.join(move)}]"
