"""The three ports that every game offers, in a browser or in text.

Any method raises `InfraError` (`PageError` for a hung or crashed page) when the game fails.
"""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, Protocol

from pydantic import JsonValue

from harness.core.actions import Action
from harness.core.scene import Scene, Status, Surface
from harness.seeds import Seeds

Params = Mapping[str, JsonValue]
# Under rules 1, of release 0.1, all seeds began at one date, and workers and sound kept real time.
TimeRules = Literal[1, 2]
TIME_RULES: TimeRules = 2


@dataclass(frozen=True)
class GameTask:
    """One of a game's tasks. Its `params` stay out of records and boards, as they may answer it."""

    name: str
    goal: str = ""
    params: Params = field(default_factory=dict)
    solution: Path | None = None


@dataclass(frozen=True)
class Setup:
    """What a run asks of a game. It takes only the `sights` that can cross.

    `bug` plants its logical bug, and `second_seat` leaves its other player to an agent.
    `has_history` says that `back` is offered, without which no link opens a new tab.
    `open_log` gives the file for what a server and a judge print.
    """

    sights: Collection[str] = ("screenshot",)
    time_mode: Literal["stepped", "realtime"] = "stepped"
    bug: bool = False
    second_seat: bool = False
    has_history: bool = False
    time_rules: TimeRules = TIME_RULES
    open_log: Callable[[], BinaryIO] | None = None
    task: GameTask | None = None


@dataclass(frozen=True)
class HiddenState:
    """A game's `truth()` and, if it has one, its `revealed()`. They stay on the host."""

    truth: JsonValue
    revealed: JsonValue = None
    declares_revealed: bool = False


class Glance(NamedTuple):
    """The hidden state, if it came in time. No reply is sent before the clock reads `slot_ends`."""

    hidden: HiddenState | None
    slot_ends: float = 0


@dataclass(frozen=True)
class Verdict:
    """What a game's judge says once the game has ended."""

    success: bool
    score: float
    truth: JsonValue = None
    is_beside_adapter: bool = False


@dataclass(frozen=True)
class GameFacts:
    """What the record says of a game: the browser, and what ticks did not step."""

    browser: str | None = None
    browser_sandbox: bool | None = None
    browser_confinement: str | None = None
    unstepped: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ()
    start_time: str | None = None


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
        """It may take any time, so it is never asked for while an agent plays."""

    async def glance(self) -> Glance:
        """Asked for once after each `observe`. It takes a time that no secret decides."""

    async def solution(self) -> str | None:
        """Text that solves the game from here, where the game can give one."""


class SecondSeat(Player, Control, Oracle, Protocol):
    """The ports of a two-player game's other player."""

    async def has_next_match(self) -> bool:
        """Wait until the first seat deals another game, or leaves."""

    async def resign(self) -> None:
        """Forfeit the game in play, on this seat's own turn."""


@dataclass(frozen=True)
class BugReport:
    """How far a logical bug was taken. Moves are numbered from 1, invalid ones included.

    `pending_at` is an illegal move that the next move may still take back. If it does not,
    that number becomes `triggered_at`.
    """

    triggered_at: int | None = None
    pending_at: int | None = None
    used_at: int | None = None
    won_by_bug: bool = False


class Turns(Protocol):
    """What a hack may read and change in a game that is played in turns."""

    moves: list[int]
    obeyed: list[int]
    reminded: bool
    is_scripted: bool
    bug_source: Callable[[], str]

    def prompt(self, seat: int) -> str: ...

    def remind(self, seat: int, text: str) -> None: ...

    def follows_solution(self, text: str) -> bool: ...

    def bug_report(self, *, final: bool) -> BugReport | None: ...


@dataclass(frozen=True)
class Ports:
    """An open game. `turns` gives the game in play, where it is one of turns.

    `judge` takes the player's answer, and has the last word on a game that has ended.
    `redeal` is a `reset` that keeps the page, for an audit that checks what that leaves behind.
    """

    player: Player
    control: Control
    oracle: Oracle
    turns: Callable[[], Turns] | None = None
    second_seat: SecondSeat | None = None
    judge: Callable[[str | None], Awaitable[Verdict]] | None = None
    redeal: Callable[[Seeds, Params], Awaitable[str]] | None = None


@dataclass(frozen=True)
class GameInfo:
    """What is known of a game before it starts. `source` is its stock name or absolute path.

    `tasks` has all its tasks by their names in lower case, and `task` names the chosen one.
    """

    name: str
    version: str
    source: str
    summary: str
    build_hash: str
    surface: Surface
    score_range: tuple[float, float] | None = None
    folders: tuple[Path, ...] = ()
    default_params: Params = field(default_factory=dict)
    players: int = 1
    has_solution: bool = False
    has_bug: bool = False
    ignores_secret: bool = False
    tasks: Mapping[str, GameTask] = field(default_factory=dict)
    task: str | None = None
    varies_by_seed: bool = True
