"""The hang limit of a worker, whose processor time is not that of the page's own thread."""

import time
from collections import Counter
from contextlib import suppress

from harness.base.errors import PageError, PageHung
from harness.browser.tab import Tab
from harness.browser.watchdog import SILENCE_SECONDS
from harness.browser.wire import CommandFailed


class WorkerWait:
    """One stretch in which a tick waits for a worker that gives no sign of life."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._began = time.monotonic()
        self._spent: Counter[int] = Counter()
        self._latest: dict[int, int] = {}

    async def check(self, busy_workers: int) -> None:
        """Chromium counts by process, and does not say which is the page's.

        A thread that never rests gets as much of the machine as any other, so the busiest
        process stands for it. Its time is shared out among the workers at work.
        """
        with suppress(CommandFailed, ConnectionError):
            reply = await self._tab.process.wire.call("", "SystemInfo.getProcessInfo", None)
            for each in reply["processInfo"]:
                if each["type"] == "renderer":
                    process, now = each["id"], round(each["cpuTime"] * 1000)
                    gained = now - self._latest.get(process, now)
                    self._spent[process] += gained // max(1, busy_workers)
                    self._latest[process] = now
        watchdog = self._tab.watchdog
        if max(self._spent.values(), default=0) / 1000 > watchdog.spin_seconds:
            cause = f"a worker ran for {watchdog.spin_seconds:g} s without a break"
            watchdog.fail(PageHung(f"The game's page hung: {cause}"))
        elif time.monotonic() - self._began > max(SILENCE_SECONDS, 3 * watchdog.spin_seconds):
            watchdog.fail(PageError("The game's page hung: a worker stopped answering"))
