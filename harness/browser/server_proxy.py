"""Passes a page's requests and WebSockets on to the game's own server, and to nothing else."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence

from aiohttp import (
    ClientError,
    ClientSession,
    ClientTimeout,
    ClientWebSocketResponse,
    DummyCookieJar,
    WSMsgType,
    web,
)
from yarl import URL

from harness.browser.site import is_viewable

_Socket = web.WebSocketResponse | ClientWebSocketResponse
_PER_HOP = ("connection", "keep-alive", "transfer-encoding", "upgrade", "sec-websocket-")


class ServerProxy:
    def __init__(self, port: int, prefixes: Sequence[str]) -> None:
        self._port = port
        self._prefixes = tuple(prefixes)
        self._client = ClientSession(
            auto_decompress=False, cookie_jar=DummyCookieJar(), timeout=ClientTimeout()
        )

    def takes(self, path: str) -> bool:
        return path.startswith(self._prefixes)

    async def close(self) -> None:
        await self._client.close()

    async def forward(self, request: web.BaseRequest, fills_window: bool) -> web.StreamResponse:
        url = URL.build(
            scheme="http",
            host="127.0.0.1",
            port=self._port,
            path=request.rel_url.raw_path,
            query_string=request.rel_url.raw_query_string,
            encoded=True,
        )
        try:
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await self._forward_socket(request, url)
            return await self._forward_request(request, url, fills_window)
        except (ClientError, ConnectionError):
            failure = web.Response(status=502)
            failure.force_close()
            return failure

    async def _forward_request(
        self, request: web.BaseRequest, url: URL, fills_window: bool
    ) -> web.StreamResponse:
        async with self._client.request(
            request.method,
            url,
            headers=_end_to_end(request.headers),
            data=request.content if request.body_exists else None,
            allow_redirects=False,
        ) as reply:
            if fills_window and reply.status == 200 and not is_viewable(reply.content_type):
                return web.Response(status=403)
            response = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                await response.write(chunk)
            return response

    async def _forward_socket(self, request: web.BaseRequest, url: URL) -> web.StreamResponse:
        offered = request.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
        headers = _end_to_end(request.headers)
        async with self._client.ws_connect(url, protocols=offered, headers=headers) as server:
            page = web.WebSocketResponse(protocols=[server.protocol] if server.protocol else [])
            await page.prepare(request)
            await asyncio.gather(_pump(page, server), _pump(server, page))
            return page


def _end_to_end(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [pair for pair in headers.items() if not pair[0].lower().startswith(_PER_HOP)]


async def _pump(source: _Socket, sink: _Socket) -> None:
    with contextlib.suppress(ConnectionError):
        async for message in source:
            if message.type is WSMsgType.TEXT:
                await sink.send_str(message.data)
            elif message.type is WSMsgType.BINARY:
                await sink.send_bytes(message.data)
    await sink.close()
