"""Write an agent in ten lines. Importing this sends `print` to the agent's log.

from sandbox.sdk import games

for game in games():
    while not game.over:
        game.call("press", key="ArrowUp")
"""

import json
import os
import sys
from binascii import a2b_base64
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]

# The protocol keeps its own descriptors, so child processes and C code cannot disturb it.
_replies = os.fdopen(os.dup(0), "rb", buffering=1 << 16)
_calls = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.stdout = sys.stderr


class GameOver(Exception):
    """A call was made after the game had ended."""


def receive() -> Message | None:
    """The host's next message, or None once the run is over."""
    line = _replies.readline()
    return json.loads(line) if line else None


def send_line(line: str) -> None:
    _calls.write(line.encode() + b"\n")
    _calls.flush()


def exchange(tool: str, args: Message) -> Message:
    """Make one call and wait for its reply."""
    send_line(json.dumps({"tool": tool, "args": args}, default=_plain))
    if (reply := receive()) is None:
        raise GameOver("the host has closed the run")
    return reply


def _plain(value: Any) -> Any:
    # Coordinates worked out with numpy are its scalars and arrays.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


class Game:
    """One game, as of the latest reply."""

    def __init__(self, start: Message) -> None:
        self.goal: str = start["goal"]
        self.tools: dict[str, Message] = {tool["name"]: tool for tool in start["tools"]}
        self.observation: Message = start["observation"]
        self.events: list[Message] = []
        self.accepted = True
        self.output: Any = None
        self.over = False

    def call(self, tool: str, /, **args: Any) -> Message:
        """Call a tool and return the whole reply. `accepted` tells whether it was refused."""
        if self.over:
            raise GameOver(f"`{tool}` was called after the game had ended")
        reply = exchange(tool, args)
        self.observation = reply["observation"]
        self.events = reply["events"]
        self.accepted = (reply["error"] or {}).get("code") not in ("unsupported_action", "timeout")
        self.output = reply["output"]
        self.over = reply["type"] == "end"
        return reply

    @property
    def screenshot(self) -> bytes:
        """A PNG file."""
        return a2b_base64(self.observation["screenshot"])

    @property
    def dom(self) -> list[Message]:
        """Empty unless the track gives a DOM view."""
        nodes: list[Message] = self.observation.get("dom", [])
        return nodes

    @property
    def text(self) -> str:
        """Empty unless this is a text game."""
        text: str = self.observation.get("text", "")
        return text


def games() -> Iterator[Game]:
    """Each game of the run. A game that is left before its end is stopped."""
    while start := receive():
        game = Game(start)
        yield game
        if not game.over:
            game.call("stop")
