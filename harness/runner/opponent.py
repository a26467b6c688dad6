"""The second seat of a two-player game, where an agent takes the place of the script."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from harness.base.errors import AgentError, InfraError
from harness.core.ports import Ports
from harness.games.text.table import TextPorts
from harness.records.transcript import OPPONENT, log_of
from harness.records.writer import Journal
from harness.seeds import Seeds


@dataclass(frozen=True)
class OpponentJournal:
    """One transcript for both players, and host-only logs apart."""

    inner: Journal

    def sent(self, party: str, data: bytes) -> None:
        self.inner.sent(party, data)

    def received(self, party: str, line: bytes) -> None:
        self.inner.received(party, line)

    def append(self, log: str, entry: Mapping[str, object]) -> None:
        self.inner.append(log_of(OPPONENT, log), entry)


class Opponent:
    """The seats take strict turns, so a run with two agents repeats like any other.

    An opponent that has failed forfeits that game and each later one, at its first turn in it.
    """

    def __init__(self, subject: Ports) -> None:
        if not isinstance(subject.control, TextPorts):
            raise InfraError("Only a text game has a second seat")
        self._dealer = subject.control
        self._seat = self._dealer.table.seats[1]
        self.ports = self._dealer.table.ports(1)
        self.fault: AgentError | None = None
        self._failure: Exception | None = None
        self._task: asyncio.Task[None] | None = None

    def sit(
        self,
        play: Callable[[Seeds], Awaitable[object]],
        is_present: Callable[[], bool],
        root: int,
    ) -> None:
        """`play` plays one game on `ports`, and is called for each deal while `is_present`."""
        self._task = asyncio.create_task(self._take_part(play, is_present, root))

    def raise_failure(self) -> None:
        """What went wrong on the host's side is no forfeit, and leaves the run without a result."""
        if self._failure:
            raise self._failure

    async def finish(self) -> None:
        """The subject leaves the table. Waits until the opponent has heard how its games ended."""
        await self._dealer.close()
        if self._task:
            await self._task
        self.raise_failure()

    async def cancel(self) -> None:
        if self._task and self._task.cancel():
            with suppress(asyncio.CancelledError):
                await self._task

    async def _take_part(
        self, play: Callable[[Seeds], Awaitable[object]], is_present: Callable[[], bool], root: int
    ) -> None:
        index = 0
        while await self._seat.has_next_match():
            seeds, index = Seeds.from_root(root, index), index + 1
            try:
                if self.fault or self._failure or not is_present():
                    await self._seat.reset(seeds, {})
                else:
                    await play(seeds)
            except AgentError as error:
                self.fault = error
            except Exception as error:  # the subject must not be left waiting for a move
                self._failure = error
            await self._seat.resign()
