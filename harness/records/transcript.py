"""The lines of `transcript.jsonl`, from which the exact bytes that crossed can be had back.

{"to": PARTY, "message": {...}}    a message, its screenshot replaced by a frame's name
{"from": PARTY, "line": [...]}     a line, as pieces of text, {"frame": NAME} or {"base64": ...}

A long line is its first characters, and then a reference to the rest in `parts.jsonl`.
"""

import binascii
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pybase64 import b64decode, b64encode

from harness.records.frames import Frames
from harness.records.parts import Frame, PartReader, PartWriter, Piece, as_json

AGENT = "agent"
OPPONENT = "opponent"
# The workbench ends an exec with this and a JSON string. Any other line of its is a call.
PRINTED = b"printed "

_BEFORE_IMAGE = ";base64,"
_IMAGE = re.compile(_BEFORE_IMAGE + r"([A-Za-z0-9+/]{256,}={0,2})")
_HEAD = 64
_spell = json.JSONEncoder(separators=(",", ":")).encode


def player_of(party: str) -> str:
    return OPPONENT if party.startswith(OPPONENT) else AGENT


def workbench_of(player: str) -> str:
    """The party that runs a player's `exec` code."""
    return "workbench" if player == AGENT else f"{player}-workbench"


def log_of(player: str, log: str) -> str:
    return log if player == AGENT else f"{player}-{log}"


def sent_entry(party: str, data: bytes, frames: Frames) -> bytes:
    # Made from the bytes that are sent, so the transcript cannot differ from them.
    if b'"screenshot"' in data:
        message = json.loads(data)
        if image := message["observation"].get("screenshot"):
            message["observation"]["screenshot"] = frames.put(b64decode(image))
            data = _spell(message).encode()
    return b'{"to":"%s","message":%s}\n' % (party.encode(), data.rstrip(b"\n"))


def received_entry(party: str, line: bytes, frames: Frames, parts: PartWriter) -> bytes:
    stored: list[object]
    try:
        *texts, last = _IMAGE.split(line.decode())
    except UnicodeDecodeError:
        stored = [{"base64": b64encode(line).decode()}]
    else:
        pieces = [
            _stored(text, frames) if odd % 2 else text + _BEFORE_IMAGE
            for odd, text in enumerate(texts)
        ] + [last]
        first = str(pieces[0])
        rest = parts.put([first[_HEAD:], *pieces[1:]])
        stored = [first[:_HEAD], rest] if rest else list(map(as_json, pieces))
    return b'{"from":"%s","line":%s}\n' % (party.encode(), json.dumps(stored).encode())


def _stored(encoded: str, frames: Frames) -> Piece:
    try:
        image = b64decode(encoded)
    except binascii.Error:
        return encoded
    return Frame(frames.put(image)) if b64encode(image).decode() == encoded else encoded


@dataclass(frozen=True)
class Sent:
    """A message from the host. `offset` is its place in the file, for a reader that wants it."""

    party: str
    message: dict[str, Any]
    offset: int = 0

    @property
    def is_abort(self) -> bool:
        return bool(self.message.get("error") == {"code": "timeout"})

    @property
    def frame(self) -> str | None:
        name: str | None = self.message["observation"].get("screenshot")
        return name

    @property
    def action_id(self) -> str | None:
        name: str | None = self.message.get("receipt", {}).get("actionId")
        return name

    def wire_bytes(self, frames: Frames) -> bytes:
        message = dict(self.message)
        if self.frame:
            screenshot = b64encode(frames.get(self.frame)).decode()
            message["observation"] = message["observation"] | {"screenshot": screenshot}
        return _spell(message).encode() + b"\n"


@dataclass(frozen=True)
class Received:
    """A line from a sandbox. A long one is put together only when it is asked for."""

    party: str
    stored: list[Any]
    offset: int = 0
    parts: PartReader | None = field(default=None, compare=False, repr=False)

    @property
    def head(self) -> str:
        """Its first characters, which cost nothing to get."""
        first = self.stored[0] if self.stored else ""
        return first[:_HEAD] if isinstance(first, str) else self.text[:_HEAD]

    @property
    def pieces(self) -> list[Any]:
        match self.stored:
            case [head, {"part": _} as rest] if self.parts:
                return [head, *map(as_json, self.parts.pieces(rest))]
        return self.stored

    @property
    def text(self) -> str:
        """For reading: images as their names, and bytes that are not UTF-8 as escapes."""
        return self.text_with(str)

    def text_with(self, for_frame: Callable[[str], str]) -> str:
        return "".join(
            piece
            if isinstance(piece, str)
            else for_frame(piece["frame"])
            if "frame" in piece
            else b64decode(piece["base64"]).decode(errors="backslashreplace")
            for piece in self.pieces
        )

    def wire_bytes(self, frames: Frames) -> bytes:
        """Without the newline."""
        return b"".join(
            piece.encode()
            if isinstance(piece, str)
            else b64encode(frames.get(piece["frame"]))
            if "frame" in piece
            else b64decode(piece["base64"])
            for piece in self.pieces
        )


def read_call(text: str) -> tuple[str, dict[str, Any]] | None:
    """A line's tool and arguments, whether or not the broker accepted them."""
    try:
        request = json.loads(text)
    except (ValueError, RecursionError):
        return None
    match request:
        case {"tool": str(tool)} if isinstance(args := request.get("args", {}), dict):
            return tool, args
    return None


def parse_entry(entry: Any, parts: PartReader) -> Sent | Received:
    match entry:
        case {"to": str(party), "message": {"type": str(), "observation": dict()} as message}:
            return Sent(party, message)
        case {"from": str(party), "line": [str(head), {"part": _} as rest]}:
            parts.check(rest)
            return Received(party, [head, rest], parts=parts)
        case {"from": str(party), "line": list(pieces)} if all(map(_is_piece, pieces)):
            return Received(party, pieces)
    raise ValueError("not an entry of a transcript")


def _is_piece(piece: object) -> bool:
    match piece:
        case str() | {"frame": str()}:
            return True
        case {"base64": str(encoded)}:
            return b64encode(b64decode(encoded)).decode() == encoded
    return False
