"""A recorded model request as turns of text and images, whichever provider's form it has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

_SYSTEM = ("system", "instructions", "system_instruction", "systemInstruction")
_TURNS = ("messages", "input", "contents")
_REPLIES = ("choices", "candidates", "output", "content")
_HOLDERS = ("message", "content", "parts", "text", "output", "tool_calls", "summary", "thinking")
_FRAME = re.compile(r"(?:data:image/\w+;base64,)?(sha256:[0-9a-f]{64})")
_MAX_DEPTH = 12


class Part(NamedTuple):
    kind: Literal["text", "image", "call", "data"]
    value: Any


class ShownTurn(NamedTuple):
    role: str
    parts: list[Part]


@dataclass(frozen=True)
class ModelExchange:
    """A model request and its reply. `settings` is the rest of the request, such as its tools."""

    entry: dict[str, Any]
    turns: list[ShownTurn]
    settings: dict[str, Any]
    reply: list[Part]


def read_exchange(entry: dict[str, Any]) -> ModelExchange:
    request, response = _fields(entry.get("request")), _fields(entry.get("response"))
    settings = request | _fields(request.get("config"))
    settings.pop("config", None)
    turns = [
        ShownTurn("system", list(_parts(settings.pop(key)))) for key in _SYSTEM if key in settings
    ]
    for key in _TURNS:
        if isinstance(settings.get(key), list):
            for item in settings.pop(key):
                role = _fields(item).get("role") or _fields(item).get("type") or "turn"
                turns.append(ShownTurn(str(role), list(_parts(item))))
    reply = next((response[key] for key in _REPLIES if key in response), response)
    return ModelExchange(entry, turns, settings, list(_parts(reply)))


def _fields(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _parts(value: Any, depth: int = 0) -> Iterator[Part]:
    if not value:
        return
    if isinstance(value, str):
        yield Part("text", value)
    elif depth > _MAX_DEPTH:
        yield Part("data", value)
    elif isinstance(value, list):
        for each in value:
            yield from _parts(each, depth + 1)
    elif held := [value[key] for key in _HOLDERS if _fields(value).get(key)]:
        yield from _parts(held, depth + 1)
    elif call := _call(_fields(value)):
        yield Part("call", call)
    else:
        images = [Part("image", name) for name in _frames(value, depth)]
        is_only_image = "image" in str(_fields(value).get("type")) or "inline" in str(value)[:12]
        if not (images and is_only_image):
            yield Part("data", value)
        yield from images


def _call(value: dict[str, Any]) -> tuple[str, Any] | None:
    call = _fields(value.get("function") or value.get("functionCall")) or value
    arguments = [call[key] for key in ("arguments", "args", "input") if key in call]
    return (str(call["name"]), arguments[0]) if "name" in call and arguments else None


def _frames(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and (match := _FRAME.fullmatch(value)):
        yield match[1]
    elif isinstance(value, dict | list) and depth <= _MAX_DEPTH:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _frames(each, depth + 1)
