"""What a player can do to a game. Field names are the tools' parameter names."""

from dataclasses import dataclass
from typing import Literal

TICKS_PER_SECOND = 60
DEFAULT_TICKS = 6


@dataclass(frozen=True, kw_only=True)
class Action:
    """Takes exactly `ticks` of game time, and leaves no key or button down."""

    ticks: int = DEFAULT_TICKS


@dataclass(frozen=True, kw_only=True)
class Press(Action):
    """Holds one key or a chord for all of its ticks. Space is `" "`."""

    key: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Pointer(Action):
    hold: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Click(Pointer):
    """At `x, y`, or at the `ref` of the latest DOM view. A stale `ref` only lets time pass."""

    x: float | None = None
    y: float | None = None
    ref: str | None = None
    button: Literal["left", "middle", "right"] = "left"
    count: int = 1


@dataclass(frozen=True, kw_only=True)
class Hover(Pointer):
    """To `x, y` or a `ref`, or by `dx, dy`, which also works under pointer lock."""

    x: float | None = None
    y: float | None = None
    ref: str | None = None
    dx: float | None = None
    dy: float | None = None


@dataclass(frozen=True)
class Point:
    x: float
    y: float


@dataclass(frozen=True, kw_only=True)
class Drag(Pointer):
    path: tuple[Point, ...]
    button: Literal["left", "middle", "right"] = "left"


@dataclass(frozen=True, kw_only=True)
class Scroll(Pointer):
    """By `dx, dy` pixels, at `x, y`, at a `ref` or where the pointer is."""

    dx: float = 0
    dy: float = 0
    x: float | None = None
    y: float | None = None
    ref: str | None = None


@dataclass(frozen=True, kw_only=True)
class Type(Action):
    text: str


@dataclass(frozen=True, kw_only=True)
class Wait(Action):
    pass


@dataclass(frozen=True, kw_only=True)
class Back(Action):
    """The browser's Back. On the game's first page it only lets time pass."""


@dataclass(frozen=True, kw_only=True)
class Play(Action):
    move: str


@dataclass(frozen=True, kw_only=True)
class Evaluate(Action):
    """Script run in the game's page. Only an unsafe manifest declares it."""

    script: str
    ticks: int = 0


ACTIONS: dict[str, type[Action]] = {
    "press": Press,
    "click": Click,
    "hover": Hover,
    "drag": Drag,
    "scroll": Scroll,
    "type": Type,
    "wait": Wait,
    "play": Play,
    "evaluate": Evaluate,
    "back": Back,
}
