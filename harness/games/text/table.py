"""The ports of a text game: one set for each seat, over a run of matches."""

import asyncio
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.base.errors import FogboxError, GameError, InfraError
from harness.core.actions import Action, Play
from harness.core.ports import GameFacts, Glance, HiddenState, Params, Ports
from harness.core.scene import Scene, Status
from harness.games.text.match import Match
from harness.seeds import Seeds


@contextmanager
def _games_own_code() -> Iterator[None]:
    """An exception in a game's rules is the game's fault, named with its line."""
    try:
        yield
    except FogboxError:
        raise
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = f"line {last.lineno} of {Path(last.filename).name}"
        raise GameError(f"The game's rules raised, at {place}, {error!r:.300}") from error


class Table:
    """A run's matches. Seat 0 deals them, and each seat can be driven by a loop of its own."""

    def __init__(self, deal: Callable[[Seeds, Params], Match], seats: int) -> None:
        self.deal = deal
        self.seats = tuple(TextPorts(self, number) for number in range(seats))
        self._changed = asyncio.Event()

    def ports(self, seat: int = 0) -> Ports:
        own, later = self.seats[seat], self.seats[seat + 1 :]
        return Ports(own, own, own, lambda: own.match, later[0] if later else None)

    def notify(self) -> None:
        self._changed.set()

    async def until(self, ready: Callable[[], bool]) -> None:
        while not ready():
            self._changed.clear()
            await self._changed.wait()


class TextPorts:
    """Player, control and oracle for one seat."""

    def __init__(self, table: Table, number: int) -> None:
        self.table = table
        self._number = number
        self._match: Match | None = None
        self._dealt: deque[Match] = deque()
        self._closed = False

    @property
    def match(self) -> Match:
        if self._match is None:
            raise InfraError("The text game was used before its reset")
        return self._match

    async def reset(self, seeds: Seeds, params: Params) -> str:
        """Seat 1 waits for seat 0's next deal, and its own arguments play no part."""
        self.leave()
        dealer = self.table.seats[0]
        if self is dealer:
            with _games_own_code():
                match = self.table.deal(seeds, params)
            for seat in self.table.seats:
                seat._dealt.append(match)
                if seat._closed:
                    match.forfeit(seat._number)
            self.table.notify()
        if not await self.has_next_match():
            raise InfraError("The first seat left before it dealt another game")
        self._match = self._dealt.popleft()
        with _games_own_code():
            return self._match.prompt(self._number)

    async def has_next_match(self) -> bool:
        """Waits until the first seat deals another, or leaves."""
        await self.table.until(lambda: bool(self._dealt) or self.table.seats[0]._closed)
        return bool(self._dealt)

    async def resign(self) -> None:
        """Forfeit on this seat's own turn, so that what the other sees never depends on timing."""
        await self._own_turn()
        self.leave()

    async def act(self, action: Action) -> None:
        if isinstance(action, Play):
            await self._own_turn()
            with _games_own_code():
                self.match.play(self._number, action.move)
            self.table.notify()

    async def observe(self) -> Scene:
        """Waits until this seat is to move, or the game is over."""
        await self._own_turn()
        with _games_own_code():
            return Scene(text=self.match.read(self._number), draws=self.match.draws())

    async def close(self) -> None:
        self._closed = True
        for match in self._dealt:
            match.forfeit(self._number)
        self.leave()

    def leave(self) -> None:
        if self._match:
            self._match.forfeit(self._number)
        self.table.notify()

    def facts(self) -> GameFacts:
        return GameFacts()

    async def status(self) -> Status:
        return self.match.status(self._number)

    async def hidden_state(self) -> HiddenState:
        with _games_own_code():
            return self.match.hidden_state(self._number)

    async def glance(self) -> Glance:
        """These rules are Fogbox's own, and only copy their state."""
        with _games_own_code():
            return Glance(self.match.hidden_state(self._number))

    async def solution(self) -> str | None:
        solution = self.match.solution()
        return solution.text if solution else None

    async def _own_turn(self) -> None:
        await self.table.until(lambda: self.match.turn in (self._number, None))
