"""Follows a tab's top frame from one page to the next."""

import asyncio
from typing import TYPE_CHECKING

from harness.browser.site import ORIGIN, is_own

if TYPE_CHECKING:
    from harness.browser.tab import Tab
    from harness.browser.wire import Json


class Window:
    """Where the top frame is, and how its latest move has ended."""

    def __init__(self, tab: "Tab") -> None:
        self.url = self.last_own_url = ""
        self.loaded = asyncio.Event()
        self._traffic = tab.traffic
        self._frame = self._request = ""
        self._has_navigated = False
        self._decided = asyncio.Event()
        tab.on("Page.frameNavigated", self._navigated)
        tab.on("Page.loadEventFired", self._finished_loading)
        tab.on("Network.requestWillBeSent", self._requested)
        tab.on("Network.loadingFailed", self._failed)

    def expect_page(self) -> None:
        self.loaded.clear()
        self._decided.clear()
        self._has_navigated, self._request = False, ""

    async def has_left(self) -> bool:
        """Wait for the server's reply. After one such as 204, the old page is still there."""
        await self._decided.wait()
        return self._has_navigated

    def _requested(self, event: "Json") -> None:
        if event.get("type") == "Document" and event.get("frameId") == self._frame:
            self._request = event["requestId"]

    def _failed(self, event: "Json") -> None:
        if event["requestId"] == self._request and event["errorText"] == "net::ERR_ABORTED":
            self._decided.set()

    def _finished_loading(self, _: "Json") -> None:
        # On a busy machine, the blank page before the game can report its own load this late.
        if self._has_navigated:
            self.loaded.set()

    def _navigated(self, event: "Json") -> None:
        frame = event["frame"]
        if "parentId" not in frame:
            self._frame, self.url = frame["id"], frame["url"]
            self._has_navigated = self.url != "about:blank"
            if is_own(self.url):
                self.last_own_url = self.url
            if self._has_navigated:
                self._decided.set()
            self._traffic.forget()
        elif not ("unreachableUrl" in frame or frame["url"].startswith("about:")) and (
            frame["securityOrigin"] != ORIGIN
        ):
            self._traffic.unstepped["frame of another origin"] = None
