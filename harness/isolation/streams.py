"""A sandbox's standard streams on the event loop, with every buffer bounded.

This uses descriptors directly: an asyncio transport that fails to write drops what it has not yet
read, and that would be a dying agent's last words.
"""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from harness.base.errors import AgentError, FogboxError, InfraError
from harness.core.limits import SandboxLimits
from harness.isolation.clock import SandboxClock

_CHUNK = 65_536
_READ_AHEAD = 262_144
# How long a program that is plainly stuck is waited for. One that may be thinking gets its budget.
STUCK_SECONDS = 5.0


class Streams:
    def __init__(self, stdin: int, end_input: Callable[[], None], limits: SandboxLimits) -> None:
        self._loop = asyncio.get_running_loop()
        self._limits = limits
        self._stdin: int | None = stdin
        self._end_input = end_input
        self._unsent = bytearray()
        self._sources: dict[int, Callable[[bytes], None]] = {}
        self._stdout: int | None = None
        self._unread = bytearray()
        self._paused = self._draining = self._awaits_line = False
        self._log: BinaryIO | None = None
        self._early_log = bytearray()
        self._stderr_bytes = 0
        self._changed = asyncio.Event()
        self.failure: FogboxError | None = None
        os.set_blocking(stdin, False)

    def listen(self, source: int, receive: Callable[[bytes], None], *, has_stdout: bool) -> None:
        os.set_blocking(source, False)
        self._sources[source] = receive
        self._loop.add_reader(source, self._on_readable, source)
        if has_stdout:
            self._stdout = source

    def receive_stdout(self, data: bytes) -> None:
        if self._draining and not self._awaits_line and len(self._unread) > _READ_AHEAD:
            return
        self._unread += data
        if len(self._unread) > _READ_AHEAD and self._stdout is not None and not self._draining:
            self._paused = True
            self._loop.remove_reader(self._stdout)
        self._changed.set()

    def receive_stderr(self, data: bytes) -> None:
        self._keep(data[: max(0, self._limits.log_bytes - self._stderr_bytes)])
        self._stderr_bytes += len(data)
        if self._stderr_bytes > (limit := self._limits.stderr_bytes):
            self._fail(AgentError(f"The program wrote more than {limit} bytes to stderr."))

    def log_to(self, log: BinaryIO) -> None:
        self._log = log
        self._keep(bytes(self._early_log))
        self._early_log.clear()

    async def read_line(self, max_bytes: int) -> bytes | None:
        searched = 0
        while True:
            if self.failure:
                raise self.failure
            end = self._unread.find(b"\n", searched)
            searched = len(self._unread)
            length = end if end >= 0 else searched
            if length > max_bytes:
                raise AgentError(f"The program wrote a line of more than {max_bytes} bytes.")
            if end >= 0 or (self._stdout is None and length):
                line = bytes(self._unread[:length])
                del self._unread[: length + 1]
                if not self._unread:
                    self._resume()
                return line
            if self._stdout is None:
                return None
            self._resume()
            self._awaits_line = True
            try:
                await self._change()
            finally:
                self._awaits_line = False

    async def write(self, data: bytes, clock: SandboxClock) -> None:
        """Send to stdin. What a cancelled call has not sent stays queued, so no line is torn."""
        if self._stdin is None:
            return
        if self._unsent:
            self._unsent += data
        elif (sent := self._send(self._stdin, data)) < len(data):
            self._unsent += memoryview(data)[sent:]
            self._loop.add_writer(self._stdin, self._on_writable, self._stdin)
        while left := len(self._unsent):
            with suppress(TimeoutError):
                async with clock.timeout(STUCK_SECONDS):
                    while len(self._unsent) == left:
                        await self._change()
            if len(self._unsent) == left and self._unread:
                raise AgentError("The program kept writing, and did not read its input.")
        if self.failure:
            raise self.failure

    async def drain(self) -> None:
        """End the input, and wait until the output has ended too. What nobody reads is dropped."""
        self._draining = True
        self._resume()
        while self._unsent:
            await self._change()
        if self._stdin is not None:
            self._stop_writing()
            self._end_input()
        while self._sources:
            await self._change()

    def close(self) -> None:
        """Let go of the descriptors, which stay the caller's to close."""
        self._stop_writing()
        for source in list(self._sources):
            self._stop_reading(source)

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _on_readable(self, source: int) -> None:
        try:
            data = os.read(source, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self._sources[source](data)
        else:
            self._stop_reading(source)

    def _on_writable(self, stdin: int) -> None:
        del self._unsent[: self._send(stdin, self._unsent)]
        if not self._unsent:
            self._loop.remove_writer(stdin)
            self._changed.set()

    @staticmethod
    def _send(stdin: int, data: bytes | bytearray) -> int:
        try:
            return os.write(stdin, data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)

    def _keep(self, data: bytes) -> None:
        if self._log is None:
            self._early_log += data
        elif data:
            try:
                # The record may be closed before the sandbox is destroyed.
                with suppress(ValueError):
                    self._log.write(data)
            except OSError as error:
                self._fail(InfraError(f"Cannot write the sandbox's log: {error.strerror}"))

    def _fail(self, failure: FogboxError) -> None:
        self.failure = self.failure or failure
        self.close()

    def _resume(self) -> None:
        if self._paused and self._stdout is not None:
            self._paused = False
            self._loop.add_reader(self._stdout, self._on_readable, self._stdout)

    def _stop_reading(self, source: int) -> None:
        self._loop.remove_reader(source)
        del self._sources[source]
        if source == self._stdout:
            self._stdout = None
        self._changed.set()

    def _stop_writing(self) -> None:
        if self._stdin is not None:
            self._loop.remove_writer(self._stdin)
        self._stdin = None
        self._unsent.clear()
        self._changed.set()
