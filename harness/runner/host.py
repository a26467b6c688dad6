"""Holds the browser and the isolation backend, and gives each run new sandboxes and a new page."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from harness.base.openfiles import raise_file_limit
from harness.browser.backstage import Backstage, BackstageContent
from harness.browser.chromium import Chromium
from harness.isolation.backends import choose_backend
from harness.isolation.ports import Backend
from harness.records.reader import Run
from harness.records.writer import RunWriter
from harness.runner.earlier import Earlier
from harness.runner.live import LiveRun, StandIn
from harness.runner.plan import Plan
from harness.runner.seat import Progress


class Host:
    """A browser and a backend, shared by any number of runs: `async with Host() as host`."""

    def __init__(self, backend: str | None = None) -> None:
        raise_file_limit()
        self.chromium = Chromium(self._open_backstage)
        self._backend_name = backend
        self._backend: Backend | None = None
        self._choosing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        async with AsyncExitStack() as closing:
            closing.push_async_callback(self.chromium.close)
            if self._backend:
                closing.push_async_callback(self._backend.close)

    async def backend(self) -> Backend:
        async with self._choosing:
            self._backend = self._backend or await choose_backend(self._backend_name)
            return self._backend

    def _open_backstage(self, game: BackstageContent) -> Backstage:
        from harness.backstage.sandboxed import SandboxedBackstage

        return SandboxedBackstage(self.backend, game)

    async def run(
        self,
        plan: Plan,
        out: Path,
        seed: int | None = None,
        *,
        name: str | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        earlier: Earlier | None = None,
    ) -> Run:
        """Play one run into a new folder inside `out`. `earlier` makes it a further attempt."""
        record = plan.begin_record(out, seed, name)
        return await self.play(plan, record, on_progress=on_progress, earlier=earlier)

    async def play(
        self,
        plan: Plan,
        record: RunWriter,
        stand_in: StandIn | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        earlier: Earlier | None = None,
    ) -> Run:
        """Play one run into a record that has been begun, and close it."""
        live = LiveRun(plan, record, self.backend, earlier or Earlier())
        return await live.play(self.chromium, stand_in, on_progress)
