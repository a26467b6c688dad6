"""One process's requests to models, in a suite whose number of workers finds itself."""

import asyncio
import math
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from harness.models.failures import Overload
from harness.models.window import Sent, Window

# A model that has not been asked for this long sets no limit on the runs, which may all be others'.
_IDLE_SECONDS = 30.0


class Demand(NamedTuple):
    """How many runs are waiting for a provider's reply, and how many the providers can serve."""

    waiting: int = 0
    most: float = math.inf


class Lane:
    """The requests to one model. Those beyond its window wait here, in order, and not there."""

    def __init__(self) -> None:
        self.window = Window()
        self.admitted = self.in_flight = 0
        self.held: deque[asyncio.Future[None]] = deque()
        self.used_at = -math.inf

    @asynccontextmanager
    async def turn(self, *, is_urgent: bool, goes_first: bool) -> AsyncIterator[None]:
        turn = asyncio.Future[None]()
        if is_urgent:
            self._admit(turn)
        else:
            self.held.insert(0 if goes_first else len(self.held), turn)
            self.admit_held()
        try:
            await asyncio.shield(turn)
            yield
        finally:
            if turn.done():
                self.admitted -= 1
            else:
                self.held.remove(turn)
            self.used_at = time.monotonic()
            self.admit_held()

    @contextmanager
    def watching(self, *, is_control: bool) -> Iterator[None]:
        """A control is short, so its time says nothing of a queue."""
        self.in_flight += 1
        sent = Sent(time.monotonic(), self.in_flight)
        try:
            yield
            if not is_control:
                self.window.note_reply(sent, time.monotonic())
        except Overload:
            self.window.note_overload(sent, time.monotonic())
            raise
        finally:
            self.in_flight -= 1

    def admit_held(self) -> None:
        while self.held and self.admitted < self.window.size(time.monotonic()):
            self._admit(self.held.popleft())

    def _admit(self, turn: asyncio.Future[None]) -> None:
        self.admitted += 1
        turn.set_result(None)


class Traffic:
    def __init__(self) -> None:
        self.lanes: dict[tuple[str, str], Lane] = defaultdict(Lane)

    def demand(self) -> Demand:
        """Call it often: it also lets requests through a window that time has widened."""
        now, lanes = time.monotonic(), self.lanes.values()
        for lane in lanes:
            lane.admit_held()
        asking = {lane: lane.admitted + len(lane.held) for lane in lanes}
        limits = (
            lane.window.size(now) + sum(asking.values()) - own
            for lane, own in asking.items()
            if own or now - lane.used_at < _IDLE_SECONDS
        )
        return Demand(sum(lane.in_flight for lane in lanes), min(limits, default=math.inf))


# Set for a run's task by the worker that plays it. Without it, no request is held back.
TRAFFIC: ContextVar[Traffic | None] = ContextVar("traffic", default=None)
