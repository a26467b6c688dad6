"""The line to one sandbox. `Link.send` is the only code that writes to an agent."""

import asyncio
import time
from typing import Protocol

from harness.base.errors import AgentError
from harness.broker.broker import wire_bytes
from harness.broker.message import Message
from harness.manifest.model import Budgets


class Channel(Protocol):
    """A sandbox's stdin and stdout, or whatever stands in for an agent.

    Time limits go by its `clock`, if it has one.
    """

    async def read_line(self, max_bytes: int) -> bytes | None: ...

    async def write(self, data: bytes) -> None: ...


class Transcript(Protocol):
    """Where all that crosses is recorded."""

    def sent(self, party: str, data: bytes) -> None: ...

    def received(self, party: str, line: bytes) -> None: ...


class _WallClock:
    now = staticmethod(time.monotonic)
    timeout = staticmethod(asyncio.timeout)


class Departed(AgentError):
    """A sandbox's stdout closed. Whoever owns the sandbox can say why."""


class Link:
    def __init__(
        self, party: str, channel: Channel, transcript: Transcript, budgets: Budgets
    ) -> None:
        self.party = party
        self.clock: _WallClock = getattr(channel, "clock", _WallClock())
        self._channel = channel
        self._transcript = transcript
        self._budgets = budgets

    async def send(self, message: Message, seconds: float | None = None) -> None:
        data = wire_bytes(message)
        # Recorded first, so that nothing crosses without being in the transcript.
        self._transcript.sent(self.party, data)
        seconds = seconds or self._budgets.call_seconds
        try:
            async with self.clock.timeout(seconds):
                await self._channel.write(data)
        except TimeoutError:
            raise AgentError(f"The {self.party} did not read its input for {seconds:g} s") from None

    async def receive(self, seconds: float) -> bytes:
        try:
            async with self.clock.timeout(seconds):
                line = await self._channel.read_line(self._budgets.line_bytes)
        except TimeoutError:
            raise AgentError(f"The {self.party} sent no line for {seconds:g} s") from None
        if line is None:
            raise Departed(f"The {self.party} left before the game ended")
        self._transcript.received(self.party, line)
        return line
