"""The hang limit of a worker, whose processor time is not that of the page's own thread."""

import time

from harness.base.errors import PageError, PageHung
from harness.browser.tab import Tab
from harness.browser.watchdog import SILENCE_SECONDS


class WorkerWait:
    """One stretch in which a tick waits for a worker that gives no sign of life."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._began = time.monotonic()
        self._spent = self._latest = 0.0

    async def check(self, busy_workers: int) -> None:
        """Chromium counts by process, so the page's time is shared among the workers at work."""
        if now := await self._tab.process_time():
            self._spent += (now - (self._latest or now)) / max(1, busy_workers)
            self._latest = now
        watchdog = self._tab.watchdog
        if self._spent > watchdog.spin_seconds:
            cause = f"a worker ran for {watchdog.spin_seconds:g} s without a break"
            watchdog.fail(PageHung(f"The game's page hung: {cause}"))
        elif time.monotonic() - self._began > max(SILENCE_SECONDS, 3 * watchdog.spin_seconds):
            watchdog.fail(PageError("The game's page hung: a worker stopped answering"))
