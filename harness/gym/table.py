"""Plays episodes for a caller in this process, by the same path as for a sandbox."""

import asyncio
import json
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any

from harness.base.errors import FogboxError, InfraError
from harness.core.ports import Ports
from harness.records.model import AgentHeader
from harness.records.reader import Run
from harness.runner import workbench
from harness.runner.episode import Episode
from harness.runner.host import Host, create_record
from harness.runner.scenario import Scenario


class _Pipe:
    """Stands for a sandbox's streams. None closes either direction."""

    def __init__(self) -> None:
        self.lines: asyncio.Queue[bytes | None] = asyncio.Queue()
        self.messages: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def read_line(self, max_bytes: int) -> bytes | None:
        return await self.lines.get()

    async def write(self, data: bytes) -> None:
        self.messages.put_nowait(data)


class Table:
    def __init__(self, scenario: Scenario, name: str, out: Path, backend: str | None) -> None:
        self._scenario = scenario
        self._agent = AgentHeader(name=name, source="gymnasium", hash="", scaffold="gymnasium")
        self._out = out
        self._host = Host(backend)
        self._ports: Ports | None = None
        self._pipe = _Pipe()
        self._playing: asyncio.Task[Run] | None = None
        self.last_run: Run | None = None

    async def begin(self, seed: int) -> dict[str, Any]:
        await self._leave()
        self._pipe = pipe = _Pipe()
        self._playing = asyncio.create_task(self._play(seed, pipe))
        self._playing.add_done_callback(lambda _: pipe.messages.put_nowait(None))
        return await self._receive()

    async def send(self, line: bytes) -> dict[str, Any]:
        self._pipe.lines.put_nowait(line)
        return await self._receive()

    async def close(self) -> None:
        async with self._host, AsyncExitStack() as closing:
            closing.push_async_callback(self._close_game)
            await self._leave()

    async def _receive(self) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(await self._pipe.messages.get() or "{}")
        if message.get("type") not in ("start", "result"):
            await self._leave()
            run = self.last_run
            if not run or not message or run.status == "infra_error":
                await self._close_game()
                raise InfraError(run.result.cause if run else "The episode did not start")
        return message

    async def _leave(self) -> None:
        """Stop the game if it is still in play, and wait until its record is whole."""
        if self._playing:
            playing, self._playing = self._playing, None
            for line in (b'{"tool":"stop"}', None):
                self._pipe.lines.put_nowait(line)
            self.last_run = await playing

    async def _close_game(self) -> None:
        if self._ports:
            ports, self._ports = self._ports, None
            await ports.control.close()

    async def _play(self, seed: int, pipe: _Pipe) -> Run:
        scenario = self._scenario
        header = scenario.header(self._agent, seed, isolated=False)
        episode = Episode(scenario, create_record(self._out, header, scenario))
        async with AsyncExitStack() as cleanup:
            cleanup.callback(episode.record.close)
            start = partial(self._host.start_sandbox, episode, cleanup, "workbench")
            bench = workbench.Workbench(partial(start, workbench.PROGRAM))
            try:
                self._ports = self._ports or await scenario.open(self._host.chromium)
                await episode.play(self._ports, pipe, [bench])
            except (FogboxError, OSError) as error:
                return episode.finish(error)
            return episode.finish()
