"""Ranks only agents that finished the same games on the same seeds, and tells the rest why not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.board import stats
from harness.board.model import Measure, Row
from harness.board.results import CellResults
from harness.board.rows import MEASURES, make_row, measurable
from harness.suite.identity import Entrant, Task

Basis = Mapping[Task, frozenset[str]]


@dataclass(frozen=True, eq=False)
class AgentResults:
    """One agent's cells, in the order of their tasks. `replaced`: it was edited since."""

    entrant: Entrant
    label: str
    cells: Sequence[CellResults]
    replaced: bool = False

    @cached_property
    def basis(self) -> Basis:
        return {cell.task: cell.seeds for cell in self.cells}

    @cached_property
    def played(self) -> int:
        return sum(len(cell.results) for cell in self.cells)

    @property
    def complete(self) -> bool:
        return self.played == _size(self.basis)


def ranked_rows(
    sides: Sequence[AgentResults], by: Measure, refusal: str | None = None
) -> list[Row]:
    """`refusal` is a reason to rank none of them."""
    common = _common_basis(sides)
    rows: dict[AgentResults, Row] = {}
    for side in sides:
        owed = common if _within(side.basis, common) and not side.entrant.apart else side.basis
        rows[side] = row = make_row(side.entrant, side.label, side.cells, _size(owed) - side.played)
        row.unranked = side.entrant.apart or refusal or _obstacle(side, common)
        row.complete = not row.unranked
    level = [side for side in sides if not rows[side].unranked]
    runs = np.array([weighted_runs(side, by) for side in level])
    if len(level) == 1 and len(sides) > 1:
        rows[level[0]].unranked = "no other agent finished the same games on the same seeds"
    elif runs.size:
        for side, rank in zip(level, stats.rank_ranges(runs), strict=True):
            rows[side].rank = rank
    else:
        for side in level:
            rows[side].unranked = "no game declares a score range"
    return sorted(rows.values(), key=lambda row: _standing(row, by))


def weighted_runs(side: AgentResults, measure: Measure) -> list[float]:
    value = MEASURES[measure]
    return [
        value(cell.results[seed]) / len(cell.results)
        for cell in measurable(side.cells, measure)
        for seed in sorted(cell.results)
    ]


def unlike(own: Basis, other: Basis) -> str | None:
    """Why runs on the first cannot be ranked with runs on the second."""
    for task in sorted(own.keys() ^ other.keys()):
        twins = [each for each in (other if task in own else own) if each.game == task.game]
        if twins and all(each.build_hash != task.build_hash for each in twins):
            return f"played another build of {task.game}"
        if twins:
            return f"played {task.game} with other settings"
        return f"also played {task.game}" if task in own else f"did not play {task.game}"
    for task, seeds in own.items():
        if seeds != other[task]:
            shared = len(seeds & other[task])
            return (
                f"unequal seed sets on {task.game}: "
                f"{len(seeds)} against {len(other[task])}, with {shared} in common"
            )
    return None


def _obstacle(side: AgentResults, common: Basis) -> str | None:
    if not side.cells:
        return "played no current build of a game that counts"
    if cause := unlike(side.basis, common):
        return cause
    if not side.complete:
        return f"{_size(common) - side.played} of {_size(common)} runs are missing"
    return None


def _common_basis(sides: Sequence[AgentResults]) -> Basis:
    """The games and seeds that most agents share, not counting versions that were replaced."""
    groups: dict[frozenset[tuple[Task, frozenset[str]]], list[AgentResults]] = {}
    for side in sides:
        if side.cells:
            groups.setdefault(frozenset(side.basis.items()), []).append(side)

    def weight(group: list[AgentResults]) -> tuple[int, int, int]:
        return sum(not side.replaced for side in group), _size(group[0].basis), len(group)

    return max(groups.values(), key=weight)[0].basis if groups else {}


def _size(basis: Basis) -> int:
    return sum(map(len, basis.values()))


def _within(part: Basis, whole: Basis) -> bool:
    return all(task in whole and seeds <= whole[task] for task, seeds in part.items())


def _standing(row: Row, by: Measure) -> tuple[bool, float, float, str]:
    if row.rank is None:
        # By name, as an order by result would be a ranking.
        return True, 0, 0, row.agent
    success, score = row.success or 0, row.score or 0
    first, second = (success, score) if by == "success" else (score, success)
    return False, -first, -second, row.agent
