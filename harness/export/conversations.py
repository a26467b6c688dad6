"""What a run's model was sent and what it answered, in no provider's form."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from harness.export.calls import answered
from harness.models.chat import Chat, Turn, read_chat
from harness.records.reader import Run


@dataclass(frozen=True)
class Asked:
    """One request that the model answered. `turns` ends with the answer."""

    chat: Chat
    turns: tuple[Turn, ...]
    output: dict[str, Any]


def read_asked(line: bytes, output: dict[str, Any]) -> Asked:
    args = json.loads(line)["args"]
    chat = read_chat(args)
    answer = read_chat({"messages": [output["message"]]}).turns
    return Asked(chat, chat.turns + answer, output)


def requests_of(run: Run) -> Iterator[Asked]:
    for step in answered(run):
        output = step.reply.message.get("output")
        if step.line and step.known.tool == "model" and output:
            yield read_asked(step.line.wire_bytes(run.frames), output)


def conversations(run: Run) -> Iterator[Asked]:
    """The longest requests: one that the next merely continues is told only within the next."""
    last: Asked | None = None
    for asked in requests_of(run):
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
