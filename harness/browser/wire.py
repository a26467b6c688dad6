"""Chromium's DevTools pipe, shared between Playwright and the calls of a step.

Playwright makes contexts and pages through it. A step's calls skip Playwright's driver, which
would triple the time of each. Chromium itself opens no port that another user could attach to.
"""

import asyncio
import itertools
import json
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

from aiohttp import web
from playwright.async_api import CDPSession

from harness.base.errors import BrowserGone, PageError

Json = dict[str, Any]
Listener = Callable[[Json], Coroutine[Any, Any, None] | None]

# Playwright counts its own calls up from 1.
_FIRST_ID = 2**30


class Wire(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self) -> None:
        self.is_open = True
        self._unread = bytearray()
        self._ids = itertools.count(_FIRST_ID)
        self._calls: dict[int, asyncio.Future[Json]] = {}
        self._listeners: dict[str, dict[str, list[Listener]]] = {}
        self._marks: dict[str, str | None] = {}
        self._for_playwright: asyncio.Queue[str | None] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self.is_open = False
        self._for_playwright.put_nowait(None)
        for call in self._calls.values():
            if not call.done():
                call.set_exception(BrowserGone("The browser has gone"))

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if b"\0" in data:
            *messages, self._unread = self._unread.split(b"\0")
            for message in messages:
                self._route(message.decode(errors="replace"))

    def close(self) -> None:
        """Close the pipe. Chromium then exits, as it does when the harness is killed."""
        self.is_open = False
        self._transport.abort()

    @asynccontextmanager
    async def offered(self) -> AsyncIterator[str]:
        """An unguessable address on loopback, open only while Playwright connects to it."""
        token = secrets.token_hex(16)

        async def accept(request: web.BaseRequest) -> web.StreamResponse:
            if not secrets.compare_digest(request.raw_path.encode(), f"/{token}".encode()):
                return web.Response(status=404)
            return await self._serve_playwright(request)

        server = web.Server(accept, access_log=None)
        listener = await asyncio.get_running_loop().create_server(server, "127.0.0.1", 0)
        try:
            yield f"ws://127.0.0.1:{listener.sockets[0].getsockname()[1]}/{token}"
        finally:
            listener.close()

    async def take_over(self, session: CDPSession) -> str:
        """Route a DevTools session's events here, in order with its replies; give its id."""
        mark = secrets.token_hex(16)
        self._marks[mark] = None
        try:
            await session.send("Runtime.releaseObjectGroup", {"objectGroup": mark})
        finally:
            session_id = str(self._marks.pop(mark))
        self._listeners[session_id] = {}
        return session_id

    def release(self, session_id: str) -> None:
        self._listeners.pop(session_id, None)

    def on(self, session_id: str, event: str, listener: Listener) -> None:
        self._listeners.get(session_id, {}).setdefault(event, []).append(listener)

    def call(self, session_id: str, method: str, params: Json | None) -> asyncio.Future[Json]:
        """Write the call at once, and give its reply to come."""
        if not self.is_open:
            raise BrowserGone("The browser has gone")
        number = next(self._ids)
        reply = self._calls[number] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(lambda _: self._calls.pop(number))
        message = {"id": number, "sessionId": session_id, "method": method, "params": params or {}}
        self._transport.write(json.dumps(message).encode() + b"\0")
        return reply

    def _route(self, text: str) -> None:
        message = json.loads(text)
        if (number := message.get("id", 0)) >= _FIRST_ID:
            if (call := self._calls.get(number)) and not call.done():
                if "error" in message:
                    cause = message["error"]["message"]
                    call.set_exception(PageError(f"The game's page failed: {cause:.300}"))
                else:
                    call.set_result(message["result"])
        elif not number and (events := self._listeners.get(message.get("sessionId"))) is not None:
            for listener in events.get(message["method"], ()):
                if work := listener(message.get("params", {})):
                    self._spawn(work)
        else:
            self._for_playwright.put_nowait(text)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve_playwright(self, request: web.BaseRequest) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=0, timeout=0.1)
        await socket.prepare(request)
        self._spawn(self._feed_playwright(socket))
        try:
            async for frame in socket:
                if not (self.is_open and isinstance(frame.data, str)):
                    break
                for mark in self._marks:
                    if mark in frame.data:
                        self._marks[mark] = json.loads(frame.data)["sessionId"]
                self._transport.write(frame.data.encode() + b"\0")
        finally:
            # Without Playwright no page could be opened or closed.
            self.close()
        return socket

    async def _feed_playwright(self, socket: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            while (text := await self._for_playwright.get()) is not None:
                await socket.send_str(text)
        await socket.close()
