"""Plays episodes for a caller in this process, by the same path as for a sandbox."""

import asyncio
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.base.errors import InfraError
from harness.gym.ahead import DealingAhead
from harness.records.model import AgentHeader
from harness.records.reader import Run
from harness.runner.host import Host
from harness.runner.plan import Plan
from harness.runner.scenario import Scenario


class _Pipe:
    """Stands for a sandbox's streams. None closes either direction."""

    def __init__(self) -> None:
        self.lines: asyncio.Queue[bytes | None] = asyncio.Queue()
        self.messages: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def ready(self) -> "_Pipe":
        return self

    async def read_line(self, max_bytes: int) -> bytes | None:
        return await self.lines.get()

    async def write(self, data: bytes) -> None:
        self.messages.put_nowait(data)


class Episodes:
    """One run after another, each of one game, whose calls come through `send`."""

    def __init__(self, scenario: Scenario, name: str, out: Path, backend: str | None) -> None:
        agent = AgentHeader(name=name, source="gymnasium", hash="", scaffold="gymnasium")
        self._host = Host(backend)
        self._host.chromium.own_browsers = 1
        self._game = DealingAhead(scenario, self._host.chromium)
        self._plan = Plan(replace(scenario, game=self._game), agent)
        self._out = out
        self._pipe = _Pipe()
        self._playing: asyncio.Task[Run] | None = None
        self.last_run: Run | None = None

    async def begin(self, seed: int, likely_next: int | None) -> dict[str, Any]:
        await self._leave()
        await self._game.claim(seed)
        self._pipe = pipe = _Pipe()
        record = self._plan.begin_record(self._out, seed)
        self._playing = asyncio.create_task(self._host.play(self._plan, record, pipe.ready))
        self._playing.add_done_callback(lambda _: pipe.messages.put_nowait(None))
        start = await self._receive()
        if likely_next is not None:
            self._game.expect(likely_next)
        return start

    async def send(self, line: bytes) -> dict[str, Any]:
        self._pipe.lines.put_nowait(line)
        return await self._receive()

    async def close(self) -> None:
        async with self._host:
            try:
                await self._leave()
            finally:
                await self._game.close()

    async def _receive(self) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(await self._pipe.messages.get() or "{}")
        if message.get("type") not in ("start", "result"):
            await self._leave()
            run = self.last_run
            if not run or not message or run.status == "infra_error":
                raise InfraError(run.result.cause if run else "The episode did not start")
        return message

    async def _leave(self) -> None:
        """Stop the game if it is still in play, and wait until its record is whole."""
        if self._playing:
            playing, self._playing = self._playing, None
            for line in (b'{"tool":"stop"}', None):
                self._pipe.lines.put_nowait(line)
            self.last_run = await playing
