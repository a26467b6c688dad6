"""What this process may use of the machine, within the limits of its container or service."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from harness.suite.crowd import Reading

# For each version of control groups: the limits, the use, and the part of that which is only cache.
_MEMORY_FILES = (
    (("memory.max", "memory.high"), "memory.current", "inactive_file"),
    (("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_inactive_file"),
)
# Version 1 writes "no limit" as a number beyond this.
_NO_LIMIT = 2**62


class Machine:
    def __init__(self, proc: Path = Path("/proc/self")) -> None:
        self._groups = list(_groups_around(proc)) if sys.platform == "linux" else []
        self._limited = [
            group
            for group in self._groups
            if min(_threads_left(group), _memory_left(group)) < math.inf
        ]

    def cores(self) -> int:
        usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return math.ceil(min([usable, *map(_cpu_quota, self._groups)]))

    def read(self) -> Reading:
        return Reading(
            memory=min([psutil.virtual_memory().available, *map(_memory_left, self._limited)]),
            threads=min(map(_threads_left, self._limited), default=math.inf),
            load=os.getloadavg()[0] / (os.cpu_count() or 1),
        )


def cores() -> int:
    return Machine().cores()


def _groups_around(proc: Path) -> Iterator[Path]:
    """The folder of each control group that the process is in, and of those above it."""
    members = [line.split(":", 2)[1:] for line in _text(proc / "cgroup").splitlines()]
    for line in _text(proc / "mountinfo").splitlines():
        mount, _, source = (part.split() for part in line.partition(" - "))
        offered = {"cgroup2": [""], "cgroup": source[-1].split(",")}.get(source[0], [])
        for names, path in members:
            if names.split(",")[0] in offered and Path(path).is_relative_to(mount[3]):
                below = Path(path).relative_to(mount[3])
                yield from (mount[4] / each for each in (below, *below.parents))


def _memory_left(group: Path) -> float:
    for limits, use, cache in _MEMORY_FILES:
        if (limit := min(_number(group / name) for name in limits)) < _NO_LIMIT:
            counts = dict(map(str.split, _text(group / "memory.stat").splitlines()))
            return limit - _number(group / use, 0) + int(counts.get(cache, 0))
    return math.inf


def _threads_left(group: Path) -> float:
    return _number(group / "pids.max") - _number(group / "pids.current", 0)


def _cpu_quota(group: Path) -> float:
    old = (_text(group / f"cpu.cfs_{name}_us").strip() for name in ("quota", "period"))
    quota, period = _text(group / "cpu.max").split() or old
    return int(quota) / int(period) if quota.isdigit() else math.inf


def _number(file: Path, otherwise: float = math.inf) -> float:
    return int(text) if (text := _text(file).strip()).isdigit() else otherwise


def _text(file: Path) -> str:
    """Empty where a group lacks that controller."""
    with suppress(OSError):
        return file.read_text(errors="replace")
    return ""
