"""An app's tasks as one table, with a line for each task and a column for each agent."""

import re
from typing import NamedTuple

from harness.board.columns import percent
from harness.board.model import AppTable, Board, GameTable, Measure, Row

LEGEND = (
    "Each task counts as a game. Where tasks do not vary by seed, intervals and ranks "
    "resample the tasks, and more seeds of one task do not narrow them."
)


class TaskLine(NamedTuple):
    task: str
    values: list[float | None]

    @property
    def texts(self) -> list[str]:
        return ["-" if each is None else percent(each).removesuffix(".0") for each in self.values]


class TaskGrid(NamedTuple):
    agents: list[str]
    lines: list[TaskLine]


def listed(board: Board) -> list[GameTable]:
    """The tables that a reader is shown: games, and apps in place of their tasks."""
    tables = [*board.apps, *(game for game in board.games if not game.task)]
    return sorted(tables, key=lambda game: (game.left_out is not None, game.game))


def scope(board: Board) -> str | None:
    """What the overall rows cover, on a board that has tasks."""
    if not board.apps:
        return None
    counted = [game for game in listed(board) if not game.left_out]
    tasks = sum(not game.left_out for game in board.games)
    return f"{count_of(tasks, 'task')} of {count_of(len(counted), 'game')}"


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def task_grid(board: Board, app: AppTable, by: Measure) -> TaskGrid:
    agents, labels = [*app.rows, *app.apart], set(app.tasks)
    tables = [game for game in board.games if game.game in labels]

    def line(table: GameTable) -> TaskLine:
        rows: dict[str, Row] = {row.id: row for row in (*table.rows, *table.apart)}
        return TaskLine(table.task or "", [getattr(rows.get(each.id), by, None) for each in agents])

    lines = sorted(map(line, tables), key=lambda each: _natural(each.task))
    return TaskGrid([row.agent for row in agents], lines)


def _natural(name: str) -> list[str]:
    """A key by which task_2 comes before task_10."""
    return [part.zfill(100) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
