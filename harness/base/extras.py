"""Optional dependencies."""

import importlib
from types import ModuleType

from harness.base.errors import InputError


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(extra) from error


def missing_extra(extra: str) -> InputError:
    return InputError(f"This needs the {extra} extra: pip install 'fogbox[{extra}]'")
