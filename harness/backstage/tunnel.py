"""Connections and questions to a game's sandbox, which has no way in but its standard streams."""

import asyncio
import itertools
import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from harness.base.errors import AgentError, GameError, InfraError
from harness.isolation.ports import Sandbox

_CHUNK = 65_536
_MAX_LINE = 32 * 2**20
# One connection cannot be paused without pausing all, so one that nobody reads is cut.
_MAX_UNREAD = 256 * 2**20


class Refused(Exception):
    """The sandbox answered a question with an error."""


class Tunnel:
    """The host's end of sandbox/backstage. All that comes from there is untrusted."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.on_fault: Callable[[InfraError], None] = lambda _: None
        self._sandbox = sandbox
        self._numbers = itertools.count(1)
        self._connections: dict[int, asyncio.StreamWriter] = {}
        self._questions: dict[int, asyncio.Future[Any]] = {}
        self._reading = asyncio.create_task(self._read())

    async def tell(self, word: str, number: int = 0, data: bytes = b"") -> None:
        # Where the sandbox has failed, the reading says why.
        with suppress(AgentError, InfraError):
            await self._sandbox.write(f"{word} {number} ".encode() + b2a_base64(data))

    async def ask(self, word: str, seconds: float, **details: object) -> Any:
        """The answer to a question, on which the sandbox may spend `seconds`."""
        number, reply = next(self._numbers), asyncio.get_running_loop().create_future()
        self._questions[number] = reply
        try:
            await self.tell(word, number, json.dumps(details | {"seconds": seconds}).encode())
            either = [reply, self._reading]
            await asyncio.wait(either, timeout=seconds + 60, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._questions[number]
        if not reply.done():
            if self._reading.cancelled():
                raise InfraError("The game has been closed")
            silent = GameError("The game's sandbox stopped answering")
            raise self._reading.result() if self._reading.done() else silent
        if "error" in reply.result():
            raise Refused(str(reply.result()["error"])[:2000])
        return reply.result().get("value")

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Join a connection of the host's to a new one to the server."""
        number = next(self._numbers)
        self._connections[number] = writer
        try:
            await self.tell("open", number)
            with suppress(OSError):
                while chunk := await reader.read(_CHUNK):
                    await self.tell("data", number, chunk)
            await self.tell("close", number)
        finally:
            self._connections.pop(number).close()

    def close(self) -> None:
        self._reading.cancel()
        for writer in self._connections.values():
            writer.transport.abort()

    async def _read(self) -> InfraError:
        failure: InfraError
        try:
            while (line := await self._sandbox.read_line(_MAX_LINE)) is not None:
                word, number, text = line.split(b" ")
                self._receive(word, int(number), a2b_base64(text))
            cause = (await self._sandbox.finish(1)).cause
            failure = GameError(f"The game's sandbox ended. {cause}")
        except InfraError as error:
            failure = error
        except (AgentError, ValueError, TypeError, RecursionError) as error:
            failure = GameError(f"The game's sandbox failed: {error!s:.300}")
        self.on_fault(failure)
        return failure

    def _receive(self, word: bytes, number: int, data: bytes) -> None:
        if word == b"exit":
            raise GameError(f"The game's server {data.decode(errors='replace'):.2000}")
        if word == b"reply":
            if (question := self._questions.get(number)) and not question.done():
                question.set_result(dict(json.loads(data)))
        elif (writer := self._connections.get(number)) and not writer.is_closing():
            if word == b"close":
                writer.close()
            elif writer.transport.get_write_buffer_size() > _MAX_UNREAD:
                writer.transport.abort()
            else:
                writer.write(data)
