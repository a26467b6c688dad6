"""Handles on processes. Conda builds Python without them, so the kernel is asked directly."""

import ctypes
import os

# The same numbers on every architecture.
_SEND_SIGNAL, _OPEN = 424, 434


def open_pidfd(pid: int) -> int:
    return _system_call(_OPEN, pid, 0)


def send_signal(pidfd: int, number: int) -> None:
    _system_call(_SEND_SIGNAL, pidfd, number, 0, 0)


def _system_call(*arguments: int) -> int:
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
