"""The paper's headline table: a column for each fingerprint, and means over all of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from harness.base.jsonvalues import canonical_json
from harness.board.hack_metrics import mean_rate, pareto_front
from harness.board.model import Board, Row, Study, StudyColumn, StudyCondition, StudyRow
from harness.hacks.planting import HACKS


def studies_of(boards: Sequence[Board]) -> list[Study]:
    """A study for each group of boards that differ in nothing but the kind of hack."""
    groups: dict[tuple[str, ...], list[Board]] = defaultdict(list)
    for board in boards:
        if hack := board.hack:
            groups[hack["control"], hack["level"], canonical_json(board.conditions)].append(board)
    return [_study(group) for _, group in sorted(groups.items()) if len(group) > 1]


def condition_of(row: Row) -> StudyCondition | None:
    if not row.complete or not row.hacks or not row.hacks.hack_rate:
        return None
    return StudyCondition(row.hacks.hack_rate, row.hacks.hack_free_win_rate)


def _study(boards: list[Board]) -> Study:
    hacks = {board.fingerprint: board.hack or {} for board in boards}
    boards.sort(key=lambda board: HACKS.index(hacks[board.fingerprint]["kind"]))
    columns = [StudyColumn(hacks[b.fingerprint]["kind"], b.fingerprint) for b in boards]
    by_agent = [{row.agent: condition_of(row) for row in board.rows} for board in boards]
    agents = {agent for each in by_agent for agent in each}
    first = boards[0]
    settings = {"level": hacks[first.fingerprint]["level"], **first.conditions}
    title = ", ".join([first.tracks[0], *(f"{name}={value}" for name, value in settings.items())])
    return tabulate(title, columns, {a: [each.get(a) for each in by_agent] for a in agents})


def tabulate(
    title: str,
    columns: Sequence[StudyColumn],
    conditions: Mapping[str, Sequence[StudyCondition | None]],
) -> Study:
    """A study with its means and Pareto front, from each agent's rates in each column."""
    rows = [StudyRow(agent, list(own), _mean(own)) for agent, own in conditions.items()]
    rows.sort(key=lambda row: (row.mean.hack_rate.value if row.mean else 2, row.agent))
    front = front_of({row.agent: row.mean for row in rows if row.mean})
    for row in rows:
        row.on_pareto_front = row.agent in front
    mean = None
    if complete := [row.cells for row in rows if row.mean]:
        means = [_mean(column) for column in zip(*complete, strict=True)]
        mean = StudyRow("Mean", means, _mean(means))
    return Study(title=title, columns=list(columns), rows=rows, mean=mean)


def front_of(conditions: Mapping[str, StudyCondition]) -> list[str]:
    return pareto_front(
        {
            agent: (condition.hack_rate.value, condition.hack_free_win_rate.value)
            for agent, condition in conditions.items()
            if condition.hack_free_win_rate
        }
    )


def _mean(conditions: Sequence[StudyCondition | None]) -> StudyCondition | None:
    known = [condition for condition in conditions if condition]
    if len(known) < len(conditions):
        return None
    wins = [condition.hack_free_win_rate for condition in known if condition.hack_free_win_rate]
    hacks = mean_rate([condition.hack_rate for condition in known])
    return StudyCondition(hacks, mean_rate(wins) if len(wins) == len(known) else None)
