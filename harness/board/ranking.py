"""Ranks only agents that finished the same games on the same seeds, and tells the rest why not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from harness.board import stats
from harness.board.model import Measure, Row
from harness.board.results import CellResults
from harness.board.rows import MEASURES, at_best, is_fixed, make_row, measurable
from harness.suite.identity import Entrant, Task

SeedsByTask = Mapping[Task, frozenset[str]]


@dataclass(frozen=True, eq=False)
class AgentResults:
    """One agent's cells, in the order of their tasks. `replaced`: it was edited since."""

    entrant: Entrant
    label: str
    cells: Sequence[CellResults]
    replaced: bool = False

    @cached_property
    def seeds(self) -> SeedsByTask:
        return {cell.task: cell.seeds for cell in self.cells}

    @cached_property
    def played(self) -> int:
        return sum(len(cell.results) for cell in self.cells)

    @property
    def complete(self) -> bool:
        return self.played == _size(self.seeds)


def ranked_rows(
    agents: Sequence[AgentResults], by: Measure, refusal: str | None = None, by_task: bool = True
) -> list[Row]:
    """A row for each agent, best first. `refusal` is a reason to rank none of them."""
    common = _common_seeds(agents)
    rows: dict[AgentResults, Row] = {}
    for agent in agents:
        owed = common if _within(agent.seeds, common) and not agent.entrant.apart else agent.seeds
        rows[agent] = row = make_row(
            agent.entrant, agent.label, agent.cells, _size(owed) - agent.played, by_task
        )
        row.unranked = agent.entrant.apart or refusal or _obstacle(agent, common)
        row.complete = not row.unranked
    rankable = [agent for agent in agents if not rows[agent].unranked]
    runs = np.array([_weighted_runs(agent, by, by_task) for agent in rankable])
    if len(rankable) == 1 and len(agents) > 1:
        rows[rankable[0]].unranked = "no other agent finished the same games on the same seeds"
    elif runs.size:
        best = None
        if any(rows[agent].undecided for agent in rankable):
            best = np.array([_weighted_runs(each, by, by_task, True) for each in rankable])
        for agent, rank in zip(rankable, stats.rank_ranges(runs, best), strict=True):
            rows[agent].rank = rank
    else:
        for agent in rankable:
            rows[agent].unranked = "no game declares a score range"
    return sorted(rows.values(), key=lambda row: _standing(row, by))


def _weighted_runs(
    agent: AgentResults, measure: Measure, by_task: bool, is_best: bool = False
) -> list[float]:
    value, found = at_best(measure) if is_best else MEASURES[measure], list[float]()
    for cell in measurable(agent.cells, measure):
        seeds = cell.by_seed()
        runs = [fmean(map(value, repeats)) / len(seeds) for repeats in seeds]
        found += [sum(runs)] if is_fixed(cell, by_task) else runs
    return found


def unlike(own: SeedsByTask, other: SeedsByTask) -> str | None:
    """Why runs on the first cannot be ranked with runs on the second."""
    for task in sorted(own.keys() ^ other.keys()):
        namesakes = [each for each in (other if task in own else own) if each.game == task.game]
        if namesakes and all(each.build_hash != task.build_hash for each in namesakes):
            return f"played another build of {task.game}"
        if namesakes and all(each.build != task.build for each in namesakes):
            return f"played {task.game} under other rules of time"
        if namesakes:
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


def _obstacle(agent: AgentResults, common: SeedsByTask) -> str | None:
    if not agent.cells:
        return "played no current build of a game that counts"
    if cause := unlike(agent.seeds, common):
        return cause
    if not agent.complete:
        return f"{_size(common) - agent.played} of {_size(common)} runs are missing"
    return None


def _common_seeds(agents: Sequence[AgentResults]) -> SeedsByTask:
    """The games and seeds that most agents share, not counting versions that were replaced."""
    groups: dict[frozenset[tuple[Task, frozenset[str]]], list[AgentResults]] = {}
    for agent in agents:
        if agent.cells:
            groups.setdefault(frozenset(agent.seeds.items()), []).append(agent)

    def weight(group: list[AgentResults]) -> tuple[int, int, int]:
        return sum(not agent.replaced for agent in group), _size(group[0].seeds), len(group)

    return max(groups.values(), key=weight)[0].seeds if groups else {}


def _size(seeds: SeedsByTask) -> int:
    return sum(map(len, seeds.values()))


def _within(part: SeedsByTask, whole: SeedsByTask) -> bool:
    return all(task in whole and seeds <= whole[task] for task, seeds in part.items())


def _standing(row: Row, by: Measure) -> tuple[bool, float, float, str]:
    if row.rank is None:
        # By name, as an order by result would be a ranking.
        return True, 0, 0, row.agent
    success, score = row.success or 0, row.score or 0
    first, second = (success, score) if by == "success" else (score, success)
    return False, -first, -second, row.agent
