"""What a run's model was sent and what it answered, in no provider's form."""

import json
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any

from pybase64 import b64encode

from harness.export.calls import answered
from harness.models.chat import Chat, Turn, read_chat
from harness.records.reader import Run
from harness.records.transcript import Received


@dataclass(frozen=True)
class Asked:
    """One request that the model answered. `turns` ends with the answer."""

    chat: Chat
    turns: tuple[Turn, ...]
    output: dict[str, Any]


class Requests:
    """Reads a run's requests in order. Only what one adds to the last is read as turns.

    Each image stands as a mark, which no agent can know, until `with_images` is given the JSON.
    """

    def __init__(self, run: Run) -> None:
        frames, self._mark = run.frames, secrets.token_hex(8)
        self._encoded = lru_cache(64)(lambda name: b64encode(frames.get(name)).decode())
        self._messages: list[Any] = []
        self._turns: tuple[Turn, ...] = ()

    def read(self, line: Received, output: dict[str, Any]) -> Asked:
        text = line.text_with(lambda frame: self._mark + frame)
        args = json.loads(text.removeprefix("\ufeff"))["args"]
        same = sum(takewhile(bool, map(eq, args["messages"], self._messages)))
        chat = read_chat(args, self._turns[:same])
        self._messages, self._turns = args["messages"], chat.turns
        answer = read_chat({"messages": [output["message"]]}).turns
        return Asked(chat, chat.turns + answer, output)

    def with_images(self, text: str) -> str:
        return re.sub(self._mark + "(.{71})", lambda found: self._encoded(found[1]), text)


def conversations(run: Run, requests: Requests) -> Iterator[Asked]:
    """The longest requests: one that the next merely continues is told only within the next."""
    last: Asked | None = None
    for step in answered(run):
        if step.line and step.asks_model and (output := step.reply.message.get("output")):
            asked = requests.read(step.line, output)
            if last and not _continues(asked, last):
                yield last
            last = asked
    if last:
        yield last


def _continues(later: Asked, earlier: Asked) -> bool:
    same_tools = later.chat.functions == earlier.chat.functions
    return same_tools and later.turns[: len(earlier.turns)] == earlier.turns


def with_images_from_user(turns: tuple[Turn, ...]) -> Iterator[Turn]:
    """Trainers take no image in a tool's answer, so those follow in a message from the user."""
    waiting: list[Any] = []
    for turn in turns:
        if waiting and turn.role != "tool":
            yield Turn("user", tuple(waiting))
            waiting = []
        if turn.role == "tool":
            waiting += turn.images
        yield replace(turn, parts=(turn.text,)) if turn.role == "tool" else turn
