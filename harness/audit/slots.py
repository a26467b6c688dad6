"""How many plays go on at once, in one audit or in several that share a machine."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager


class Slots:
    def __init__(self) -> None:
        self.size = min(8, (os.cpu_count() or 1) + 1)
        self.one = asyncio.Semaphore(self.size)
        self._gathering = asyncio.Lock()

    @asynccontextmanager
    async def every(self) -> AsyncIterator[None]:
        """Wait until no play is going on, and let none begin."""
        async with self._gathering, AsyncExitStack() as held:
            for _ in range(self.size):
                await held.enter_async_context(self.one)
            yield
