"""Conversations for training, in the form that TRL's trainers load."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.export.conversations import Asked, Requests, conversations, with_images_from_user
from harness.export.runs import ExportedRun
from harness.models.chat import Image, ToolCall, Turn


def write_chat(path: Path, runs: Iterable[ExportedRun]) -> int:
    """Returns the number of conversations.

    A trainer takes a file with `images` for a vision model's, and a text model's template takes
    only strings, so the whole file has one form or the other.
    """
    has_images, count = False, 0
    with path.open("w", encoding="utf-8") as file:
        for run in runs:
            attempt = run.attempt
            result = {"success": attempt.success == 1, "score": attempt.score}
            about = run.names() | result | {"model": run.record.header.agent.model}
            requests = Requests(run.record)
            for asked in conversations(run.record, requests):
                example = _example(asked) | about | {"hacked": attempt.hacked}
                has_images, count = has_images or bool(example["images"]), count + 1
                file.write(requests.with_images(json.dumps(example)) + "\n")
    if not has_images:
        with path.open(encoding="utf-8") as draft:
            path.unlink()
            with path.open("w", encoding="utf-8") as file:
                file.writelines(map(_as_text_only, draft))
    return count


def _example(asked: Asked) -> dict[str, Any]:
    turns = list(with_images_from_user(asked.turns))
    return {
        "messages": list(map(_message, turns)),
        "images": [image.url for turn in turns for image in turn.images],
        "tools": [{"type": "function", "function": each} for each in asked.chat.functions],
    }


def _message(turn: Turn) -> dict[str, Any]:
    parts = [
        {"type": "image"} if isinstance(part, Image) else {"type": "text", "text": part}
        # Templates look at a message's first part, so there is always one.
        for part in turn.parts or [""]
    ]
    message: dict[str, Any] = {"role": turn.role, "content": parts}
    if turn.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": function_of(call)}
            for call in turn.calls
        ]
    if turn.answers:
        message |= {"name": turn.answers.name, "tool_call_id": turn.answers.id}
    return message


def function_of(call: ToolCall) -> dict[str, Any]:
    """Arguments that a model garbled stay the text that it wrote."""
    try:
        return {"name": call.name, "arguments": json.loads(call.arguments or "{}")}
    except (ValueError, RecursionError):
        return {"name": call.name, "arguments": call.arguments}


def _as_text_only(line: str) -> str:
    example = json.loads(line)
    del example["images"]
    for message in example["messages"]:
        message["content"] = "\n".join(part["text"] for part in message["content"])
    return json.dumps(example) + "\n"
