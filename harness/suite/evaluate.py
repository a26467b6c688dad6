"""A whole suite from Python. The command line calls this too."""

from collections.abc import Callable
from pathlib import Path

from harness.base.blocking import run_to_end
from harness.base.errors import InputError
from harness.base.money import total
from harness.suite import store
from harness.suite.expand import PlannedCell, Suite, load_suite
from harness.suite.local import LocalPool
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
    """Play what `out` lacks of the suite. `ray` is a cluster's address.

    `workers` fixes how many runs go on at once; without it, the number finds itself.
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
        summary = _with_cells(Schedule(loaded, states, folder, audit).summary, loaded, states)
        bounds = [_most_cost(*each) for each in zip(loaded.cells, states, strict=True)]
        summary.cells = [row | {"most_cost": bounds[n]} for n, row in enumerate(summary.cells)]
        summary.most_cost = total(bounds)
        return summary

    def open_pool(schedule: Schedule, lock: int) -> Pool:
        if not ray:
            return LocalPool(loaded, backend, lock, workers, processes, schedule.waiters)
        from harness.suite.cluster import RayPool

        return RayPool(loaded, backend, ray, workers)

    async def play(schedule: Schedule, lock: int) -> None:
        pool = open_pool(schedule, lock)
        try:
            await pool.start()
            await schedule.run(pool, on_progress)
        finally:
            await pool.close()

    with store.locked(folder) as lock:
        states = store.enter(loaded, folder, write=True)
        schedule = Schedule(loaded, states, folder, audit)
        if schedule.jobs_left:
            run_to_end(play(schedule, lock))
        return _with_cells(schedule.summary, loaded, states)


def _most_cost(cell: PlannedCell, state: store.CellState) -> float | None:
    """What the cell's remaining runs would cost if each game used its whole budget of tokens."""
    left = state.done.count(0)
    run = cell.most_cost if left else 0.0
    return run and round(run * left, 12)


def _with_cells(summary: Summary, suite: Suite, states: list[store.CellState]) -> Summary:
    summary.cells = [
        {
            "game": cell.header.game.name,
            "task": cell.header.game.task,
            "params": cell.header.game.params,
            "track": cell.header.track,
            "agent": cell.header.agent.name,
            "model": cell.header.agent.model,
            "runs": suite.runs_per_cell,
            "completed": sum(state.done),
        }
        for cell, state in zip(suite.cells, states, strict=True)
    ]
    return summary
