"""Chooses the isolation backend. There is no unisolated one."""

import os
from typing import get_args

from harness.base.declared import did_you_mean
from harness.base.errors import InfraError, InputError
from harness.isolation.lifecycle import BaseBackend
from harness.isolation.ports import RUNTIME_SETTING, Backend, BackendName
from harness.isolation.threads import in_thread

BACKENDS: tuple[BackendName, ...] = get_args(BackendName)


def default_backends() -> tuple[BackendName, ...]:
    """In the order of choice. Whoever names a runtime, such as gVisor, gets no weaker sandbox."""
    return ("docker",) if os.environ.get(RUNTIME_SETTING) else BACKENDS


async def choose_backend(name: str | None = None) -> Backend:
    """Docker where an engine answers, or else bubblewrap. A named backend is never replaced."""
    return await in_thread(lambda: open_backend(name))


def open_backend(name: str | None = None) -> BaseBackend:
    """As `choose_backend`, but blocking."""
    if name is None:
        causes = []
        for each in default_backends():
            try:
                return open_backend(each)
            except InfraError as error:
                causes.append(str(error))
        raise InfraError("\n".join(["No sandbox is available; see `fogbox doctor`.", *causes]))
    if name.strip().lower() == "docker":
        from harness.isolation.docker import DockerBackend

        return DockerBackend()
    if name.strip().lower() == "bubblewrap":
        from harness.isolation.bubblewrap import BubblewrapBackend

        return BubblewrapBackend()
    hint = did_you_mean(name, BACKENDS) or "."
    raise InputError(f"Unknown backend {name!r}: choose {' or '.join(BACKENDS)}{hint}")
