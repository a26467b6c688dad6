"""Tells a page that spins from one that is only slow, and fails every call that waits on it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from harness.base.errors import InfraError, PageError, PageHung

Result = TypeVar("Result")

SPIN_SECONDS = 3.0
SILENCE_SECONDS = 60.0
_LOOK_EVERY = 0.25


class Watchdog:
    """A limit on the page's processor time for one call, which load does not stretch."""

    def __init__(self, processor_time: Callable[[], Awaitable[float]]) -> None:
        self.spin_seconds = SPIN_SECONDS
        self.failure: InfraError | None = None
        self._processor_time = processor_time
        self._calls: dict[asyncio.Future[object], float] = {}
        self._watching = asyncio.create_task(self._watch())

    async def guard(self, work: Awaitable[Result]) -> Result:
        call = asyncio.ensure_future(work)
        self._calls[call] = time.monotonic()  # type: ignore[index]
        if self.failure:
            call.cancel()
        try:
            return await call
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if self.failure and not (task and task.cancelling()):
                raise self.failure from None
            raise
        finally:
            del self._calls[call]  # type: ignore[arg-type]

    def fail(self, failure: InfraError) -> None:
        self.failure = self.failure or failure
        self._watching.cancel()
        for call in self._calls:
            call.cancel()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            oldest = next(iter(self._calls), None)
            if oldest and time.monotonic() - self._calls[oldest] > _LOOK_EVERY:
                await self._follow(oldest)

    async def _follow(self, call: asyncio.Future[object]) -> None:
        began = None
        try:
            async with asyncio.timeout(max(SILENCE_SECONDS, 3 * self.spin_seconds)):
                while not call.done():
                    spent = await self._processor_time()
                    began = spent if began is None else began
                    if spent - began > self.spin_seconds and not call.done():
                        cause = f"its script ran for {self.spin_seconds:g} s without a break"
                        return self.fail(PageHung(f"The game's page hung: {cause}"))
                    await asyncio.wait([call], timeout=_LOOK_EVERY)
        except TimeoutError:
            if not call.done():
                self.fail(PageError("The game's page hung: it stopped answering"))
