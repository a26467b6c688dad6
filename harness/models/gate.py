"""Lets one request have a provider to itself, among all of a user's runs on this machine."""

import asyncio
import fcntl
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import BinaryIO

from harness.isolation.cache import cache_folder

_LOOK_EVERY = 0.05


class Gate:
    """Two file locks. A request that wants to be alone shuts the door, and the room empties."""

    def __init__(self, endpoint: str) -> None:
        self._path = cache_folder("locks") / hashlib.sha256(endpoint.encode()).hexdigest()[:16]

    @asynccontextmanager
    async def entered(self, *, alone: bool = False) -> AsyncIterator[None]:
        mode = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
        with self._open(".door") as door, self._open(".room") as room:
            await _lock(door, mode)
            await _lock(room, mode)
            if not alone:
                door.close()
            yield

    def _open(self, suffix: str) -> BinaryIO:
        return self._path.with_suffix(suffix).open("ab", buffering=0)


async def _lock(file: BinaryIO, mode: int) -> None:
    while True:
        try:
            return fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            await asyncio.sleep(_LOOK_EVERY)
