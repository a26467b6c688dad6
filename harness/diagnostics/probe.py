"""Tests a real sandbox from inside."""

import asyncio
import io
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness.base.blocking import run_to_end
from harness.base.errors import AgentError, InfraError
from harness.core.limits import SandboxLimits
from harness.diagnostics.canaries import canaries
from harness.isolation.backends import choose_backend
from harness.isolation.ports import Backend, Program, Sandbox
from harness.isolation.seccomp import system_calls

# Small, so that passing each costs the host nothing.
LIMITS = SandboxLimits(
    memory_mb=96, processes=16, disk_mb=4, cpus=0.25, log_bytes=1000, stderr_bytes=100_000
)
SECONDS = 120
_MODULE = ("python", "-m", "sandbox.probe")
_LINE_BYTES = 65_536
_GLUTTON = "import sys; print('ready'); print(len(b'x' * (int(sys.argv[1]) << 20)) >> 20)"


@dataclass(frozen=True)
class ProbeCheck:
    name: str
    outcome: Literal["held", "breached", "not enforced"]
    detail: str


@dataclass(frozen=True)
class ProbeReport:
    contained: bool
    backend: str
    image_hash: str
    checks: list[ProbeCheck]
    runtime: str | None


def probe(backend: str | None = None) -> ProbeReport:
    async def perform() -> ProbeReport:
        chosen = await choose_backend(backend)
        try:
            return await probe_backend(chosen)
        finally:
            await chosen.close()

    return run_to_end(perform())


async def probe_backend(backend: Backend, scratch: Path | None = None) -> ProbeReport:
    async with AsyncExitStack() as undo:

        async def start(program: Program, **more: int) -> tuple[Sandbox, io.BytesIO]:
            sandbox, log = (
                await backend.start(program, LIMITS.model_copy(update=more)),
                io.BytesIO(),
            )
            undo.push_async_callback(sandbox.destroy)
            sandbox.log_to(log)
            return sandbox, log

        targets = undo.enter_context(canaries(scratch)) | {"limits": LIMITS.model_dump()}
        targets["system_calls"] = system_calls()["probed"]
        await _answer(*await start(Program((*_MODULE, str(targets["neighbour"])), keeps=True)))
        files = {"targets.json": json.dumps(targets).encode()}
        # Under gVisor each process takes megabytes, so this one needs room to reach its limit.
        sandbox, log = await start(Program(_MODULE, files, keeps=True), memory_mb=384)
        breaches: dict[str, str] = json.loads(await _answer(sandbox, log))
        # In a sandbox of its own, because under gVisor the limit ends the whole of it.
        glutton = Program(("python", "-c", _GLUTTON, str(2 * LIMITS.memory_mb)))
        breaches["memory_limit"] = await _overeat(*await start(glutton))
        flood = f"head -c {2 * LIMITS.stderr_bytes} /dev/zero"
        for name, script in {
            "stderr_limit": f"{flood} >&2; sleep 1; echo",
            "line_limit": flood,
        }.items():
            breaches[name] = await _flood(*await start(Program(("sh", "-c", script))))
    checks = [
        ProbeCheck(name.replace("_", " "), "breached" if detail else "held", detail)
        for name, detail in breaches.items()
        if name != "cpu_limit" or "cpus" in sandbox.facts.enforced
    ]
    if "cpus" not in sandbox.facts.enforced:
        checks.append(ProbeCheck("cpu limit", "not enforced", "no control group is writable here"))
    contained = all(check.outcome != "breached" for check in checks)
    return ProbeReport(
        contained, backend.name, sandbox.facts.image_hash, checks, sandbox.facts.runtime
    )


async def _answer(sandbox: Sandbox, log: io.BytesIO) -> bytes:
    try:
        async with asyncio.timeout(SECONDS):
            if line := await sandbox.read_line(_LINE_BYTES):
                return line
    except (TimeoutError, AgentError):
        pass
    cause = (await sandbox.finish(1)).cause
    raise InfraError(f"The probe gave no answer. {cause} {log.getvalue().decode(errors='replace')}")


async def _overeat(sandbox: Sandbox, log: io.BytesIO) -> str:
    await _answer(sandbox, log)
    used = await sandbox.read_line(_LINE_BYTES)
    return f"used {used.decode()} MB" if used else ""


async def _flood(sandbox: Sandbox, log: io.BytesIO) -> str:
    try:
        await sandbox.read_line(_LINE_BYTES)
    except AgentError:
        return f"{log.tell()} bytes were kept" if log.tell() > LIMITS.log_bytes else ""
    return f"wrote {2 * LIMITS.stderr_bytes} bytes"
