"""Starts and stops a game's own server."""

import asyncio
import contextlib
import os
import socket
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

from harness.base.errors import InfraError
from harness.browser.port_lock import sole_use
from harness.browser.spec import ServerSpec

# The shell ends its whole group when the server ends or stdin closes, as it does when the
# harness is killed.
_SUPERVISOR = '("$@" </dev/null; kill -KILL 0) & read _; kill -KILL 0'
_LOG_TAIL = 1000


@contextlib.asynccontextmanager
async def running(spec: ServerSpec, folder: Path, seconds: float) -> AsyncIterator[int]:
    """Run a game's server, and give its port on 127.0.0.1."""
    if spec.command is None and spec.port is not None:
        if not await _answers(spec.port):
            raise InfraError(f"The game's server is not running on 127.0.0.1:{spec.port}")
        async with sole_use(spec.port):
            yield spec.port
        return
    port = spec.port or _free_port()
    if spec.port and await _answers(port):
        raise InfraError(f"Port {port} is taken; leave out `port` to give each game a free one")
    command = [str(part).replace("{port}", str(port)) for part in spec.command or ()]
    with tempfile.TemporaryFile() as log:
        process = await _spawn(command, folder, port, log.fileno())
        try:
            if cause := await _wait(port, seconds, lambda: process.returncode is not None):
                log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL))
                output = log.read().decode(errors="replace").strip()
                raise InfraError(f"The game's server `{' '.join(command)}` {cause}: {output}")
            yield port
        finally:
            await process.communicate(b"\n")


async def _spawn(
    command: Sequence[str], folder: Path, port: int, log: int
) -> asyncio.subprocess.Process:
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    # Compiled files would change the game's build hash.
    environment |= {"PORT": str(port), "HOST": "127.0.0.1", "PYTHONDONTWRITEBYTECODE": "1"}
    return await asyncio.create_subprocess_exec(
        *("/bin/sh", "-c", _SUPERVISOR, "sh", *command),
        cwd=folder,
        env=environment,
        stdin=asyncio.subprocess.PIPE,
        stdout=log,
        stderr=log,
        start_new_session=True,
    )


async def _wait(port: int, seconds: float, has_ended: Callable[[], bool]) -> str | None:
    try:
        async with asyncio.timeout(seconds):
            while not await _answers(port):
                if has_ended():
                    return "ended before it listened"
                await asyncio.sleep(0.02)
    except TimeoutError:
        return f"did not listen on port {port} within {seconds:g} s"
    return None


async def _answers(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except OSError:
        return False
    writer.close()
    return True


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
