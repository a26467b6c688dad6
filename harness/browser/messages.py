"""Waits for what a server pushes to its page, over WebSockets and event streams."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import astuple, dataclass
from typing import Any

from harness.browser.site import is_own
from harness.browser.wire import Listener

_ROUNDS = 8
_POLL_SECONDS = 0.001
# The messages of a worker's socket pass the proxy, but the page's session never hears of them.
_LOST_AFTER_POLLS = 500


@dataclass
class MessageCounts:
    """A WebSocket's messages count one each, and an event stream's bytes one each."""

    to_server: int = 0
    to_page: int = 0


class PageMessages:
    """Compares what the page has sent and received with what has `passed` the proxy."""

    def __init__(self, on: Callable[[str, Listener], None], passed: MessageCounts) -> None:
        self._passed = passed
        self._seen = MessageCounts()
        self._event_streams: set[str] = set()
        on("Network.webSocketFrameSent", self._sent)
        on("Network.webSocketFrameReceived", self._received)
        on("Network.responseReceived", self._opened)
        on("Network.dataReceived", self._streamed)

    async def settle(self, rest: Callable[[], Awaitable[None]]) -> None:
        """Wait until the server is at `rest` and no message is on its way."""
        await self._catch_up()
        for _ in range(_ROUNDS):
            before = self._passed.to_server
            await rest()
            await self._catch_up()
            if before == self._passed.to_server:
                return

    async def _catch_up(self) -> None:
        passed, seen = self._passed, self._seen
        for _ in range(_LOST_AFTER_POLLS):
            await asyncio.sleep(_POLL_SECONDS)
            if passed.to_server >= seen.to_server and seen.to_page >= passed.to_page:
                break
        seen.to_server, seen.to_page = astuple(passed)

    def _sent(self, _: dict[str, Any]) -> None:
        self._seen.to_server += 1

    def _received(self, _: dict[str, Any]) -> None:
        self._seen.to_page += 1

    def _opened(self, event: dict[str, Any]) -> None:
        response = event["response"]
        if response["mimeType"] == "text/event-stream" and is_own(response["url"]):
            self._event_streams.add(event["requestId"])

    def _streamed(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._event_streams:
            self._seen.to_page += event["dataLength"]
