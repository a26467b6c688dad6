"""A sandbox's life from start to removal. A backend supplies only the blocking steps."""

import asyncio
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from harness.base.errors import AgentError, InfraError
from harness.core.limits import SandboxLimits
from harness.isolation.cache import digest_of
from harness.isolation.clock import SandboxClock
from harness.isolation.keep import Keep
from harness.isolation.ports import BackendName, Exit, Program, Sandbox, SandboxFacts
from harness.isolation.streams import STUCK_SECONDS, Streams
from harness.isolation.threads import in_thread, to_completion
from harness.isolation.usage import ProcessorUse


@dataclass(frozen=True)
class ExitReport:
    code: int | None
    out_of_memory: bool
    killed_from_outside: bool = False


@dataclass(frozen=True)
class Launched:
    """A started sandbox. `status` blocks; its argument says that an exit is due."""

    facts: SandboxFacts
    connect: Callable[[], Streams]
    status: Callable[[bool], ExitReport]
    is_out_of_processes: Callable[[], bool]
    usage: Callable[[], ProcessorUse]
    keep: Keep


def describe(
    backend: BackendName,
    contents: list[str],
    limits: SandboxLimits,
    means: Mapping[str, str],
    runtime: str | None = None,
) -> SandboxFacts:
    """Facts from the digests of all that is mounted, and the means of each limit that holds."""
    means = {**means, "disk_mb": "tmpfs", "log_bytes": "host", "stderr_bytes": "host"}
    enforced = {limit: getattr(limits, limit) for limit in means}
    return SandboxFacts(backend, f"sha256:{digest_of(contents)}", enforced, means, runtime)


class BaseBackend(ABC):
    def __init__(self) -> None:
        self._live: set[RunningSandbox] = set()
        self._sweep: asyncio.Future[list[str]] | None = None
        self._closed = False

    @property
    @abstractmethod
    def name(self) -> BackendName: ...

    @abstractmethod
    def prepare(self, program: Program) -> Callable[[SandboxLimits, ExitStack], Launched]:
        """Build what is cached. The result launches, and puts each undoing on the stack."""

    @abstractmethod
    def remove_orphans(self) -> list[str]:
        """Remove what dead harnesses left, and name it."""

    async def start(self, program: Program, limits: SandboxLimits) -> Sandbox:
        self._sweep = self._sweep or in_thread(self.remove_orphans)
        undo = ExitStack()
        try:
            launch = await in_thread(lambda: self.prepare(program))
            # It holds the program's files in the cache, so it must last as long as the sandbox.
            undo.callback(lambda: launch)
            launched = await to_completion(in_thread(lambda: launch(limits, undo)))
            if self._closed:
                raise InfraError("The backend was closed while a sandbox was starting.")
            return RunningSandbox(launched, undo, limits, self._live)
        except BaseException as error:
            await to_completion(in_thread(undo.close))
            if isinstance(error, OSError):
                raise InfraError(f"Cannot start a {self.name} sandbox: {error}") from error
            raise

    async def close(self) -> None:
        self._closed = True
        pending = [sandbox.begin_removal() for sandbox in list(self._live)]
        sweeps = [self._sweep] if self._sweep else []
        await to_completion(asyncio.gather(*pending, *sweeps, return_exceptions=True))


class RunningSandbox:
    def __init__(
        self,
        launched: Launched,
        undo: ExitStack,
        limits: SandboxLimits,
        live: set["RunningSandbox"],
    ) -> None:
        self.facts = launched.facts
        self.clock = SandboxClock(launched.usage, limits.cpus)
        self._status = launched.status
        self._is_out_of_processes = launched.is_out_of_processes
        self._streams = launched.connect()
        self._keep = launched.keep
        self._undo = undo
        self._limits = limits
        self._removal: asyncio.Future[None] | None = None
        self._live = live
        live.add(self)

    def log_to(self, log: BinaryIO) -> None:
        self._streams.log_to(log)

    def keep_to(self, folder: Path) -> None:
        self._keep.target = folder

    async def read_line(self, max_bytes: int) -> bytes | None:
        line = await self._next_line(max_bytes)
        if line is None and not self._removal:
            # A lost engine also ends the stream, and must not be blamed on the agent.
            await self._checked_status(False)
        return line

    async def write(self, data: bytes) -> None:
        await self._streams.write(data, self.clock)

    async def finish(self, grace_seconds: float) -> Exit:
        if self._removal:
            return Exit(None, "The program was stopped.")
        ended = False
        with suppress(TimeoutError):
            async with asyncio.timeout(grace_seconds):
                await self._streams.drain()
                ended = not self._streams.failure
        status = await self._checked_status(ended)
        failure = self._streams.failure
        if isinstance(failure, InfraError):
            raise failure
        return Exit(status.code, str(failure) if failure else self._explain(status))

    async def destroy(self) -> None:
        await to_completion(self.begin_removal())

    def begin_removal(self) -> asyncio.Future[None]:
        if self._removal is None:
            self._streams.close()
            self._removal = in_thread(self._undo.close)
            self._removal.add_done_callback(lambda _: self._live.discard(self))
        return self._removal

    async def _next_line(self, max_bytes: int) -> bytes | None:
        """The next line, with a watch for fork loops, which never die of their limit."""
        while True:
            with suppress(TimeoutError):
                async with self.clock.timeout(STUCK_SECONDS):
                    return await self._streams.read_line(max_bytes)
            if await in_thread(self._is_out_of_processes):
                limit = self._limits.processes
                raise AgentError(f"The program fell silent at its limit of {limit} processes.")

    async def _checked_status(self, exit_is_due: bool) -> ExitReport:
        status = await in_thread(lambda: self._status(exit_is_due))
        if status.killed_from_outside and not status.out_of_memory and not self._removal:
            raise InfraError("The sandbox was killed from outside.")
        return status

    def _explain(self, status: ExitReport) -> str:
        if status.out_of_memory and status.code != 0:
            return f"The program ran out of memory (the limit is {self._limits.memory_mb} MB)."
        if status.code is None:
            return "The program was still running."
        # Both backends' init processes report a signal as a shell does.
        with suppress(ValueError):
            name = signal.Signals(status.code - 128).name
            return f"The program was killed by {name} (status {status.code})."
        hint = {126: " (cannot be run)", 127: " (command not found)"}.get(status.code, "")
        return f"The program exited with status {status.code}{hint}."
