"""A suite's progress on stderr: a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console

from harness.suite.schedule import Summary

_LINE_SECONDS = 30


class _Pace:
    """Words a suite's progress. Time left goes by this command's runs, not by earlier ones."""

    def __init__(self) -> None:
        self._began: float | None = None

    def describe(self, summary: Summary) -> str:
        self._began = self._began or time.monotonic()
        parts = [f"{summary.completed:,}/{summary.runs:,} runs"]
        if summary.played and (left := summary.runs - summary.completed):
            seconds = (time.monotonic() - self._began) / summary.played * left
            parts.append(f"{timedelta(seconds=round(seconds))} left")
        if summary.workers:
            parts.append(f"{summary.workers:,} worker{'s' * (summary.workers > 1)}")
        parts.append(summary.usage())
        if summary.agent_errors:
            parts.append(f"{summary.agent_errors:,} agent errors")
        if summary.retries:
            parts.append(f"{summary.retries:,} retries")
        if summary.audited < summary.audits:
            parts.append(f"{summary.audited}/{summary.audits} audits")
        return ", ".join(parts)


@contextmanager
def shown_progress() -> Iterator[Callable[[Summary], None]]:
    pace, due = _Pace(), 0.0
    columns = progress.SpinnerColumn(), progress.BarColumn(20), "{task.description}"
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("starting", total=None)

    def draw(summary: Summary) -> None:
        done, total = summary.completed + summary.audited, summary.runs + summary.audits
        bar.update(task, description=pace.describe(summary), completed=done, total=total)

    def write(summary: Summary) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LINE_SECONDS
            sys.stderr.write(pace.describe(summary) + "\n")

    if sys.stderr.isatty():
        with bar:
            yield draw
    else:
        yield write
