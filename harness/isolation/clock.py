"""The clock for a sandbox's time limits. It stands still while others keep it from running."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from harness.isolation.usage import ProcessorUse, own_busy_seconds, wanted_between

# The kernel is asked after this much waiting, so a quick answer costs nothing.
_LOOK_SECONDS = 0.25
_SHORTEST_LOOK = 0.05


class SandboxClock:
    """Real time, less what the sandbox lost to others while the host was waiting for it.

    It loses the time for which it was ready to run, beyond what its work would have taken alone
    on its `cpus`. So sleep counts in full, and so does a crowd of its own processes.
    """

    def __init__(self, usage: Callable[[], ProcessorUse], cpus: float) -> None:
        self._usage = usage
        self._cpus = cpus
        self._lost = 0.0
        self._waits = 0
        self._counted_to = 0.0
        # Since the last look: all waiting, and the part that ended in an answer.
        self._waited = self._answered = 0.0
        self._seen = ProcessorUse({})
        self._surplus = 0.0
        self._looked_at, self._host_busy = time.monotonic(), own_busy_seconds()

    def now(self) -> float:
        return time.monotonic() - self._lost

    @asynccontextmanager
    async def timeout(self, seconds: float) -> AsyncIterator[None]:
        """As `asyncio.timeout`, by this clock."""
        loop, deadline = asyncio.get_running_loop(), self.now() + seconds
        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            self._count_waiting()
            if self._waited >= _SHORTEST_LOOK:
                self._look()
            if (left := deadline - self.now()) <= 0:
                limit.reschedule(0)
            else:
                timer = loop.call_later(min(max(left, _SHORTEST_LOOK), _LOOK_SECONDS), check)

        async with asyncio.timeout(None) as limit:
            if not self._waits:
                self._counted_to = time.monotonic()
            self._waits += 1
            timer = loop.call_later(min(seconds, _LOOK_SECONDS), check)
            try:
                yield
            finally:
                timer.cancel()
                self._waits -= 1
                self._end_wait()

    def _count_waiting(self) -> float:
        before, self._counted_to = self._counted_to, time.monotonic()
        # A longer gap means that the host stood still, so the sandbox could not be heard.
        waited = min(self._counted_to - before, 2 * _LOOK_SECONDS)
        self._lost += self._counted_to - before - waited
        self._waited += waited
        return waited

    def _end_wait(self) -> None:
        self._answered += self._count_waiting()
        if self._waited >= _LOOK_SECONDS:
            self._look()

    def _look(self) -> None:
        waited, seen = self._waited, self._usage()
        ran, wanted = wanted_between(self._seen, seen, waited)
        # A long wait for a processor is reported at its end, so some is kept for the next look.
        asked = sum(wanted) + self._surplus
        ready = min(waited, asked)
        self._surplus = min(waited, asked - ready)
        side_by_side = max(1.0, sum(min(1.0, each / waited) for each in wanted))
        alone = ran / min(self._cpus, seen.cores, side_by_side)
        unread = self._answered * self._host_share()
        self._lost += max(0.0, min(waited, ready + unread) - alone)
        self._seen, self._waited, self._answered = seen, 0.0, 0.0

    def _host_share(self) -> float:
        """The share of the time since the last look in which the host could not read an answer."""
        then, busy = self._looked_at, self._host_busy
        self._looked_at, self._host_busy = time.monotonic(), own_busy_seconds()
        return min(1.0, (self._host_busy - busy) / (self._looked_at - then))
