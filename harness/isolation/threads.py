"""Blocking work, kept off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Not the loop's own pool: bubblewrap dies with the thread that started it, and these threads last
# as long as the process.
_POOL = ThreadPoolExecutor(64, thread_name_prefix="fogbox-isolation")


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(_POOL, work)


async def to_completion(future: asyncio.Future[T]) -> T:
    """Wait for the future however often the caller is cancelled; then pass the cancellation on."""
    cancelled = None
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        future.exception()
        raise cancelled
    return future.result()
