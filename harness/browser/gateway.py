"""A game's whole network: a SOCKS5 proxy that connects to one address, which it serves itself."""

import asyncio
import socket
from collections.abc import Callable
from functools import partial
from typing import cast

from aiohttp import web

from harness.browser.screening import fills_window, screened, stay
from harness.browser.server_proxy import ServerProxy
from harness.browser.site import HOST, Site, content_type, is_viewable
from harness.browser.worker_scripts import worker_reply

_NO_LOGIN = b"\x05\x00"
_CONNECT_TO_GAME = b"\x05\x01\x00\x03" + bytes([len(HOST)]) + HOST.encode() + (80).to_bytes(2)
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)
_MAX_HEADER = 65_536
_MOST_FAILURES = 10
_SMALL_FILE = 512 * 1024


class Gateway:
    """The server behind one tab's requests. It serves nothing until it has a `site`."""

    _listener: asyncio.Server

    def __init__(self) -> None:
        self.site: Site | None = None
        self.proxy: ServerProxy | None = None
        self.failed: dict[str, None] = {}
        self.note_blocked: Callable[[str], None] = lambda _: None
        self._http = web.Server(
            self._respond,
            access_log=None,
            handler_cancellation=True,
            max_line_size=_MAX_HEADER,
            max_field_size=_MAX_HEADER,
            auto_decompress=False,
        )

    @classmethod
    async def open(cls, listener: socket.socket) -> "Gateway":
        gateway = cls()
        gateway._listener = await asyncio.get_running_loop().create_server(
            lambda: _Handshake(gateway._http), sock=listener
        )
        return gateway

    @property
    def address(self) -> str:
        return f"socks5://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        self._listener.close()
        for connection in self._http.connections:
            connection.force_close()

    async def _respond(self, request: web.BaseRequest) -> web.StreamResponse:
        reply, path = await self._answer(request), request.rel_url.raw_path
        if reply.status >= 400 and path != "/favicon.ico" and len(self.failed) < _MOST_FAILURES:
            self.failed[f"{path} failed with {reply.status}"] = None
        return reply

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.rel_url.raw_path
        if self.site is None:
            return web.Response(status=404)
        if self.site.forbids(path) or (self.proxy and self.proxy.private.bars(request)):
            return self._refusal(request, 404)
        if (reply := worker_reply(request)) is not None:
            return reply
        if self.proxy and self.proxy.takes(path):
            return await self.proxy.forward(request, partial(screened, request, self.note_blocked))
        file = self.site.find(path)
        if file is None:
            return self._refusal(request, 404)
        kind = content_type(file.name)
        if fills_window(request) and not is_viewable(kind):
            return self._refusal(request, 403)
        headers = {"Content-Type": kind, "Cache-Control": "max-age=86400"}
        if self.site.script_policy:
            headers["Content-Security-Policy"] = self.site.script_policy
        if file.stat().st_size > _SMALL_FILE or kind.startswith(("audio/", "video/")):
            return web.FileResponse(file, headers=headers)
        return web.Response(body=file.read_bytes(), headers=headers)

    def _refusal(self, request: web.BaseRequest, status: int) -> web.Response:
        if request.headers.get("Sec-Fetch-Dest") == "document":
            return stay("navigation", self.note_blocked)
        return web.Response(status=status)


class _Handshake(asyncio.Protocol):
    """Refuses every address but the game's, and hands that connection to the web server."""

    _transport: asyncio.Transport

    def __init__(self, http: web.Server) -> None:
        self._http = http
        self._received = b""
        self._has_greeted = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        if not self._has_greeted and self._received.startswith(b"\x05"):
            if len(self._received) > 1 and len(self._received) >= 2 + self._received[1]:
                self._received, self._has_greeted = b"", True
                self._transport.write(_NO_LOGIN)
        elif self._received == _CONNECT_TO_GAME:
            self._transport.write(_GRANTED)
            handler = self._http()
            self._transport.set_protocol(handler)
            handler.connection_made(self._transport)
        elif not _CONNECT_TO_GAME.startswith(self._received):
            self._transport.write(_REFUSED)
            self._transport.close()
