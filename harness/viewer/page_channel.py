"""The channel of a person: a page's socket, in place of a sandbox's stdin and stdout."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress

from aiohttp import WSMsgType, web

from harness.base.errors import AgentError

_PARTING_SECONDS = 2


class PageChannel:
    """A socket that one page holds at a time. A later page, as on a reload, takes it over."""

    def __init__(self, line_bytes: int) -> None:
        self.taken = asyncio.Event()
        self._line_bytes = line_bytes
        self._lines: asyncio.Queue[bytes] = asyncio.Queue(1)
        self._socket: web.WebSocketResponse | None = None
        self._recap: list[bytes] = []
        self._sending = asyncio.Lock()

    async def read_line(self, max_bytes: int) -> bytes | None:
        line = await self._lines.get()
        if len(line) > max_bytes:
            raise AgentError(f"The page sent a line of more than {max_bytes} bytes")
        return line

    async def write(self, data: bytes) -> None:
        async with self._sending:
            message = json.loads(data)
            if message["type"] == "start":
                self._recap.clear()
            elif "screenshot" in message["observation"]:
                # A frame replaces the one before it, while a text game's messages add up.
                del self._recap[1:]
            self._recap.append(data)
            await self._send(data)

    async def part(self, outcome: Mapping[str, object]) -> None:
        """Once the run is on record, and only then, the page may be told how it went."""
        async with self._sending:
            self._recap.append(json.dumps({"type": "recorded", **outcome}).encode())
            await self._send(self._recap[-1])
            if self._socket is not None:
                await self._socket.close()

    async def attend(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(
            timeout=_PARTING_SECONDS, compress=False, max_msg_size=2 * self._line_bytes
        )
        await socket.prepare(request)
        async with self._sending:
            earlier, self._socket = self._socket, socket
            for data in self._recap:
                await self._send(data)
        self.taken.set()
        if earlier is not None:
            await earlier.close(message=b"The game went on in another tab.")
        async for message in socket:
            if message.type is WSMsgType.TEXT and socket is self._socket:
                for line in message.data.encode().split(b"\n"):
                    await self._lines.put(line)
        return socket

    async def _send(self, data: bytes) -> None:
        # A closed tab ends nothing: the person may come back.
        if self._socket is not None:
            with suppress(ConnectionError):
                await self._socket.send_str(data.decode())
