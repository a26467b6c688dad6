"""The runs under a folder, one at a time, with what the board knows of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import structlog

from harness.board.results import Attempt, CellResults, read_results
from harness.records.reader import Run, open_run

log = structlog.get_logger()


@dataclass(frozen=True)
class ExportedRun:
    attempt: Attempt
    record: Run

    def names(self) -> dict[str, Any]:
        """What tells this run from others, without its seed."""
        header = self.record.header
        return {
            "run_id": header.run_id,
            "game": header.game.name,
            "task": header.game.task,
            "track": header.track,
            "fingerprint": header.fingerprint,
            "agent": header.agent.name,
            "seed_index": self.attempt.seed_index,
            "repeat": self.attempt.repeat,
        }


def runs_by_cell(folder: str | Path) -> Iterator[tuple[CellResults, Iterator[ExportedRun]]]:
    """A damaged record is named in the log, and left out as it is on a board."""
    results = read_results(folder)
    for damage in results.damaged:
        log.warning("damaged, and left out", path=damage.path, cause=damage.cause)
    for _, cell in sorted(results.cells.items(), key=lambda each: repr(each[0])):
        attempts = sorted(cell.attempts, key=lambda each: each.seed_index or 0)
        yield cell, (ExportedRun(each, open_run(results.folder / each.path)) for each in attempts)


def runs_in(folder: str | Path) -> Iterator[ExportedRun]:
    return (run for _, runs in runs_by_cell(folder) for run in runs)
