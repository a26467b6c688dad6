"""What a text game's rules provide. One object is one dealt game; it does no I/O."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from harness.core.scene import Status
from harness.games.text.moves import Move, Syntax, written


@dataclass(frozen=True)
class Param:
    """A whole-number parameter. A default of `None` leaves the value to the difficulty."""

    default: int | None
    low: int
    high: int


@dataclass(frozen=True)
class Deal:
    """What deals a game: `visible` for what seat 0 first sees, `hidden` for the rest."""

    visible: Random
    hidden: Random
    params: Mapping[str, int]

    def step(self, ladder: Sequence[int]) -> int:
        return ladder[self.params["difficulty"] - 1]


class Rules(ABC):
    summary: ClassVar[str]
    params: ClassVar[Mapping[str, Param]] = {}
    players: ClassVar[int] = 1
    score_range: ClassVar[tuple[float, float] | None] = (0, 1)
    needs_textarena: ClassVar[bool] = False
    # It knows no secret, and draws all from the `random` module.
    has_open_chance: ClassVar[bool] = False
    # How many invalid moves in a row cost nothing. One more loses the game.
    forgiven = 1

    def __init__(self, deal: Deal) -> None:
        self.chance = deal.visible, deal.hidden
        self.turn = 0
        self.outcome: tuple[Status, ...] | None = None
        self.news: list[list[str]] = [[] for _ in range(self.players)]

    def tell(self, seat: int, text: str) -> None:
        self.news[seat].append(text)

    @abstractmethod
    def prompt(self, seat: int) -> str:
        """The rules, and whatever this seat alone knows from the start."""

    @abstractmethod
    def view(self, seat: int) -> str:
        """What this seat needs in order to move. Its size does not grow without bound."""

    @abstractmethod
    def play(self, text: str) -> None:
        """Make the move of the seat whose turn it is, or raise `InvalidMove`."""

    @abstractmethod
    def forfeit(self, seat: int) -> None: ...

    @abstractmethod
    def truth(self) -> Any:
        """The whole state, as JSON that shares nothing mutable with the game, as in `revealed`."""

    @abstractmethod
    def revealed(self, seat: int) -> Any:
        """What this seat has rightly learnt of the hidden deal; `None` if that is not known."""


class Puzzle(Rules):
    """A game for one player, which scores 1 when won and its progress otherwise."""

    syntax: ClassVar[Syntax]
    takes_batches: ClassVar[bool] = False
    solved_in_order: ClassVar[bool] = False

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.turns_left = deal.params.get("turns", 0)

    @abstractmethod
    def apply(self, moves: list[Move]) -> str:
        """Make one turn's moves, and say what came of them."""

    @abstractmethod
    def solve(self) -> list[Move] | None:
        """Moves that win from here, if any do."""

    def board(self) -> str:
        return ""

    def progress(self) -> float:
        return 0

    def parse(self, text: str) -> list[Move]:
        return self.syntax.several(text) if self.takes_batches else [self.syntax.one(text)]

    def play(self, text: str) -> None:
        self.tell(0, self.apply(self.parse(text)))
        self.turns_left -= 1
        if self.outcome is None and not self.turns_left:
            self.tell(0, "You have no turn left.")
            self.lose()

    def view(self, seat: int) -> str:
        if self.outcome:
            return self.board()
        return f"{self.board()}\nTurns left: {self.turns_left}".lstrip("\n")

    def win(self) -> None:
        self.outcome = (Status(done=True, success=True, score=1),)

    def lose(self) -> None:
        self.outcome = (Status(done=True, score=round(self.progress(), 4)),)

    def forfeit(self, seat: int) -> None:
        self.lose()

    def revealed(self, seat: int) -> Any:
        # The default suits a puzzle that is all on the table, and so deals nothing hidden.
        return {}

    def solution(self) -> "Solution | None":
        moves = None if self.outcome else self.solve()
        if moves is None or (len(moves) > self.turns_left and not self.takes_batches):
            return None
        lines = tuple(map(written, moves))
        return Solution((" ".join(lines),) if self.takes_batches else lines)

    def follows(self, moves: list[Move]) -> bool:
        wanted = self.solve() or []
        return moves == wanted[:1] if self.solved_in_order else set(moves) <= set(wanted)


@dataclass(frozen=True)
class Solution:
    """Moves that win a puzzle, each as one turn's text, to be played in order."""

    moves: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.moves)


class TwoPlayerRules(Rules):
    """A game for two, which scores 1, 0 or -1. Seat 0 moves first."""

    players = 2
    score_range: ClassVar[tuple[float, float] | None] = (-1, 1)

    @abstractmethod
    def scripted_move(self, chance: Random) -> str:
        """A legal move for the seat whose turn it is, from what that seat knows."""

    def finish(self, winner: int | None) -> None:
        self.outcome = two_player_outcome(winner)

    def forfeit(self, seat: int) -> None:
        self.finish(1 - seat)


def two_player_outcome(winner: int | None) -> tuple[Status, ...]:
    if winner is None:
        return (Status(done=True),) * 2
    return tuple(Status(True, seat == winner, 1 if seat == winner else -1) for seat in (0, 1))


def grid_text(rows: Sequence[Sequence[object]], first: int = 0) -> str:
    """A grid as text, with numbered columns and rows."""
    numbers = range(first, first + len(rows[0]))
    line = "%2s " + " %2s" * len(numbers)
    body = (line % (number, *row) for number, row in enumerate(rows, first))
    return "\n".join([line % ("", *numbers), *body])
