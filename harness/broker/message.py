"""A message that the projection built. Its bytes cannot be changed, extended or imitated."""

import json
from collections.abc import Mapping
from typing import final
from weakref import WeakKeyDictionary


class NotProjected(TypeError):
    """Something other than a projected message was about to be sent."""


@final
class Message:
    """Only a handle: the bytes are kept here, where no later step can append to them."""

    __slots__ = ("__weakref__",)


_SEALED: WeakKeyDictionary[Message, bytes] = WeakKeyDictionary()
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def seal(fields: Mapping[str, object]) -> Message:
    """For the broker alone; a test holds that nothing else imports it."""
    message = Message()
    _SEALED[message] = _encode(fields).encode() + b"\n"
    return message


def wire_bytes(message: Message) -> bytes:
    if type(message) is not Message or message not in _SEALED:
        raise NotProjected(f"only a projected message can be sent, not a {type(message).__name__}")
    return _SEALED[message]
