"""The three ports that every game offers, in a browser or in text.

Any method raises `InfraError` (`PageError` for a hung or crashed page) when the game fails.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from pydantic import JsonValue

from harness.core.actions import Action
from harness.core.scene import Scene, Status, Surface
from harness.seeds import Seeds

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

Params = Mapping[str, JsonValue]


@dataclass(frozen=True)
class Setup:
    """What the manifest asks of a game, so that it takes no view that cannot cross."""

    screenshot: bool = True
    dom: bool = False
    html: bool = False
    time_mode: Literal["stepped", "realtime"] = "stepped"


@dataclass(frozen=True)
class HiddenState:
    """For the host's record only. A game without `revealed()` has `declares_revealed` false."""

    truth: JsonValue
    revealed: JsonValue = None
    declares_revealed: bool = False


@dataclass(frozen=True)
class GameFacts:
    """For the record: the browser, and what the game used that ticks do not step."""

    browser: str | None = None
    browser_sandbox: bool | None = None
    unstepped: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ()


class Player(Protocol):
    async def act(self, action: Action) -> str | None:
        """Perform the action and let its ticks pass. Only `Evaluate` returns text."""

    async def observe(self) -> Scene:
        """The scene now, with the events since the last one. Takes no game time."""


class Control(Protocol):
    async def reset(self, seeds: Seeds, params: Params) -> str:
        """Begin a game that keeps nothing of an earlier one, and return its goal."""

    async def close(self) -> None: ...

    def facts(self) -> GameFacts: ...


class Oracle(Protocol):
    async def status(self) -> Status:
        """As of the latest `observe`. On the reply's path, so it never evaluates truth."""

    async def hidden_state(self) -> HiddenState:
        """Asked for after the reply has been sent."""

    async def solution(self) -> str | None:
        """Text that solves the game from here, where the game can give one."""


@dataclass(frozen=True)
class Ports:
    player: Player
    control: Control
    oracle: Oracle


@dataclass(frozen=True)
class GameInfo:
    """`source` finds the game again: its stock name, or its folder's absolute path."""

    name: str
    version: str
    source: str
    summary: str
    build_hash: str
    surface: Surface
    score_range: tuple[float, float] | None = None
    folders: tuple[Path, ...] = ()
    default_params: Params = field(default_factory=dict)


class Game(Protocol):
    """A game that has been found and checked, but not started."""

    @property
    def info(self) -> GameInfo: ...

    def check_params(self, params: Params) -> Params:
        """The given parameters over the defaults, or `InputError`."""

    async def open(self, setup: Setup, chromium: "Chromium") -> Ports:
        """`chromium` starts on first use, so a text game starts no browser."""
