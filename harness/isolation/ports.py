"""What every isolation backend offers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal, Protocol

from harness.core.limits import SandboxLimits
from harness.isolation.clock import SandboxClock

BackendName = Literal["docker", "bubblewrap"]
RUNTIME_SETTING = "FOGBOX_DOCKER_RUNTIME"


@dataclass(frozen=True)
class Program:
    """What a sandbox runs. `files` are read-only in /agent, the writable working folder.

    A program that `keeps` files has /keep too, which outlasts it. In an image that may have no
    Python, one that `borrows_python` has Fogbox's own, as `rootfs.borrowed_python` runs it.
    On Fogbox's own images, `python` is on the path, with numpy, Pillow and the `sandbox` package.
    """

    command: tuple[str, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    executables: frozenset[str] = frozenset()
    env: Mapping[str, str] = field(default_factory=dict)
    role: Literal["agent", "workbench"] = "agent"
    image: str | None = None
    requirements: tuple[str, ...] = ()
    keeps: bool = False
    borrows_python: bool = False


@dataclass(frozen=True)
class SandboxFacts:
    """A sandbox as recorded. `enforced` gives each limit that holds, with value and means."""

    backend: BackendName
    image_hash: str
    enforced: Mapping[str, int | float]
    means: Mapping[str, str]
    runtime: str | None = None


@dataclass(frozen=True)
class Exit:
    """How a program ended. `code` is None if it still ran; `cause` is for the user."""

    code: int | None
    cause: str


class Sandbox(Protocol):
    """One program for one run. Callers set deadlines by cancelling; every method allows that.

    A lost engine is `InfraError`. A line past `max_bytes`, or stderr past its limit, is
    `AgentError`.
    """

    @property
    def facts(self) -> SandboxFacts: ...

    @property
    def clock(self) -> SandboxClock:
        """What its time limits go by."""

    def log_to(self, log: BinaryIO) -> None:
        """Send stderr, what came so far included, to `log`, up to the limit."""

    def keep_to(self, folder: Path) -> None:
        """Have `destroy` copy what the program left in /keep, if anything, into a new folder."""

    async def read_line(self, max_bytes: int) -> bytes | None:
        """The next line of stdout without its newline, or None once stdout has closed."""

    async def write(self, data: bytes) -> None:
        """Write to stdin, waiting while it is full. Data for a closed stdin is dropped."""

    async def finish(self, grace_seconds: float) -> Exit:
        """Close stdin, wait up to the grace for the exit, and say how it went."""

    async def destroy(self) -> None:
        """Kill and remove everything. Safe to repeat."""


class Backend(Protocol):
    @property
    def name(self) -> BackendName: ...

    async def start(self, program: Program, limits: SandboxLimits) -> Sandbox: ...

    async def close(self) -> None: ...
