"""The cells that a report covers, grouped and labelled, and which of their games count."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from fnmatch import fnmatchcase
from typing import TypeVar

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.board.labels import entrant_labels, task_labels, track_labels
from harness.board.model import AuditVerdict
from harness.board.ranking import AgentResults
from harness.board.results import CellResults, Results
from harness.suite.identity import Entrant, Task, board_conditions

LEAKS = "its audit found a leak"
Key = TypeVar("Key", bound=Hashable)


class Selection:
    def __init__(self, results: Results, games: Sequence[str] = (), agents: Sequence[str] = ()):
        self.results = results
        cells = sorted(
            results.cells.values(),
            key=lambda each: (each.fingerprint, each.task, each.entrant.id),
        )
        self.agent_labels = entrant_labels(cell.entrant for cell in cells)
        self.game_labels = task_labels(cell.task for cell in cells)
        self.app_labels = task_labels(app_of(cell) for cell in cells if cell.header.game.task)
        self.track_labels = track_labels(cells)
        cells = _only(cells, "game", games, self._game_names)
        self.cells = _only(
            cells, "agent", agents, lambda e: (e.entrant.name, self.agent_labels[e.entrant])
        )
        self.boards = grouped(self.cells, lambda cell: cell.fingerprint)
        by_age = sorted(self.cells, key=lambda cell: (not cell.entrant.apart, cell.latest))
        self._build = {(e.fingerprint, e.header.game.name): e.task.build for e in by_age}
        self._version = {(e.fingerprint, e.entrant.name): e.entrant.hash for e in by_age}

    def _game_names(self, cell: CellResults) -> tuple[str, ...]:
        app = self.app_labels.get(app_of(cell), cell.task.game)
        return cell.header.game.name, app, cell.task.game, self.game_labels[cell.task]

    def by_conditions(self) -> list["Selection"]:
        """A selection for each length of run and set of prompts, which no board may mix."""
        groups = grouped(self.cells, lambda e: repr(board_conditions(e.header)))
        parts = [copy(self) for _ in groups]
        for part, cells in zip(parts, groups.values(), strict=True):
            part.cells, part.boards = cells, grouped(cells, lambda cell: cell.fingerprint)
        return parts

    def audit(self, cell: CellResults) -> AuditVerdict:
        return self.results.audits.get(cell.audit) or "not audited"

    def left_out(self, cell: CellResults) -> str | None:
        if self.audit(cell) == "leak":
            return LEAKS
        current = self._build[cell.fingerprint, cell.header.game.name] == cell.task.build
        return None if current else "a later build replaced it"

    def agent_results(
        self, entrant: Entrant, fingerprint: str, cells: Sequence[CellResults]
    ) -> AgentResults:
        replaced = self._version[fingerprint, entrant.name] != entrant.hash
        return AgentResults(entrant, self.agent_labels[entrant], cells, replaced)

    def overall_results(self, fingerprint: str) -> list[AgentResults]:
        """Each agent with its cells on the games that count."""
        return [
            self.agent_results(
                entrant, fingerprint, [each for each in cells if not self.left_out(each)]
            )
            for entrant, cells in grouped(self.boards[fingerprint], lambda e: e.entrant).items()
            if any(self.left_out(each) != LEAKS for each in cells)
        ]

    def games(self, fingerprint: str) -> dict[Task, list[CellResults]]:
        return grouped(self.boards[fingerprint], lambda cell: cell.task)

    def apps(self, fingerprint: str) -> dict[Task, list[CellResults]]:
        """The cells of each game that has tasks."""
        return grouped((each for each in self.boards[fingerprint] if each.header.game.task), app_of)


def app_of(cell: CellResults) -> Task:
    return cell.task._replace(game=cell.header.game.name)


def grouped(
    cells: Iterable[CellResults], key: Callable[[CellResults], Key]
) -> dict[Key, list[CellResults]]:
    groups: dict[Key, list[CellResults]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return groups


def _only(
    cells: list[CellResults],
    kind: str,
    patterns: Sequence[str],
    names: Callable[[CellResults], tuple[str, ...]],
) -> list[CellResults]:
    if not patterns:
        return cells
    known = {name for cell in cells for name in names(cell)}
    chosen: set[str] = set()
    for pattern in patterns:
        found = {n for n in known if n == pattern or fnmatchcase(n.lower(), pattern.lower())}
        if not found:
            raise InputError(f"No {kind} matches {pattern!r}{did_you_mean(pattern, list(known))}")
        chosen |= found
    return [cell for cell in cells if not chosen.isdisjoint(names(cell))]
