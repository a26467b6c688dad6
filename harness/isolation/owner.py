"""Names the process that owns a sandbox, so that a dead one's leftovers can be told apart."""

import functools
import os
import socket
import sys
from pathlib import Path
from typing import NamedTuple

from harness.isolation.cache import digest_of

OWNER_LABEL = "fogbox.owner"


class Owner(NamedTuple):
    host: str
    boot: str
    pid_namespace: str
    pid: str
    started: str

    def __str__(self) -> str:
        return "-".join(self)


def owner_of(pid: int) -> Owner:
    return Owner(*_machine(), str(pid), _start_time(pid) or "")


def is_dead(label: str) -> bool:
    """Whether the owner is surely dead. One that cannot be seen from here may be alive."""
    parts = label.split("-")
    if len(parts) != len(Owner._fields) or not Owner(*parts).pid.isdecimal():
        return False
    owner, (host, boot, pid_namespace) = Owner(*parts), _machine()
    if owner.host != host:
        return False
    if owner.boot != boot:
        return True
    if owner.pid_namespace != pid_namespace:
        return False
    try:
        os.kill(int(owner.pid), 0)
    except (ProcessLookupError, OverflowError):
        return True
    except PermissionError:
        pass
    return _start_time(int(owner.pid)) not in (owner.started, None)


@functools.cache
def _machine() -> tuple[str, str, str]:
    machine_id = Path("/etc/machine-id")
    host = digest_of([socket.gethostname(), machine_id.read_text() if machine_id.exists() else ""])
    if sys.platform != "linux":
        # The start time there is a date, which already tells one boot from another.
        return host[:12], "0", "0"
    boot = digest_of([Path("/proc/sys/kernel/random/boot_id").read_text()])
    return host[:12], boot[:12], str(Path("/proc/self/ns/pid").stat().st_ino)


def _start_time(pid: int) -> str | None:
    """When the process started, or None if it is hidden from this user."""
    if sys.platform != "linux":
        import psutil

        try:
            return str(int(psutil.Process(pid).create_time()))
        except psutil.Error:
            return None
    # Ticks since boot. The date that psutil gives on Linux moves when the clock is set.
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return None
    return "ended" if fields[0] == b"Z" else fields[19].decode()
