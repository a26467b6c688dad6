"""Passes a page's requests and WebSockets on to the game's own server, and to nothing else."""

import asyncio
import contextlib
import hashlib
import io
import re
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import (
    BaseConnector,
    ClientError,
    ClientResponse,
    ClientSession,
    ClientTimeout,
    ClientWebSocketResponse,
    DummyCookieJar,
    WSMsgType,
    WSServerHandshakeError,
    web,
)
from yarl import URL

from harness.base.errors import InfraError
from harness.browser.messages import MessageCounts
from harness.browser.private_paths import PrivatePaths
from harness.browser.site import ORIGIN
from harness.browser.spec import ServerSpec

_Socket = web.WebSocketResponse | ClientWebSocketResponse
# Gives what a window is to get in place of the server's reply, if anything.
Screen = Callable[[int, Mapping[str, str]], web.Response | None]

_PER_HOP = ("connection", "keep-alive", "transfer-encoding", "upgrade", "sec-websocket-")
# With these, some servers answer for another path than the one that was asked for.
_REROUTING = ("x-original-ur", "x-rewrite-url", "x-forwarded-", "x-script-name", "script-name")
_TICK_HEADER = "x-fogbox-tick"
_BOUNDARY = re.compile(r"multipart/form-data; boundary=(----WebKitFormBoundary\w{16})")
_MAX_HEADER = 65_536
_LAST_REQUEST_SECONDS = 10


class ServerProxy:
    """`check` raises if the server is dead, and `on_fault` then hears of it."""

    def __init__(
        self,
        connector: BaseConnector,
        spec: ServerSpec,
        check: Callable[[], Awaitable[None]],
        on_fault: Callable[[InfraError], None],
    ) -> None:
        self.private = PrivatePaths(spec.private)
        self.has_started = asyncio.Event()
        self.passed = MessageCounts()
        self.set_clock: Callable[[int], Awaitable[None]] | None = None
        self._port = spec.own_port
        self._prefixes = tuple(spec.paths)
        self._check = check
        self._on_fault = on_fault
        self._is_shut = False
        self._writes: set[asyncio.Future[None]] = set()
        self._client = ClientSession(
            connector=connector,
            auto_decompress=False,
            cookie_jar=DummyCookieJar(),
            timeout=ClientTimeout(),
            skip_auto_headers=["Content-Type"],
            max_line_size=_MAX_HEADER,
            max_field_size=_MAX_HEADER,
        )

    def takes(self, path: str) -> bool:
        return path.startswith(self._prefixes)

    async def shut_out(self) -> None:
        """Let the page change nothing more, once what it has sent has been dealt with."""
        self._is_shut = True
        if self._writes:
            await asyncio.wait(self._writes, timeout=_LAST_REQUEST_SECONDS)

    async def close(self) -> None:
        await self._client.close()

    async def forward(self, request: web.BaseRequest, screen: Screen) -> web.StreamResponse:
        await self.has_started.wait()
        if self._is_shut:
            return web.Response(status=204)
        url = URL.build(
            scheme="http",
            host="127.0.0.1",
            port=self._port,
            path=request.rel_url.raw_path,
            query_string=request.rel_url.raw_query_string,
            encoded=True,
        )
        tick = request.headers.get(_TICK_HEADER, "")
        if self.set_clock and re.fullmatch("[0-9]{1,9}", tick):
            await self.set_clock(int(tick))
        done = asyncio.get_running_loop().create_future()
        if request.method != "GET":
            self._writes.add(done)
        try:
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await self._forward_socket(request, url)
            return await self._forward_request(request, url, screen)
        except WSServerHandshakeError as error:
            return web.Response(status=max(error.status, 400))
        except (ClientError, ConnectionError):
            await self._look_for_life()
            failure = screen(502, {}) or web.Response(status=502)
            failure.force_close()
            return failure
        finally:
            done.set_result(None)
            self._writes.discard(done)

    async def _look_for_life(self) -> None:
        try:
            await self._check()
        except InfraError as fault:
            self._on_fault(fault)

    async def _forward_request(
        self, request: web.BaseRequest, url: URL, screen: Screen
    ) -> web.StreamResponse:
        headers, body = await _repeatable(request)
        async with self._client.request(
            request.method, url, headers=headers, data=body, allow_redirects=False
        ) as reply:
            response = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
            if location := response.headers.get("Location"):
                # A server may call itself by the address at which it listens.
                own = rf"^http://(localhost|127\.0\.0\.1|0\.0\.0\.0):{self._port}(?=[/?#]|$)"
                response.headers["Location"] = re.sub(own, ORIGIN, location)
            if (other := screen(reply.status, response.headers)) is not None:
                other.headers.extend(
                    ("Set-Cookie", e) for e in reply.headers.getall("Set-Cookie", ())
                )
                return other
            await response.prepare(request)
            await self._pass_body(request, reply, response)
            return response

    async def _pass_body(
        self, request: web.BaseRequest, reply: ClientResponse, response: web.StreamResponse
    ) -> None:
        is_stream = reply.content_type == "text/event-stream"
        try:
            async for chunk in reply.content.iter_any():
                self.passed.to_page += len(chunk) * is_stream
                await response.write(chunk)
        except (ClientError, ConnectionError):
            # Half a reply must not pass for a whole one.
            if transport := request.transport:
                await self._look_for_life()
                transport.abort()

    async def _forward_socket(self, request: web.BaseRequest, url: URL) -> web.StreamResponse:
        offered = request.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
        connecting = self._client.ws_connect(
            url, protocols=offered, headers=_end_to_end(request.headers), max_msg_size=2**26
        )
        async with connecting as server:
            chosen = [server.protocol] if server.protocol else []
            page = web.WebSocketResponse(protocols=chosen, compress=False, max_msg_size=2**26)
            await page.prepare(request)
            await asyncio.gather(self._pump(page, server), self._pump(server, page))
            return page

    async def _pump(self, source: _Socket, sink: _Socket) -> None:
        with contextlib.suppress(ConnectionError):
            while (message := await source.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
                if not self._is_shut:
                    send = sink.send_str if message.type is WSMsgType.TEXT else sink.send_bytes
                    await send(message.data)
                    if isinstance(sink, web.WebSocketResponse):
                        self.passed.to_page += 1
                    else:
                        self.passed.to_server += 1
            if message.type is WSMsgType.CLOSE and message.data:
                await sink.close(code=message.data, message=str(message.extra).encode())
        await sink.close()


async def _repeatable(request: web.BaseRequest) -> tuple[list[tuple[str, str]], object]:
    """A request's headers and body, with a fixed boundary in place of the browser's random one."""
    headers = _end_to_end(request.headers)
    if not (found := _BOUNDARY.fullmatch(request.headers.get("Content-Type", ""))):
        return headers, request.content if request.body_exists else None
    parts = (await request.content.read()).split(found[1].encode())
    fixed = found[1][:-16] + hashlib.sha256(b"".join(parts)).hexdigest()[:16]
    headers = [(name, value.replace(found[1], fixed)) for name, value in headers]
    return headers, io.BytesIO(fixed.encode().join(parts))


def _end_to_end(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [
        (name, value)
        for name, value in headers.items()
        if not name.lower().replace("_", "-").startswith((*_PER_HOP, *_REROUTING, _TICK_HEADER))
    ]
