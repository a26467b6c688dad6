"""Sorts a folder's entries by fingerprint, agent and game, and decides which games count."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from fnmatch import fnmatchcase
from typing import Literal, TypeVar

from harness.base.errors import InputError
from harness.base.yamlfile import did_you_mean
from harness.board.labels import entrant_labels, task_labels, track_labels
from harness.board.ranking import Side
from harness.board.results import CellResults, Results
from harness.suite.identity import Entrant, Task, board_conditions

LEAKS = "its audit found a leak"
Key = TypeVar("Key", bound=Hashable)


class Lineup:
    def __init__(self, results: Results, games: Sequence[str] = (), agents: Sequence[str] = ()):
        self.results = results
        entries = sorted(
            results.entries.values(),
            key=lambda each: (each.fingerprint, each.task, each.entrant.id),
        )
        self.agent_labels = entrant_labels(entry.entrant for entry in entries)
        self.game_labels = task_labels(entry.task for entry in entries)
        self.track_labels = track_labels(entries)
        entries = _only(entries, "game", games, lambda e: (e.task.game, self.game_labels[e.task]))
        self.entries = _only(
            entries, "agent", agents, lambda e: (e.entrant.name, self.agent_labels[e.entrant])
        )
        self.boards = grouped(self.entries, lambda entry: entry.fingerprint)
        by_age = sorted(self.entries, key=lambda entry: (not entry.entrant.apart, entry.latest))
        self._build = {(e.fingerprint, e.task.game): e.task.build_hash for e in by_age}
        self._version = {(e.fingerprint, e.entrant.name): e.entrant.hash for e in by_age}

    def by_conditions(self) -> list["Lineup"]:
        """A lineup for each length of run and set of prompts, which no board may mix."""
        groups = grouped(self.entries, lambda e: repr(board_conditions(e.header)))
        parts = [copy(self) for _ in groups]
        for part, entries in zip(parts, groups.values(), strict=True):
            part.entries, part.boards = entries, grouped(entries, lambda entry: entry.fingerprint)
        return parts

    def audit(self, entry: CellResults) -> Literal["clean", "leak", "inconclusive", "not audited"]:
        found = self.results.audits.get(entry.audit)
        return found.verdict if found else "not audited"

    def left_out(self, entry: CellResults) -> str | None:
        if self.audit(entry) == "leak":
            return LEAKS
        current = self._build[entry.fingerprint, entry.task.game] == entry.task.build_hash
        return None if current else "a later build replaced it"

    def side(self, entrant: Entrant, fingerprint: str, entries: Sequence[CellResults]) -> Side:
        replaced = self._version[fingerprint, entrant.name] != entrant.hash
        return Side(entrant, self.agent_labels[entrant], entries, replaced)

    def overall_sides(self, fingerprint: str) -> list[Side]:
        """Each agent with its entries on the games that count."""
        return [
            self.side(entrant, fingerprint, [each for each in entries if not self.left_out(each)])
            for entrant, entries in grouped(self.boards[fingerprint], lambda e: e.entrant).items()
            if any(self.left_out(each) != LEAKS for each in entries)
        ]

    def games(self, fingerprint: str) -> dict[Task, list[CellResults]]:
        return grouped(self.boards[fingerprint], lambda entry: entry.task)


def grouped(
    entries: Iterable[CellResults], key: Callable[[CellResults], Key]
) -> dict[Key, list[CellResults]]:
    groups: dict[Key, list[CellResults]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return groups


def _only(
    entries: list[CellResults],
    kind: str,
    patterns: Sequence[str],
    names: Callable[[CellResults], tuple[str, str]],
) -> list[CellResults]:
    if not patterns:
        return entries
    known = {name for entry in entries for name in names(entry)}
    chosen: set[str] = set()
    for pattern in patterns:
        found = {n for n in known if n == pattern or fnmatchcase(n.lower(), pattern.lower())}
        if not found:
            raise InputError(f"No {kind} matches {pattern!r}{did_you_mean(pattern, list(known))}")
        chosen |= found
    return [entry for entry in entries if not chosen.isdisjoint(names(entry))]
