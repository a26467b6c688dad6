"""The way to a provider, which all of a user's runs on this machine share."""

import asyncio
import fcntl
import hashlib
import os
import struct
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import BinaryIO, TypeVar

from harness.isolation.cache import cache_folder
from harness.models.failures import Timeout
from harness.models.traffic import TRAFFIC, Lane

Value = TypeVar("Value")

_LOOK_EVERY = 0.05
_MOMENT = struct.Struct("d")


class Gate:
    """Two file locks. A request that wants to be alone shuts the door, and the room empties.

    The room's file says when the request that was last answered had been sent.
    """

    def __init__(self, endpoint: str, model: str) -> None:
        self._path = cache_folder("locks") / hashlib.sha256(endpoint.encode()).hexdigest()[:16]
        self._lane = traffic.lanes[endpoint, model] if (traffic := TRAFFIC.get()) else Lane()
        self._follows_control = False

    async def send(
        self,
        request: Callable[[], Awaitable[Value]],
        seconds: float,
        *,
        is_urgent: bool = False,
        is_control: bool = False,
    ) -> Value:
        """Send beside others. Time behind them, here or in the server's queue, is not counted."""
        # A failure is looked into before new requests go, or `retry_seconds` would pass in line.
        goes_first, self._follows_control = is_control or self._follows_control, is_control
        turn = self._lane.turn(is_urgent=is_urgent, goes_first=goes_first)
        async with turn, self.entered() as room:
            with self._lane.watching(is_control=is_control):
                sent = time.time()
                async with time_limit(seconds) as limit:
                    following = asyncio.create_task(_follow_queue(room, sent, limit, seconds))
                    try:
                        reply = await request()
                    finally:
                        following.cancel()
            # A full disk must not lose a reply that is paid for.
            with suppress(OSError):
                os.pwrite(room.fileno(), _MOMENT.pack(sent), 0)
            return reply

    @asynccontextmanager
    async def entered(self, *, alone: bool = False) -> AsyncIterator[BinaryIO]:
        mode = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
        with self._open(".door") as door, self._open(".room") as room:
            await _lock(door, mode)
            await _lock(room, mode)
            if not alone:
                door.close()
            yield room

    def _open(self, suffix: str) -> BinaryIO:
        descriptor = os.open(self._path.with_suffix(suffix), os.O_RDWR | os.O_CREAT, 0o666)
        return os.fdopen(descriptor, "r+b", buffering=0)


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[asyncio.Timeout]:
    try:
        async with asyncio.timeout(seconds) as limit:
            yield limit
    except TimeoutError:
        raise Timeout(f"no reply within {seconds:g} s") from None


async def _follow_queue(
    room: BinaryIO, sent: float, limit: asyncio.Timeout, seconds: float
) -> None:
    """Starts the time anew whenever a request that went out before this one is answered."""
    seen = _last_answered(room)
    while True:
        await asyncio.sleep(min(1.0, seconds / 10))
        seen, before = _last_answered(room), seen
        if seen != before and seen < sent and not limit.expired():
            limit.reschedule(asyncio.get_running_loop().time() + seconds)


def _last_answered(room: BinaryIO) -> float:
    return float(*_MOMENT.unpack(os.pread(room.fileno(), _MOMENT.size, 0).ljust(_MOMENT.size)))


async def _lock(file: BinaryIO, mode: int) -> None:
    while True:
        try:
            return fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            await asyncio.sleep(_LOOK_EVERY)
