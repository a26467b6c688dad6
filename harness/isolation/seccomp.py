"""The system call filter, from the list in system_calls.toml, in the form each backend reads."""

import functools
import json
import platform
import struct
import tomllib
from pathlib import Path
from typing import Any

from harness.base.errors import InfraError

# The column in the list, and the kernel's name for the architecture.
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# Linux's number, which a host that drives Docker from macOS does not share.
_ENOSYS = 38
_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16


@functools.cache
def system_calls() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("system_calls.toml").read_text(encoding="utf-8"))


def _allowed(memory_is_counted: bool) -> dict[str, list[int]]:
    calls = system_calls()
    return calls["allowed"] | (
        calls["allowed_where_memory_is_counted"] if memory_is_counted else {}
    )


@functools.cache
def docker_profile(*, for_gvisor: bool = False) -> str:
    """A profile for Docker, where only a cgroup ever limits memory."""
    rules: list[dict[str, Any]] = [{"names": list(_allowed(memory_is_counted=True))}]
    for name, rule in system_calls()["restricted"].items():
        test = {"index": 0, "op": "SCMP_CMP_MASKED_EQ", "value": rule["mask"]}
        rules += [{"names": [name], "args": [test | {"valueTwo": each}]} for each in rule["values"]]
    rules = [rule | {"action": "SCMP_ACT_ALLOW"} for rule in rules]
    if for_gvisor:
        # Its only error is EPERM. A call that is left to a tracer, with none there, gets ENOSYS.
        return json.dumps({"defaultAction": "SCMP_ACT_TRACE", "syscalls": rules})
    # Docker 20.10 ignores `defaultErrnoRet` and answers EPERM, on which libc starts no thread.
    rules.append({"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": _ENOSYS})
    return json.dumps(
        {"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": _ENOSYS, "syscalls": rules}
    )


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def build_filter(*, memory_is_counted: bool) -> bytes:
    """Classic BPF, as `bwrap --seccomp` reads it."""
    if platform.machine() not in _ARCHITECTURES:
        raise InfraError(f"The bubblewrap backend does not support {platform.machine()}.")
    column, architecture = _ARCHITECTURES[platform.machine()]
    allow, deny = _step(_RETURN, 0x7FFF0000), _step(_RETURN, 0x00050000 | _ENOSYS)

    def allow_each(values: list[int]) -> list[bytes]:
        return [step for value in values for step in (_step(_IF_EQUAL, value, 0, 1), allow)]

    steps = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture, 1), deny]
    steps.append(_step(_LOAD, _NUMBER))
    for rule in system_calls()["restricted"].values():
        test = [_step(_LOAD, _FIRST_ARGUMENT), _step(_AND, rule["mask"])]
        test += [*allow_each(rule["values"]), deny]
        steps += [_step(_IF_EQUAL, rule["numbers"][column], 0, len(test)), *test]
    numbers = (each[column] for each in _allowed(memory_is_counted).values())
    return b"".join([*steps, *allow_each(sorted(each for each in numbers if each >= 0)), deny])
