import os

import pytest

from harness.errors import FogboxError
from harness.runner.host import Host


@pytest.fixture(scope="session")
async def host():
    """One browser for the whole session, and the backend that starts fastest."""
    async with Host("bubblewrap") as shared:
        yield shared


@pytest.fixture(scope="session", params=["docker", "bubblewrap"])
async def each_host(request):
    """A missing backend fails under CI, and is skipped elsewhere."""
    async with Host(request.param) as own:
        try:
            await own.backend()
        except FogboxError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))
        yield own
