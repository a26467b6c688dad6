"""Sealed messages. An import rule lets the broker alone use this module."""

import json
from collections.abc import Mapping
from weakref import WeakKeyDictionary

from harness.broker.message import Message

SEALED: WeakKeyDictionary[Message, bytes] = WeakKeyDictionary()
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def seal(fields: Mapping[str, object]) -> Message:
    message = Message()
    SEALED[message] = _encode(fields).encode() + b"\n"
    return message
