"""Follows a page's requests: which are still under way, and which had nowhere to go."""

import asyncio
from collections.abc import Callable
from typing import Any

from harness.browser.site import is_own
from harness.browser.wire import Listener

MAX_NOTES = 100
# How long game time waits for a request.
PATIENCE_SECONDS = 20.0
_MAX_URL = 500
# The page itself waits for what script asks for; these only the host can see.
_AWAITED = {"Image", "Font", "Stylesheet", "Script", "Document", "Ping"}


class Traffic:
    def __init__(self, on: Callable[[str, Listener], None]) -> None:
        self.count = 0
        self.is_playing = False
        self.vendored: frozenset[str] = frozenset()
        self.blocked: dict[str, None] = {}
        self.unstepped: dict[str, None] = {}
        self._pending: set[str] = set()
        self._is_quiet = asyncio.Event()
        on("Network.requestWillBeSent", self._began)
        on("Network.loadingFinished", self._ended)
        on("Network.loadingFailed", self._ended)
        on("Network.webSocketCreated", lambda event: self._note_outside(event["url"]))

    def block(self, what: str) -> None:
        if len(self.blocked) < MAX_NOTES:
            self.blocked[what[:_MAX_URL]] = None

    async def quiet(self) -> None:
        if not self._pending:
            return
        self._is_quiet.clear()
        try:
            await asyncio.wait_for(self._is_quiet.wait(), PATIENCE_SECONDS)
        except TimeoutError:
            self._pending.clear()
            self.unstepped["slow request"] = None

    def forget(self) -> None:
        """Drop the open requests: a page that has been left never hears their end."""
        self._pending.clear()
        self._is_quiet.set()

    def _began(self, event: dict[str, Any]) -> None:
        self._note_outside(event["request"]["url"])
        # Of scripts, only modules name their origin. A page cannot tell that `import()` is waiting.
        is_module = event.get("type") == "Script" and "Origin" in event["request"]["headers"]
        if is_module and self.is_playing:
            self.unstepped["module loaded in play"] = None
        # A request without a loader is a worker's, and ends in the worker's own session.
        if event.get("type") in _AWAITED and event["loaderId"]:
            self.count += 1
            self._pending.add(event["requestId"])

    def _ended(self, event: dict[str, Any]) -> None:
        self._pending.discard(event["requestId"])
        if not self._pending:
            self._is_quiet.set()

    def _note_outside(self, url: str) -> None:
        if not (is_own(url) or url in self.vendored or url.startswith(("data:", "blob:"))):
            self.block(url)
