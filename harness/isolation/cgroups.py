"""Control groups for bubblewrap, which has no limits of its own."""

import errno
import os
import re
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness.core.limits import SandboxLimits

_CONTROLLERS = {"memory_mb": "memory", "processes": "pids", "cpus": "cpu"}
_PERIOD = 100_000


@dataclass(frozen=True)
class Parent:
    path: Path
    version: int


@dataclass
class Groups:
    """One sandbox's groups, by the limit that each enforces."""

    paths: dict[str, Path] = field(default_factory=dict)
    means: dict[str, str] = field(default_factory=dict)

    def admit(self, pid: int) -> None:
        for path in set(self.paths.values()):
            (path / "cgroup.procs").write_text(str(pid))

    def ran_out_of_memory(self) -> bool:
        if group := self.paths.get("memory_mb"):
            for file in (group / "memory.events", group / "memory.oom_control"):
                with suppress(FileNotFoundError):
                    return bool(re.search("^oom_kill [1-9]", file.read_text(), re.MULTILINE))
        return False

    def is_out_of_processes(self) -> bool:
        if group := self.paths.get("processes"):
            with suppress(OSError):
                now, most = (int((group / f"pids.{n}").read_text()) for n in ("current", "max"))
                return now >= most
        return False


def writable_parents(proc: Path = Path("/proc/self")) -> dict[str, Parent]:
    """For each limit, where this process may make a group that enforces it."""
    own: dict[str, Path] = {}
    for line in (proc / "cgroup").read_text().splitlines():
        _, names, path = line.split(":", 2)
        own |= dict.fromkeys(names.split(","), Path(path))
    parents: dict[str, Parent] = {}
    for line in (proc / "mountinfo").read_text().splitlines():
        mount, _, source = (part.split() for part in line.partition(" - "))
        if source[0] not in ("cgroup", "cgroup2"):
            continue
        for limit, controller in _CONTROLLERS.items():
            version = 2 if source[0] == "cgroup2" else 1
            member = own.get("" if version == 2 else controller)
            if member is None or not member.is_relative_to(mount[3]):
                continue
            folder = Path(mount[4]) / member.relative_to(mount[3])
            if version == 2:
                # A group that holds processes cannot limit its children, so ours go beside it.
                folder = folder if folder == Path(mount[4]) else folder.parent
            offered = _delegated(folder) if version == 2 else source[-1].split(",")
            if controller in offered and os.access(folder / "cgroup.procs", os.W_OK):
                parents[limit] = Parent(folder, version)
    return parents


def _delegated(folder: Path) -> list[str]:
    with suppress(OSError):
        return (folder / "cgroup.subtree_control").read_text().split()
    return []


def make_groups(
    parents: dict[str, Parent], name: str, limits: SandboxLimits, note: Callable[[Path], None]
) -> Groups:
    """Make a group for each limit that can be set. `note` hears of each beforehand."""
    groups = Groups()
    for limit, parent in parents.items():
        path = parent.path / name
        note(path)
        with suppress(OSError):
            path.mkdir(exist_ok=True)
            for file, value in _settings(limit, parent.version, limits).items():
                # A kernel without swap accounting lacks those files.
                if "sw" not in file or (path / file).exists():
                    (path / file).write_text(str(value))
            groups.paths[limit], groups.means[limit] = path, f"cgroup v{parent.version}"
    return groups


def _settings(limit: str, version: int, limits: SandboxLimits) -> dict[str, int | str]:
    memory, quota = limits.memory_mb * 2**20, round(limits.cpus * _PERIOD)
    if limit == "processes":
        # The launcher is in the group, but outside the sandbox.
        return {"pids.max": limits.processes + 1}
    if limit == "cpus" and version == 2:
        return {"cpu.max": f"{quota} {_PERIOD}"}
    if limit == "cpus":
        return {"cpu.cfs_period_us": _PERIOD, "cpu.cfs_quota_us": quota}
    if version == 2:
        return {"memory.max": memory, "memory.swap.max": 0}
    return {"memory.limit_in_bytes": memory, "memory.memsw.limit_in_bytes": memory}


def remove_group(path: Path) -> bool:
    """Kill what is still in the group and remove it. False if it would not go."""
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        try:
            path.rmdir()
            return True
        except OSError as error:
            if error.errno != errno.EBUSY:
                return error.errno == errno.ENOENT
        with suppress(OSError):
            for pid in map(int, (path / "cgroup.procs").read_text().split()):
                # A process in another namespace is listed as 0, which would mean our own group.
                if pid > 0:
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.002)
    return False
