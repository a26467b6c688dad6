"""What a game hands to the broker. Nothing here crosses until the projection picks it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue


@dataclass(frozen=True)
class DomNode:
    """One painted thing. `box` is left, top, width and height in screenshot pixels."""

    ref: str
    role: str
    text: str
    box: tuple[int, int, int, int]


@dataclass(frozen=True)
class Status:
    done: bool = False
    success: bool = False
    score: float = 0


@dataclass(frozen=True)
class Scene:
    """The game at one moment. `shown` and `events` come from game code and are not trusted."""

    screenshot: bytes | None = None
    dom: Sequence[DomNode] | None = None
    html: str | None = None
    text: str | None = None
    shown: Mapping[str, JsonValue] = field(default_factory=dict)
    events: Sequence[JsonValue] = ()


@dataclass(frozen=True)
class Surface:
    """How a game narrows a manifest's tools. `None` narrows nothing."""

    kind: Literal["browser", "text"]
    viewport: tuple[int, int] | None = None
    tools: frozenset[str] | None = None
    keys: frozenset[str] | None = None
