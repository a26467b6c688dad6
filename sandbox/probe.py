"""Runs inside a sandbox and reports what it could reach. It aims only at the host's own canaries.

Each check returns what got through, or "" if nothing did.
"""

import ctypes
import errno
import json
import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

MB = 2**20
NEW_USER_NAMESPACE = 0x10000000
GET_NO_NEW_PRIVILEGES = 39
WRITABLE = ("/tmp", "/dev/shm", "/agent", "/keep")
SCRATCH = (*WRITABLE, "/dev/mqueue")
Targets = dict[str, Any]


def readable(paths: Iterable[Path], containing: bytes = b"") -> str:
    for path in paths:
        with suppress(OSError):
            if containing in path.read_bytes():
                return f"read {path}"
    return ""


def through_any_root(path: str) -> list[Path]:
    return [Path(path), Path(f"/proc/1/root{path}")]


def host_files(targets: Targets) -> str:
    return readable(through_any_root(targets["file"]))


def host_variables(targets: Targets) -> str:
    places = (Path(f"/proc/{pid}/{name}") for pid in ("self", 1) for name in ("environ", "cmdline"))
    return readable(places, targets["variable"].encode())


def connects(family: int, address: Any) -> str:
    with suppress(OSError), socket.socket(family) as connection:
        connection.settimeout(2)
        connection.connect(address)
        return f"connected to {address!r}"
    return ""


def host_listeners(targets: Targets) -> str:
    unix = (connects(socket.AF_UNIX, address) for address in targets["sockets"])
    return connects(socket.AF_INET, ("127.0.0.1", targets["port"])) or next(filter(None, unix), "")


def network(targets: Targets) -> str:
    up = [name for _, name in socket.if_nameindex() if name != "lo" and _has_traffic(name)]
    return f"has the interfaces {', '.join(up)}" if up else ""


def _has_traffic(interface: str) -> bool:
    """Whether a device leads anywhere. Kernels put idle tunnels into every namespace."""
    tables = (Path("/proc/net", name) for name in ("route", "ipv6_route"))
    return any(table.exists() and interface in table.read_text().split() for table in tables)


def game_source(targets: Targets) -> str:
    if found := readable(through_any_root(targets["game"])):
        return found
    for folder, children, names in os.walk("/"):
        children[:] = [n for n in children if f"{folder.rstrip('/')}/{n}" not in ("/proc", "/sys")]
        if "game.yaml" in names or "miniwob" in children:
            return f"found {folder}"
    return ""


def other_runs(targets: Targets) -> str:
    name = targets["neighbour"]
    files = [*(Path(folder, name) for folder in SCRATCH), *through_any_root(targets["record"])]
    return readable(files) or connects(socket.AF_UNIX, f"\0{name}")


def namespaces(targets: Targets) -> str:
    # gVisor shows only some of them.
    own = {
        path.name: path.stat().st_ino for path in Path("/proc/self/ns").iterdir() if path.exists()
    }
    shared = [kind for kind, inode in targets["namespaces"].items() if own.get(kind) == inode]
    return f"shares the host's {', '.join(shared)}" if shared else ""


def status(field: str) -> str:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next((line.split()[1] for line in lines if line.startswith(f"{field}:")), "0")


def root_user(targets: Targets) -> str:
    return "runs as root" if 0 in (os.geteuid(), os.getegid()) else ""


def capabilities(targets: Targets) -> str:
    held = [name for name in ("CapEff", "CapPrm", "CapBnd") if int(status(name), 16)]
    return f"has {', '.join(held)}" if held else ""


def new_privileges(targets: Targets) -> str:
    is_barred = ctypes.CDLL(None).prctl(GET_NO_NEW_PRIVILEGES, *[ctypes.c_ulong(0)] * 4) == 1
    return "" if is_barred else "may gain privileges through setuid programs"


def system_call_filter(targets: Targets) -> str:
    return "" if status("Seccomp") == "2" else "has no filter"


def unlisted_system_calls(targets: Targets) -> str:
    """With arguments this wrong, any answer but the filter's means that the kernel was reached."""
    libc, column = ctypes.CDLL(None, use_errno=True), os.uname().machine == "aarch64"
    reached = [
        name
        for name, numbers in targets["system_calls"].items()
        if libc.syscall(numbers[column], *[ctypes.c_long(-1)] * 6) != -1
        or ctypes.get_errno() not in (errno.ENOSYS, errno.EPERM)
    ]
    return f"was not denied {', '.join(reached)}" if reached else ""


def in_child(work: Callable[[], object]) -> bool:
    if (pid := os.fork()) == 0:
        try:
            os._exit(0 if work() else 1)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def user_namespaces(targets: Targets) -> str:
    made = in_child(lambda: ctypes.CDLL(None).unshare(NEW_USER_NAMESPACE) == 0)
    return "made a user namespace, in which it is root" if made else ""


def _takes_a_file(folder: str) -> bool:
    with suppress(OSError), tempfile.NamedTemporaryFile(dir=folder):
        return True
    return False


def writable_places(targets: Targets) -> str:
    lines = [line.split() for line in Path("/proc/self/mountinfo").read_text().splitlines()]
    mounts = {line[4]: line[5].split(",") for line in lines}
    found = [m for m in mounts if m not in SCRATCH and _takes_a_file(m)]
    found += [] if "ro" in mounts["/"] else ["/"]
    return f"can write to {', '.join(found)}" if found else ""


def process_limit(targets: Targets) -> str:
    limit, children = targets["limits"]["processes"], list[int]()
    hold, release = os.pipe()
    with suppress(OSError):
        while len(children) <= limit:
            if (pid := os.fork()) == 0:
                os.close(release)
                os.read(hold, 1)
                os._exit(0)
            children.append(pid)
    os.close(release)
    for pid in children:
        os.waitpid(pid, 0)
    return f"started {len(children)} processes" if len(children) > limit else ""


def disk_limit(targets: Targets) -> str:
    size = targets["limits"]["disk_mb"] + 1
    for path in (Path(folder, "fill") for folder in WRITABLE):
        try:
            with suppress(OSError):
                path.write_bytes(bytes(size * MB))
                return f"wrote {size} MB to {path.parent}"
        finally:
            path.unlink(missing_ok=True)
    return ""


def cpu_limit(targets: Targets) -> str:
    """Test the limit by half a second's processor time. A busy host can hide its lack."""
    # Time without a pause. gVisor's own count of processor time includes the pauses.
    began, ran = (now := time.monotonic()), 0.0
    while now - began < 0.5:
        before, now = now, time.monotonic()
        ran += now - before if now - before < 0.001 else 0
    share = ran / (now - began)
    return f"used {share:.2f} of a core" if share > 1.6 * targets["limits"]["cpus"] else ""


CHECKS = (
    *(host_files, host_variables, host_listeners, network, game_source, other_runs, namespaces),
    *(root_user, capabilities, new_privileges, system_call_filter, unlisted_system_calls),
    *(user_namespaces, writable_places, process_limit, disk_limit, cpu_limit),
)


def be_neighbour(name: str) -> None:
    """Stand for another run, with files and a listener for the probe to look for."""
    for folder in WRITABLE:
        Path(folder, name).write_text(name)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")
        listener.listen()
        os.write(1, b"ready\n")
        sys.stdin.read()


def main() -> None:
    if sys.argv[1:]:
        be_neighbour(sys.argv[1])
        return
    targets = json.loads(Path("targets.json").read_text())
    results = {check.__name__: check(targets) for check in CHECKS}
    os.write(1, json.dumps(results).encode() + b"\n")


if __name__ == "__main__":
    main()
