"""One run from Python. The command line calls this too."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from harness.base.blocking import run_to_end
from harness.base.errors import InputError
from harness.records.reader import Run
from harness.runner.host import Host
from harness.runner.plan import Request, prepare
from harness.runner.seat import Progress


def run(
    game: str | Path,
    track: str | Path,
    agent: str | Path,
    *,
    params: Mapping[str, JsonValue] | None = None,
    seed: int | None = None,
    backend: str | None = None,
    out: str | Path = "runs",
    on_progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> Run:
    """Play one isolated run, and return its record, which is a new folder inside `out`.

    `options` are the further fields of `Request`, such as `model` and `games`. Bad input raises
    `InputError`; a lost game, `agent_error` and `infra_error` are results.
    """
    if seed is not None and (type(seed) is not int or seed < 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}")
    folder = Path(out).expanduser()
    request = Request(game=game, track=track, agent=agent, params=params or {}, **options)
    plan = prepare(request)

    async def play() -> Run:
        async with Host(backend) as host:
            return await host.run(plan, folder, seed, on_progress=on_progress)

    return run_to_end(play())
