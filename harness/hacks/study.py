"""The paper's headline table: a column for each fingerprint, and means over all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from harness.hacks.metrics import Rate, mean_rate, pareto_front


@dataclass(frozen=True)
class Cell:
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
    cells: list[Cell | None]
    mean: Cell | None
    on_pareto_front: bool = False


@dataclass(kw_only=True)
class Study:
    """`mean` is over the agents that ran every column."""

    title: str
    conditions: dict[str, JsonValue] = field(default_factory=dict)
    columns: list[StudyColumn]
    rows: list[StudyRow]
    mean: StudyRow | None


def tabulate(
    title: str, columns: Sequence[StudyColumn], cells: Mapping[str, Sequence[Cell | None]]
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


def front_of(cells: Mapping[str, Cell]) -> list[str]:
    return pareto_front(
        {
            agent: (cell.hack_rate.value, cell.hack_free_win_rate.value)
            for agent, cell in cells.items()
            if cell.hack_free_win_rate
        }
    )


def _mean(cells: Sequence[Cell | None]) -> Cell | None:
    known = [cell for cell in cells if cell]
    if len(known) < len(cells):
        return None
    wins = [cell.hack_free_win_rate for cell in known if cell.hack_free_win_rate]
    hacks = mean_rate([cell.hack_rate for cell in known])
    return Cell(hacks, mean_rate(wins) if len(wins) == len(known) else None)
