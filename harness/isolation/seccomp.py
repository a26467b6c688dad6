"""A system call filter for bubblewrap, for the parts of the kernel that namespaces leave shared."""

import errno
import platform
import struct

from harness.base.errors import InfraError

# Numbers on x86-64 and on AArch64.
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_DENIED = {
    # The launcher's keyrings are inherited, and may hold its credentials.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
# These hold memory outside any address space, where an rlimit does not count it.
_UNCOUNTED_MEMORY = {
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
}
_SOCKET = (41, 198)
# Unix, IPv4, IPv6 and netlink. Others, such as vsock, can reach past a network namespace.
_FAMILIES = (1, 2, 10, 16)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_X32_CALLS = 0x40000000


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def build_filter(*, memory_is_counted: bool) -> bytes:
    """Classic BPF, as `bwrap --seccomp` reads it."""
    if platform.machine() not in _ARCHITECTURES:
        raise InfraError(f"The bubblewrap backend does not support {platform.machine()}.")
    column, architecture = _ARCHITECTURES[platform.machine()]
    allow, deny = _step(_RETURN, 0x7FFF0000), _step(_RETURN, 0x00050000 | errno.EPERM)
    steps = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture, 1), deny]
    steps += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32_CALLS, 0, 1), deny]
    for numbers in (_DENIED if memory_is_counted else _DENIED | _UNCOUNTED_MEMORY).values():
        steps += [_step(_IF_EQUAL, numbers[column], 0, 1), deny]
    steps += [_step(_IF_EQUAL, _SOCKET[column], 1), allow, _step(_LOAD, _FIRST_ARGUMENT)]
    for family in _FAMILIES:
        steps += [_step(_IF_EQUAL, family, 0, 1), allow]
    return b"".join([*steps, deny])
