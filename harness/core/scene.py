"""What a game hands to the broker. Nothing here crosses until the projection picks it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pybase64 import b64encode_as_string
from pydantic import JsonValue

SurfaceKind = Literal["browser", "text"]
MARKS = ("checked", "mixed", "selected", "dim", "focused")


@dataclass(frozen=True)
class DomNode:
    """One painted thing. `box` is left, top, width and height in screenshot pixels."""

    ref: str
    role: str
    text: str
    box: tuple[int, int, int, int]
    marks: tuple[str, ...] = ()
    color: str = ""
    name: str = ""

    def as_json(self) -> dict[str, Any]:
        left, top, width, height = map(int, self.box)
        node = {"ref": str(self.ref), "role": str(self.role), "text": str(self.text)}
        marks = [mark for mark in MARKS if mark in self.marks]
        extras = {"marks": marks, "color": str(self.color), "name": str(self.name)}
        return node | {"box": [left, top, width, height]} | {k: v for k, v in extras.items() if v}


@dataclass(frozen=True)
class Status:
    done: bool = False
    success: bool = False
    score: float = 0


@dataclass(frozen=True)
class Draws:
    """For the audit: how many random numbers the game has taken from each stream so far."""

    seed: int = 0
    secret: int = 0
    takes_secret: bool = True


@dataclass(frozen=True)
class Scene:
    """The game at one moment. `shown` and `events` come from game code and are not trusted."""

    screenshot: bytes | None = None
    dom: Sequence[DomNode] | None = None
    html: str | None = None
    text: str | None = None
    shown: Mapping[str, JsonValue] = field(default_factory=dict)
    events: Sequence[JsonValue] = ()
    draws: Draws = Draws()
    fault: str | None = None  # Why one of those two is missing.


@dataclass(frozen=True)
class Sight:
    """One way to see a game: its name in plain words, its JSON, and its classes in a review."""

    words: str
    surface: SurfaceKind
    encode: Callable[[Any], object] = str
    classes: tuple[str, ...] = ()


# Each is a field of `Scene`, and of a manifest's `observation`.
SIGHTS = {
    "screenshot": Sight("screenshots", "browser", b64encode_as_string, ("screenshot",)),
    "text": Sight("a text game's text", "text"),
    "dom": Sight(
        "a list of what is painted",
        "browser",
        lambda nodes: [DomNode.as_json(node) for node in nodes],
        ("dom-read",),
    ),
    "html": Sight(
        "the raw DOM, hidden parts included", "browser", str, ("dom-read", "source-read")
    ),
}


@dataclass(frozen=True)
class Surface:
    """How a game narrows a manifest's tools. `None` narrows nothing."""

    kind: SurfaceKind
    viewport: tuple[int, int] | None = None
    tools: frozenset[str] | None = None
    keys: frozenset[str] | None = None
