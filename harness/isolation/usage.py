"""What the kernel says of a sandbox's threads: how long they ran, and waited for a processor."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_TICK = 1 / os.sysconf("SC_CLK_TCK")


class Times(NamedTuple):
    """One thread's seconds so far. `is_ready`: it runs, or would if it had a processor."""

    ran: float
    waited: float
    is_ready: bool


@dataclass(frozen=True)
class ProcessorUse:
    """A sandbox at one moment. `ran` includes ended processes; `cores` are those it may use."""

    threads: dict[int, Times]
    ran: float = 0.0
    cores: int = 1


def usage_below(root: int) -> ProcessorUse:
    """The usage of a process and all below it. Empty where /proc does not show them."""
    threads: dict[int, Times] = {}
    cores: set[int] = set()
    ticks, processes = 0, [root]
    lowest = os.getpriority(os.PRIO_PROCESS, 0)
    while processes:
        pid = processes.pop()
        # Any of them may end while it is read.
        with suppress(OSError, IndexError, ValueError):
            ticks += sum(map(int, _stat(f"/proc/{pid}")[11:15]))
        for thread, folder in _threads(pid):
            with suppress(OSError, IndexError, ValueError):
                processes += map(int, _read(f"{folder}/children").split())
            with suppress(OSError, IndexError, ValueError):
                stat = _stat(folder)
                ran, waited, _ = (int(each) / 1e9 for each in _read(f"{folder}/schedstat").split())
                # A thread that lowered its own priority waits by choice.
                is_modest = int(stat[16]) > lowest or int(stat[38]) == os.SCHED_IDLE
                is_ready = stat[0] == b"R" and not is_modest
                threads[thread] = Times(ran, 0.0 if is_modest else waited, is_ready)
                cores |= os.sched_getaffinity(thread) if is_ready else set()
    return ProcessorUse(threads, ticks * _TICK, len(cores) or 1)


def wanted_between(
    before: ProcessorUse, after: ProcessorUse, seconds: float
) -> tuple[float, list[float]]:
    """The processor time that a sandbox got over `seconds`, and what each thread asked for."""
    ran, wanted = 0.0, []
    for thread, now in after.threads.items():
        was = before.threads.get(thread)
        got = max(0.0, now.ran - (was.ran if was else 0))
        asked = got + max(0.0, now.waited - (was.waited if was else 0))
        # The kernel adds a wait only once it is over, and forgets the threads that ended.
        is_held = now.is_ready and not (was and got)
        wanted.append(max(asked, seconds) if is_held else asked)
        ran += got
    return max(ran, after.ran - before.ran - _TICK), wanted


def own_busy_seconds() -> float:
    """How long this thread has run or waited for a processor, so far."""
    with suppress(OSError):
        return sum(map(int, _read("/proc/thread-self/schedstat").split()[:2])) / 1e9
    return 0.0


def is_in_container(pid: int, container: str) -> bool:
    """Whether the engine's number for a process means the same one here."""
    with suppress(OSError):
        return container.encode() in _read(f"/proc/{pid}/cgroup")
    return False


def _threads(pid: int) -> Iterator[tuple[int, str]]:
    with suppress(OSError):
        for path in Path(f"/proc/{pid}/task").iterdir():
            yield int(path.name), str(path)


def _stat(folder: str) -> list[bytes]:
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()
