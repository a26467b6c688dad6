"""A live line on stderr while a run goes on, where stderr is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from harness.base.terminal import inert
from harness.cli.output import console

if TYPE_CHECKING:
    from harness.runner.seat import Progress


@contextmanager
def live_progress(title: str) -> Iterator[Callable[["Progress"], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import Progress as Display
    from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Display(*columns, console=console(stderr=True), transient=True) as display:
        task = display.add_task(inert(title))

        def show(progress: "Progress") -> None:
            tokens = f", {progress.tokens} tokens" if progress.tokens else ""
            line = f"{title}: step {progress.steps}, score {progress.score:g}{tokens}"
            display.update(task, description=inert(line))

        yield show
