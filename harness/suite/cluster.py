"""The pool on a Ray cluster, whose machines share no disk with this one."""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import structlog

from harness.base.errors import FogboxError, InfraError, InputError
from harness.base.extras import require_extra
from harness.records.reader import open_run
from harness.runner.ruling import rule_interrupted
from harness.suite.crowd import RUNS_FOR_A_CORE
from harness.suite.expand import Suite
from harness.suite.packing import PackedSuite, archive, deliver, extract
from harness.suite.work import Job, JobOutcome, Worker

_START_SECONDS = 120
_CLOSE_SECONDS = 30

log = structlog.get_logger()


class RemoteWorker:
    """A Ray actor: the same `Worker`, in a scratch folder."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="fogbox-worker-")
        self._running: set[asyncio.Task[JobOutcome]] = set()
        self._worker: Worker

    async def start(self, packed: PackedSuite, backend: str | None) -> FogboxError | None:
        try:
            self._worker = Worker(
                packed.unpack(Path(self._scratch.name)), backend, may_change=False
            )
            await self._worker.start()
        except FogboxError as error:
            return error
        return None

    async def perform(self, job: Job, record: bytes | None) -> tuple[JobOutcome, bytes | None]:
        with tempfile.TemporaryDirectory(dir=self._scratch.name) as scratch:
            folder = Path(scratch, job.folder.name)
            if record:
                extract(record, folder)
            task = asyncio.create_task(self._worker.perform(replace(job, folder=folder)))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
            outcome = await task
            return outcome, await asyncio.to_thread(archive, folder) if folder.exists() else None

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        with self._scratch:
            if hasattr(self, "_worker"):
                await self._worker.close()


@dataclass(eq=False)
class _ReadyWorker:
    actor: Any
    load: int = 0


class RayPool:
    """A pool with a Ray actor for each CPU. A lost one is replaced once there is room."""

    def __init__(self, suite: Suite, backend: str | None, address: str, workers: int | None):
        self.size = workers or 0
        self._ray = require_extra("ray", "ray")
        self._suite = suite
        self._backend = backend
        self._address = address
        self._connected_here = False
        self._packed: Any = None
        self._actors: list[Any] = []
        self._ready: list[_ReadyWorker] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._refusal: FogboxError | None = None
        self._changed = asyncio.Condition()

    async def start(self) -> None:
        ray = self._ray
        if not ray.is_initialized():
            if self._address == "local":
                raise InputError("Fogbox starts no Ray cluster; give the address of one")
            try:
                ray.init(address=self._address, logging_level="error", log_to_driver=False)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise InfraError(f"Cannot reach Ray at {self._address}: {error}") from None
            self._connected_here = True
        self._packed = ray.put(PackedSuite.pack(self._suite, with_games=True))
        cpus = max(1, int(ray.cluster_resources().get("CPU", 0)))
        self.size = self.size or cpus * RUNS_FOR_A_CORE
        for _ in range(min(cpus, self.size)):
            self._request_worker()
        (await self._take_worker()).load -= 1

    def wanted(self, running: int, paid_for: float) -> int:
        return self.size

    async def perform(self, job: Job) -> JobOutcome:
        worker = await self._take_worker()
        try:
            if job.kind == "play":
                # So that the attempt is on record here even if its machine is never heard of again.
                plan = self._suite.cells[job.cell].plan
                plan.begin_record(job.folder.parent, job.seed, job.folder.name).close()
            record = archive(job.folder) if job.kind == "judge" else None
            answer: tuple[JobOutcome, bytes | None] = await worker.actor.perform.remote(job, record)
            outcome, written = answer
            if written:
                await asyncio.to_thread(deliver, written, job.folder)
            elif job.kind == "play" and outcome.hopeless:
                shutil.rmtree(job.folder)
            return outcome
        except asyncio.CancelledError:
            with suppress(InputError):
                if job.kind == "play" and (run := open_run(job.folder)).status == "unfinished":
                    rule_interrupted(run)
            raise
        except self._ray.exceptions.RayError as error:
            if worker in self._ready:
                self._ready.remove(worker)
                self._stop_worker(worker.actor)
                self._request_worker()
            return JobOutcome("infra_error", f"Its Ray worker was lost: {error!s:.300}")
        except OSError as error:
            return JobOutcome("infra_error", str(error))
        finally:
            worker.load -= 1
            async with self._changed:
                self._changed.notify_all()

    async def close(self) -> None:
        for task in self._starting:
            task.cancel()
        closing = (worker.actor.close.remote() for worker in self._ready)
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*closing, return_exceptions=True), _CLOSE_SECONDS)
        for actor in list(self._actors):
            self._stop_worker(actor)
        if self._connected_here:
            self._ray.shutdown()

    def _request_worker(self) -> None:
        remote = self._ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(RemoteWorker)
        self._actors.append(actor := remote.remote())
        self._starting.add(asyncio.create_task(self._start_worker(actor)))

    async def _start_worker(self, actor: Any) -> None:
        try:
            refusal = await actor.start.remote(self._packed, self._backend)
        except self._ray.exceptions.RayError as error:
            refusal = InfraError(f"A Ray worker could not start: {error}")
        if refusal:
            log.warning("a Ray worker is left out", cause=str(refusal))
            self._refusal = refusal
            self._stop_worker(actor)
        else:
            self._ready.append(_ReadyWorker(actor))
        self._starting.discard(asyncio.current_task())
        async with self._changed:
            self._changed.notify_all()

    def _stop_worker(self, actor: Any) -> None:
        self._actors.remove(actor)
        self._ray.kill(actor)

    async def _take_worker(self) -> _ReadyWorker:
        """The least busy worker. A lost machine's share waits, and does not pile onto the rest."""
        async with self._changed:
            while True:
                share = -(-self.size // max(1, len(self._actors)))
                if free := [worker for worker in self._ready if worker.load < share]:
                    worker = min(free, key=lambda worker: worker.load)
                    worker.load += 1
                    return worker
                if not self._actors:
                    raise self._refusal or InfraError("No Ray worker is left")
                try:
                    async with asyncio.timeout(None if self._ready else _START_SECONDS):
                        await self._changed.wait()
                except TimeoutError:
                    cause = f"Ray had no free CPU for a worker in {_START_SECONDS} s"
                    raise self._refusal or InfraError(cause) from None
