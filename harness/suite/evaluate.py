"""A whole suite from Python. The command line calls this too."""

from collections.abc import Callable
from pathlib import Path

from harness.base.blocking import run_to_end
from harness.base.errors import InputError
from harness.suite import store
from harness.suite.expand import Suite, load_suite
from harness.suite.local import local_pool
from harness.suite.schedule import Schedule, Summary
from harness.suite.work import Pool

MAX_WORKERS = 4096


def evaluate(
    suite: str | Path,
    out: str | Path,
    *,
    workers: int | None = None,
    processes: int | None = None,
    backend: str | None = None,
    ray: str | None = None,
    audit: bool = True,
    allow_unsafe: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Summary], None] = lambda _: None,
) -> Summary:
    """Play what `out` lacks of the suite. `workers` runs go on at once; `ray` is an address.

    Runs that the infrastructure kept failing are named in the summary's `failures`.
    """
    for name, count in (("workers", workers), ("processes", processes)):
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise InputError(f"The number of {name} must be from 1 to {MAX_WORKERS}, not {count}")
    folder = Path(out).expanduser().absolute()
    store.read_or_begin(folder)
    loaded = load_suite(Path(suite).expanduser(), folder, allow_unsafe=allow_unsafe)
    if dry_run:
        states = store.enter(loaded, folder, write=False)
        return _with_cells(Schedule(loaded, states, folder, audit).summary, loaded, states)

    def open_pool(lock: int) -> Pool:
        if not ray:
            return local_pool(loaded, backend, lock, workers, processes)
        from harness.suite.cluster import RayPool

        return RayPool(loaded, backend, ray, workers)

    async def play(schedule: Schedule, lock: int) -> None:
        pool = open_pool(lock)
        try:
            await pool.start()
            on_progress(schedule.summary)
            await schedule.run(pool, on_progress)
        finally:
            await pool.close()

    with store.locked(folder) as lock:
        states = store.enter(loaded, folder, write=True)
        schedule = Schedule(loaded, states, folder, audit)
        if schedule.jobs_left:
            run_to_end(play(schedule, lock))
        return _with_cells(schedule.summary, loaded, states)


def _with_cells(summary: Summary, suite: Suite, states: list[store.CellState]) -> Summary:
    summary.cells = [
        {
            "game": cell.header.game.name,
            "task": cell.header.game.task,
            "params": cell.header.game.params,
            "track": cell.header.track,
            "agent": cell.header.agent.name,
            "model": cell.header.agent.model,
            "runs": suite.seeds,
            "completed": sum(state.done),
        }
        for cell, state in zip(suite.cells, states, strict=True)
    ]
    return summary
