"""Asks a stepped page for its truth during play, in a slot that the truth cannot stretch."""

import asyncio
import time
from typing import Any

from harness.browser.game_page import GamePage

# An ordinary glance fits this, with the way there and back and the writing of its answer. Much
# of it passes while the reply is being sent.
SLOT_SECONDS = 0.0013
# The first glance also compiles the adapter. It ends before `start` is sent.
_FIRST_ATTEMPTS = 6


class Glances:
    """One game's glances. Once one has been cut off, the page only goes through the motions."""

    def __init__(self, page: GamePage) -> None:
        self.slot_ends = 0.0
        self._page = page
        self._is_playing = False
        self._has_given_up = False
        self._pending: asyncio.Task[Any] | None = None

    async def begin(self, *, may_differ: bool) -> None:
        """Send the next glance on its way, so that the page works while the host replies."""
        if not self._is_playing:
            return
        self.slot_ends = time.perf_counter() + SLOT_SECONDS
        # A game that may not repeat gets a second try, as a busy machine can spoil the first.
        attempts = 2 if may_differ else 1
        self._pending = asyncio.create_task(self._attempt(attempts))
        # One turn of the loop starts the task, and the next writes its command.
        await asyncio.sleep(0)
        await asyncio.sleep(0)

    async def take(self) -> Any:
        """What the page's `hiddenState` job would give, or None."""
        pending, self._pending, self._is_playing = self._pending, None, True
        return await (pending or self._attempt(_FIRST_ATTEMPTS))

    async def _attempt(self, attempts: int) -> Any:
        if self._has_given_up:
            return await self._page.glance(is_feigned=True)
        for _ in range(attempts):
            if found := await self._page.glance():
                return found
        self._has_given_up = True
        return None
