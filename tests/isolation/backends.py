import os
from contextlib import asynccontextmanager

import pytest

from harness.base.errors import FogboxError
from harness.isolation.backends import choose_backend


@asynccontextmanager
async def required(name):
    """A missing backend fails under CI, and is skipped elsewhere."""
    try:
        backend = await choose_backend(name)
    except FogboxError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    try:
        yield backend
    finally:
        await backend.close()
