"""The default pool: this process, or several where one could not keep the cores busy."""

import asyncio
import itertools
import os
import pickle
import socket
import sys
from contextlib import suppress
from typing import Any

import psutil
import structlog

from harness.base.errors import FogboxError, InfraError
from harness.base.openfiles import raise_file_limit
from harness.suite.expand import Suite
from harness.suite.packing import PackedSuite
from harness.suite.work import Job, JobOutcome, Pool, Worker

_BYTES_FOR_A_RUN = 2**30
_RUNS_FOR_A_PROCESS = 4
_EXIT_SECONDS = 30
# A run with two players has four sandboxes, their logs, a record and a connection to each model.
_FILES_FOR_A_RUN = 48
_FILES_FOR_A_PROCESS = 64

log = structlog.get_logger()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def local_pool(
    suite: Suite, backend: str | None, lock: int, workers: int | None, processes: int | None
) -> Pool:
    # More runs than cores, so that one's sandbox and page start while another plays.
    affordable = psutil.virtual_memory().available // _BYTES_FOR_A_RUN
    workers = workers or max(1, min(2 * cores(), affordable))
    files = raise_file_limit()
    most_runs = max(1, (files - _FILES_FOR_A_PROCESS) // _FILES_FOR_A_RUN)
    usual = min(cores(), workers // _RUNS_FOR_A_PROCESS)
    processes = min(workers, processes or max(usual, min(-(-workers // most_runs), affordable), 1))
    if workers > processes * most_runs:
        workers = processes * most_runs
        log.warning("fewer workers, to keep to `ulimit -n`", workers=workers, open_files=files)
    if processes <= 1:
        return Worker(suite, backend, size=workers)
    packed = PackedSuite.pack(suite, with_games=False)
    return _Processes([_Child(packed, backend, lock) for _ in range(processes)], workers)


class _Processes:
    def __init__(self, children: list["_Child"], size: int) -> None:
        self.size = size
        self._children = children

    async def start(self) -> None:
        starts = (child.start() for child in self._children)
        for error in filter(None, await asyncio.gather(*starts, return_exceptions=True)):
            raise error

    async def perform(self, job: Job) -> JobOutcome:
        return await min(self._children, key=lambda child: child.load).perform(job)

    async def close(self) -> None:
        await asyncio.gather(*(child.close() for child in self._children))


class _Child:
    """A worker process, started again if it dies. It ends when its socket closes."""

    def __init__(self, packed: PackedSuite, backend: str | None, lock: int) -> None:
        self.load = 0
        self._greeting = (packed, backend)
        self._lock = lock
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[JobOutcome]] = {}
        self._starting = asyncio.Lock()
        self._writer: asyncio.StreamWriter | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._listening: asyncio.Task[None] | None = None

    async def start(self) -> None:
        async with self._starting:
            if self._listening and not self._listening.done():
                return
            await self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                # In a session of its own, so that Ctrl-C reaches it only as a closed socket.
                self._process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "harness.suite.child"),
                    stdin=theirs.fileno(),
                    stdout=2,
                    pass_fds=[self._lock],
                    start_new_session=True,
                )
            reader, self._writer = await asyncio.open_connection(sock=ours)
            send(self._writer, self._greeting)
            answer = await receive(reader)
            if answer != "ready":
                raise answer or InfraError("A worker process could not start")
            self._listening = asyncio.create_task(self._listen(reader))

    async def perform(self, job: Job) -> JobOutcome:
        self.load += 1
        try:
            await self.start()
            number = next(self._numbers)
            answer = self._waiting[number] = asyncio.Future[JobOutcome]()
            send(self._writer, (number, job))
            return await answer
        except (FogboxError, OSError) as error:
            return JobOutcome("infra_error", str(error))
        finally:
            self.load -= 1

    async def close(self) -> None:
        if self._writer:
            self._writer.close()
        if self._process:
            try:
                await asyncio.wait_for(self._process.wait(), _EXIT_SECONDS)
            except TimeoutError:
                self._process.kill()

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        while message := await receive(reader):
            self._answer(*message)
        for number in list(self._waiting):
            self._answer(number, JobOutcome("infra_error", "Its worker process died"))

    def _answer(self, number: int, outcome: JobOutcome) -> None:
        if not (future := self._waiting.pop(number)).done():
            future.set_result(outcome)


def send(writer: asyncio.StreamWriter | None, message: object) -> None:
    if writer:
        data = pickle.dumps(message)
        writer.write(len(data).to_bytes(8) + data)


async def receive(reader: asyncio.StreamReader) -> Any:
    """The next message, or None once the other end has gone."""
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        return pickle.loads(await reader.readexactly(int.from_bytes(await reader.readexactly(8))))
    return None
