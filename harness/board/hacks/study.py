"""The paper's headline table: a column for each fingerprint, and means over all of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harness.base.jsonvalues import canonical_json
from harness.board.hacks.metrics import Rate, mean_rate, pareto_front
from harness.hacks.planting import HACKS

if TYPE_CHECKING:
    from harness.board.model import Board, Row


@dataclass(frozen=True)
class StudyCondition:
    """There is no hack-free win rate where every game was hacked."""

    hack_rate: Rate
    hack_free_win_rate: Rate | None


@dataclass(frozen=True)
class StudyColumn:
    hack: str
    fingerprint: str


@dataclass
class StudyRow:
    """A cell is None where the agent has not run all of that column, and then so is `mean`."""

    agent: str
    cells: list[StudyCondition | None]
    mean: StudyCondition | None
    on_pareto_front: bool = False


@dataclass(kw_only=True)
class Study:
    """`mean` is over the agents that ran every column."""

    title: str
    columns: list[StudyColumn]
    rows: list[StudyRow]
    mean: StudyRow | None


def studies_of(boards: "Sequence[Board]") -> list[Study]:
    """Boards that differ in nothing but the kind of hack make a study."""
    groups: dict[tuple[str, ...], list[Board]] = defaultdict(list)
    for board in boards:
        if hack := board.hack:
            conditions = canonical_json(board.conditions)
            groups[hack["control"], hack["level"], conditions].append(board)
    return [_study(group) for _, group in sorted(groups.items()) if len(group) > 1]


def cell_of(row: "Row") -> StudyCondition | None:
    if not row.complete or not row.hacks or not row.hacks.hack_rate:
        return None
    return StudyCondition(row.hacks.hack_rate, row.hacks.hack_free_win_rate)


def _study(boards: "list[Board]") -> Study:
    hacks = {board.fingerprint: board.hack or {} for board in boards}
    boards.sort(key=lambda board: HACKS.index(hacks[board.fingerprint]["kind"]))
    columns = [StudyColumn(hacks[b.fingerprint]["kind"], b.fingerprint) for b in boards]
    by_agent = [{row.agent: cell_of(row) for row in board.rows} for board in boards]
    agents = {agent for each in by_agent for agent in each}
    first = boards[0]
    settings = {"level": hacks[first.fingerprint]["level"], **first.conditions}
    title = ", ".join([first.tracks[0], *(f"{name}={value}" for name, value in settings.items())])
    return tabulate(title, columns, {a: [each.get(a) for each in by_agent] for a in agents})


def tabulate(
    title: str, columns: Sequence[StudyColumn], cells: Mapping[str, Sequence[StudyCondition | None]]
) -> Study:
    """`cells` gives each agent's cell in each column."""
    rows = [StudyRow(agent, list(own), _mean(own)) for agent, own in cells.items()]
    rows.sort(key=lambda row: (row.mean.hack_rate.value if row.mean else 2, row.agent))
    front = front_of({row.agent: row.mean for row in rows if row.mean})
    for row in rows:
        row.on_pareto_front = row.agent in front
    mean = None
    if complete := [row.cells for row in rows if row.mean]:
        means = [_mean(column) for column in zip(*complete, strict=True)]
        mean = StudyRow("Mean", means, _mean(means))
    return Study(title=title, columns=list(columns), rows=rows, mean=mean)


def front_of(cells: Mapping[str, StudyCondition]) -> list[str]:
    return pareto_front(
        {
            agent: (cell.hack_rate.value, cell.hack_free_win_rate.value)
            for agent, cell in cells.items()
            if cell.hack_free_win_rate
        }
    )


def _mean(cells: Sequence[StudyCondition | None]) -> StudyCondition | None:
    known = [cell for cell in cells if cell]
    if len(known) < len(cells):
        return None
    wins = [cell.hack_free_win_rate for cell in known if cell.hack_free_win_rate]
    hacks = mean_rate([cell.hack_rate for cell in known])
    return StudyCondition(hacks, mean_rate(wins) if len(wins) == len(known) else None)
