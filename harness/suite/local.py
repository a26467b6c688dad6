"""The default pool: this process, or several where one could not keep the cores busy."""

import asyncio
import itertools
import math
import pickle
import socket
import sys
from contextlib import suppress
from typing import Any

import structlog

from harness.base.errors import FogboxError, InfraError
from harness.base.openfiles import raise_file_limit
from harness.models.traffic import Demand
from harness.suite.crowd import BYTES_FOR_A_RUN, Crowd, usual_workers
from harness.suite.expand import Suite
from harness.suite.machine import Machine
from harness.suite.packing import PackedSuite
from harness.suite.work import Job, JobOutcome, Worker

# The most that the number of workers rises to by itself.
MOST_FOUND_WORKERS = 1000
_RUNS_FOR_A_PROCESS = 4
_EXIT_SECONDS = 30
# A run with two players has four sandboxes, their logs, a record and a connection to each model.
_FILES_FOR_A_RUN = 48
_FILES_FOR_A_PROCESS = 64

log = structlog.get_logger()


class LocalPool:
    """Plays `workers` runs at once, or else finds the number.

    That passes the usual number only up to `waiters`, the runs that may be played in a crowd.
    """

    def __init__(
        self,
        suite: Suite,
        backend: str | None,
        lock: int,
        workers: int | None,
        processes: int | None,
        waiters: int,
    ) -> None:
        self._machine = machine = Machine()
        at_start, cores = machine.read(), machine.cores()
        usual = workers or usual_workers(cores, at_start.memory)
        most = workers or max(usual, min(waiters, MOST_FOUND_WORKERS))
        files = raise_file_limit()
        share = max(1, (files - _FILES_FOR_A_PROCESS) // _FILES_FOR_A_RUN)
        first = min(most, processes or max(1, min(cores, usual // _RUNS_FOR_A_PROCESS)))
        for_files = min(-(-most // share), int(at_start.memory // BYTES_FOR_A_RUN))
        processes = first if processes else max(first, for_files)
        self._most = min(most, processes * share)
        if self._most < usual:
            log.warning(
                "fewer workers, to keep to `ulimit -n`", workers=self._most, open_files=files
            )
        self._crowd = None if workers else Crowd(usual, at_start)
        self._workers: Worker | _Processes
        if processes == 1:
            self._workers = Worker(suite, backend, adapts=not workers)
        else:
            greeting = PackedSuite.pack(suite, with_games=False), backend, not workers
            children = [_Child(greeting, lock) for _ in range(processes)]
            self._workers = _Processes(children, first, share)

    async def start(self) -> None:
        await self._workers.start()

    def wanted(self, running: int, paid_for: float) -> int:
        if not self._crowd:
            return self._most
        demand, now = self._workers.demand(), self._machine.read()
        return min(self._most, self._crowd.wanted(running, demand, now, paid_for))

    async def perform(self, job: Job) -> JobOutcome:
        return await self._workers.perform(job)

    async def close(self) -> None:
        await self._workers.close()


class _Processes:
    """Uses the first `in_use` children, and one more whenever each of those has its `share`."""

    def __init__(self, children: list["_Child"], in_use: int, share: int) -> None:
        self._children, self._spare = children[:in_use], children[in_use:]
        self._share = share

    async def start(self) -> None:
        starts = (child.start() for child in self._children)
        for error in filter(None, await asyncio.gather(*starts, return_exceptions=True)):
            raise error

    def demand(self) -> Demand:
        """A process that has met no limit yet would soon meet the one that another has."""
        waiting, limits = zip(*(child.demand for child in self._children), strict=True)
        met = [limit for limit in limits if limit < math.inf]
        return Demand(sum(waiting), sum(met) * len(limits) / len(met) if met else math.inf)

    async def perform(self, job: Job) -> JobOutcome:
        if self._spare and all(child.load >= self._share for child in self._children):
            self._children.append(self._spare.pop())
        return await min(self._children, key=lambda child: child.load).perform(job)

    async def close(self) -> None:
        await asyncio.gather(*(child.close() for child in self._children))


class _Child:
    """A worker process, started again if it dies. It ends when its socket closes."""

    def __init__(self, greeting: tuple[PackedSuite, str | None, bool], lock: int) -> None:
        self.load = 0
        self.demand = Demand()
        self._greeting = greeting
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
            if isinstance(message, Demand):
                self.demand = message
            else:
                self._answer(*message)
        self.demand = Demand()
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
