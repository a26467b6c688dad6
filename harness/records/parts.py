"""`parts.jsonl`: long texts in parts, so that what a request repeats is stored only once.

A part's number is its line's, from 1. It is a piece of text, {"frame": NAME}, or a list of earlier
parts. Where a text is cut depends on what stands there and not on the position, and so does where a
list ends. An edit anywhere in a history therefore adds only its own pieces and a few lists.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness.base.errors import InputError

PARTS_FILE = "parts.jsonl"
# A text that is shorter or longer than these stays in its log.
MIN_LENGTH = 1024
MAX_LENGTH = 2**26
# No text up to that length is cut into more pieces.
_MAX_PIECES = MAX_LENGTH // 32

# Ends before a JSON object or an escape, or else at a pause in prose, or else after a word.
_PIECE = re.compile(r".{1,64}[^{\\]{0,192}[^{\\.,;]{0,256}\w{0,256}", re.DOTALL)
_MEAN_LIST, _MAX_LIST = 6, 32
# The writer forgets what it has stored once that takes this much memory beyond its longest texts.
_REMEMBERED_BYTES = 2**22
_BYTES_A_PART = 150


class Frame(NamedTuple):
    name: str


Piece = str | Frame
Part = Piece | tuple[int, ...]
Reference = dict[str, int]


def length_of(pieces: Iterable[Piece]) -> int:
    return sum(len(piece if isinstance(piece, str) else piece.name) for piece in pieces)


def as_json(part: Part) -> object:
    return {"frame": part.name} if isinstance(part, Frame) else part


class PartWriter:
    """Only the host makes lists and frames. Whatever an agent writes can become only text."""

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write = write
        self._numbers: dict[Part, int] = {}
        self._unwritten: list[str] = []
        self._count = self._remembered = self._longest = 0

    def put(self, pieces: list[Piece]) -> Reference | None:
        """None if these are not worth storing here."""
        if not MIN_LENGTH <= (length := length_of(pieces)) <= MAX_LENGTH:
            return None
        self._longest = max(self._longest, length)
        if self._remembered > _REMEMBERED_BYTES + 16 * self._longest:
            self.forget()
        cut: list[Part] = []
        for piece in pieces:
            cut += _PIECE.findall(piece) if isinstance(piece, str) else [piece]
        numbers = self._numbered(cut)
        while len(numbers) > 1:
            numbers = self._numbered(_lists(numbers))
        self._flush()
        return {"part": numbers[0], "length": length}

    def adopt(self, parts: Iterable[Part]) -> None:
        """Begin with another record's parts, so that its logs can be kept as they are."""
        for part in parts:
            self._add(part)
        self._remembered = 0
        self._flush()

    def forget(self) -> None:
        """Frees memory. What recurs after this is stored once more."""
        self._numbers, self._remembered = {}, 0

    def _numbered(self, parts: Iterable[Part]) -> list[int]:
        known = self._numbers.get
        return [known(part) or self._add(part) for part in parts]

    def _add(self, part: Part) -> int:
        self._count += 1
        self._numbers[part] = self._count
        self._unwritten.append(line := json.dumps(as_json(part), separators=(",", ":")))
        self._remembered += len(line) + _BYTES_A_PART
        return self._count

    def _flush(self) -> None:
        if self._unwritten:
            lines, self._unwritten = self._unwritten, []
            self._write("\n".join([*lines, ""]).encode())


def _lists(numbers: list[int]) -> Iterator[tuple[int, ...]]:
    """Each has at least two, so the last number is never left alone."""
    start = 0
    for end, number in enumerate(numbers[:-2], start=1):
        # Scrambled, as each step of a run may add the same count of parts.
        is_edge = (number * 2654435761 >> 16) % _MEAN_LIST == 0
        if (is_edge and end - start > 1) or end - start == _MAX_LIST:
            yield tuple(numbers[start:end])
            start = end
    yield tuple(numbers[start:])


class PartReader:
    """Reads the file when a reference first needs it. A damaged part spoils only what holds it."""

    def __init__(self, path: Callable[[], Path]) -> None:
        self._path = path
        self._offset = 0
        self._parts: list[Part] = [()]
        self._sizes: list[tuple[int, int] | None] = [None]

    def check(self, reference: object) -> None:
        """Raises `ValueError` unless `pieces` can give what the reference promises."""
        match reference:
            case {"part": int(number), "length": int(length)} if number > 0:
                if number >= len(self._parts):
                    self._read_on()
                size = self._sizes[number] if number < len(self._sizes) else None
                if not size or size[0] != length:
                    raise ValueError(f"its part {number} of {PARTS_FILE} is missing or damaged")
            case _:
                raise ValueError("not a reference to a part")

    def pieces(self, reference: Reference) -> list[Piece]:
        """The text between two frames comes as one piece."""
        self.check(reference)
        pieces: list[Piece] = []
        texts: list[str] = []
        parts, waiting = self._parts, [reference["part"]]
        while waiting:
            part = parts[waiting.pop()]
            if isinstance(part, str):
                texts.append(part)
            elif isinstance(part, Frame):
                pieces += "".join(texts), part
                texts.clear()
            else:
                waiting += part[::-1]
        return [*pieces, "".join(texts)]

    def all(self) -> list[Part]:
        self._read_on()
        return self._parts[1:]

    def _read_on(self) -> None:
        try:
            with self._path().open("rb") as file:
                file.seek(self._offset)
                # The last line may be still in the writing.
                for line in (line for line in file if line.endswith(b"\n")):
                    self._offset += len(line)
                    self._take(line)
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None

    def _take(self, line: bytes) -> None:
        part: Part
        try:
            part, size = self._parsed(json.loads(line.decode()))
        except (ValueError, RecursionError):
            part, size = (), None
        self._parts.append(part)
        self._sizes.append(size)

    def _parsed(self, value: Any) -> tuple[Part, tuple[int, int] | None]:
        """With its length and its count of pieces, which a few edited lines could make endless."""
        match value:
            case str(text):
                return text, (len(text), 1)
            case {"frame": str(name)}:
                return Frame(name), (len(name), 1)
            case [_, _, *_]:
                length = count = 0
                for number in value:
                    is_earlier = type(number) is int and 0 < number < len(self._sizes)
                    if not (size := is_earlier and self._sizes[number]):
                        raise ValueError
                    length, count = length + size[0], count + size[1]
                if length <= MAX_LENGTH and count <= _MAX_PIECES:
                    return tuple(value), (length, count)
        raise ValueError
