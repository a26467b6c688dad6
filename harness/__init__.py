"""Fogbox's host. Its public names load on first use, so that the command starts quickly."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.base.errors import InfraError as InfraError
    from harness.base.errors import InputError as InputError
    from harness.records.reader import Run as Run
    from harness.records.reader import open_run as open_run
    from harness.runner.api import run as run
    from harness.runner.host import Host as Host
    from harness.runner.plan import Request as Request
    from harness.runner.plan import prepare as prepare

_HOMES = {
    "run": "runner.api",
    "InfraError": "base.errors",
    "InputError": "base.errors",
    "Run": "records.reader",
    "open_run": "records.reader",
    "Host": "runner.host",
    "Request": "runner.plan",
    "prepare": "runner.plan",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(importlib.import_module(f"harness.{_HOMES[name]}"), name)
