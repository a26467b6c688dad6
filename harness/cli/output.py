"""How commands speak: results on stdout, everything else on stderr, outside text kept inert."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NoReturn

from harness.base.terminal import inert

if TYPE_CHECKING:
    from rich.console import Console

# Fitting a table to the screen takes half a millisecond a row.
_MOST_FOLDED_ROWS = 200


class ExitStatus(IntEnum):
    FINE = 0
    FINDING = 1
    BAD_INPUT = 2
    NO_VERDICT = 3


def print_json(result: Mapping[str, Any]) -> None:
    sys.stdout.write(json.dumps(result, allow_nan=False) + "\n")


def say(text: str) -> None:
    sys.stdout.write(inert(text) + "\n")


def note(text: str) -> None:
    sys.stderr.write(inert(text) + "\n")


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    texts = [[inert(str(cell)) for cell in row] for row in rows]
    if len(texts) > _MOST_FOLDED_ROWS:
        return _print_long_table([list(map(inert, columns)), *texts], title)
    from rich import box
    from rich.table import Table

    table = Table(title=title and inert(title), box=box.SIMPLE_HEAD, title_justify="left")
    for column in columns:
        table.add_column(inert(column), overflow="fold")
    for row in texts:
        table.add_row(*row)
    screen = console()
    if not screen.is_terminal:
        screen.width = 400
    return screen.print(table)


def _print_long_table(rows: list[list[str]], title: str | None) -> None:
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = ("   ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)
    say("\n".join([title, *lines] if title else lines))


def fail(message: str, status: ExitStatus) -> NoReturn:
    note(f"error: {message}")
    if "--json" in sys.argv:
        print_json({"error": message})
    sys.exit(status)
