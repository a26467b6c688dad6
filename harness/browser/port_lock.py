"""Lets one game at a time use a server on a fixed port, among all processes of the machine."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

log = structlog.get_logger()


@asynccontextmanager
async def sole_use(port: int) -> AsyncIterator[None]:
    """Waits for the port's lock. Games that shared a server would get each other's results."""
    # Not under TMPDIR or HOME, which differ between the processes that share the port.
    lock = _open(f"/tmp/fogbox-port-{port}.lock")
    try:
        if not _take(lock):
            log.info("waiting for another game that is using the server", port=port)
            while not _take(lock):
                await asyncio.sleep(0.05)
        yield
    finally:
        os.close(lock)


def _open(path: str) -> int:
    with suppress(FileExistsError):
        made = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL)
        os.fchmod(made, 0o444)
        return made
    # Linux refuses O_CREAT on another user's file in /tmp.
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)


def _take(lock: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
