"""Bubblewrap around a browser whose own sandbox cannot start.

The browser sees installed programs and fonts, read-only, and has processes and a network of its
own. The only listeners in that network are the gateways of its tabs.
"""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
from contextlib import AsyncExitStack
from functools import cache
from pathlib import Path

import psutil

from harness.base.errors import InfraError
from harness.browser import socket_maker

NOBODY = 65534
_ANSWER_SECONDS = 30
_NAMESPACES = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup", "--disable-userns", "--die-with-parent", "--cap-drop", "ALL"),
    *("--uid", str(NOBODY), "--gid", str(NOBODY), "--hostname", "browser"),
)
# Not all of /usr, since /usr/local and /usr/src often hold people's own work.
_SYSTEM = (
    *(f"{top}/{name}" for top in ("/usr", "") for name in ("bin", "lib", "lib32", "lib64")),
    *("/usr/libexec", "/usr/share", "/usr/local/share/fonts", "/var/cache/fontconfig"),
    *("/etc/fonts", "/etc/ld.so.cache", "/etc/alternatives", "/etc/chromium.d"),
)


def confined(command: list[str], environment: dict[str, str]) -> list[str]:
    """The command that runs a browser's `command` inside bubblewrap."""
    if not (bwrap := shutil.which("bwrap")):
        raise FileNotFoundError("bubblewrap is not installed")
    binary = Path(command[0]).resolve()
    # A build keeps its data beside it. Any other folder may be somebody's home.
    own = binary.parent if binary.with_name("icudtl.dat").exists() else binary
    libraries = [each for each in environment.get("LD_LIBRARY_PATH", "").split(":") if each]
    options = [*_NAMESPACES, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in dict.fromkeys((*_SYSTEM, *_other_fonts(), *libraries, str(own))):
        if Path(path).is_absolute() and Path(path).exists():
            options += ["--ro-bind", path, path]
    options += ["--remount-ro", "/proc", "--remount-ro", "/"]
    return [bwrap, *options, "--", str(binary), *command[1:]]


@cache
def _other_fonts() -> list[str]:
    """Fonts outside the usual folders, without which frames would differ from a free browser's."""
    if not (lister := shutil.which("fc-list")):
        return []
    listed = subprocess.run(
        [lister, "--format=%{file}\n"], capture_output=True, env={"HOME": "/nonexistent"}
    )
    files = {Path(os.fsdecode(line)) for line in listed.stdout.splitlines()}
    files |= {file.resolve() for file in files}
    return sorted(str(file) for file in files if not any(map(file.is_relative_to, _SYSTEM)))


class BrowserNetwork:
    """A confined browser's network, in which the host can have sockets."""

    def __init__(self, launcher_pid: int, undo: AsyncExitStack) -> None:
        try:
            inside = psutil.Process(launcher_pid).children()[0].pid
        except (psutil.Error, IndexError):
            raise InfraError("The browser has gone") from None
        self._line, theirs = socket.socketpair()
        undo.enter_context(self._line).settimeout(_ANSWER_SECONDS)
        with theirs:
            maker = subprocess.Popen(
                [sys.executable, "-I", "-S", socket_maker.__file__, str(inside)],
                stdin=theirs.fileno(),
                env={k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"},
                start_new_session=True,
            )
        undo.push_async_callback(asyncio.to_thread, maker.wait)
        undo.callback(maker.kill)

    async def new_socket(self) -> socket.socket:
        return await asyncio.to_thread(self._ask)

    def _ask(self) -> socket.socket:
        try:
            self._line.send(b"?")
            [descriptor] = socket.recv_fds(self._line, 1, 1)[1]
        except (OSError, ValueError):
            raise InfraError("The confined browser's network cannot be reached") from None
        os.set_inheritable(descriptor, False)
        return socket.socket(fileno=descriptor)
