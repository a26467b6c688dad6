"""The columns of a board, shared by the terminal, Markdown and HTML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.base.money import dollars
from harness.board.model import Gap, Row
from harness.board.stats import Interval


def percent(value: float, sign: str = "") -> str:
    return f"{value * 100:{sign}.1f}"


def span(interval: Interval, sign: str = "") -> str:
    return f"{percent(interval[0], sign)} to {percent(interval[1], sign)}"


def gap_text(gap: Gap | None) -> str:
    if not gap:
        return "-"
    return f"{percent(gap.difference, '+')} ({span(gap.interval, '+')}), {p_text(gap)}"


def p_text(gap: Gap) -> str:
    return "p < 0.001" if gap.p_value < 0.001 else f"p = {gap.p_value:.3f}"


Estimate = tuple[float, Interval]


@dataclass(frozen=True)
class Column:
    """One column of a board. Its `estimate`, from 0 to 1, is plotted; an empty one is left out."""

    title: str
    text: Callable[[Row], str]
    numeric: bool = True
    estimate: Callable[[Row], Estimate | None] | None = None


def estimate_column(title: str, field: str) -> Column:
    """The column of a row's `field`, with its `field_interval`."""

    def estimate(row: Row) -> Estimate | None:
        value = getattr(row, field)
        return None if value is None else (value, getattr(row, f"{field}_interval"))

    def text(row: Row) -> str:
        found = estimate(row)
        return f"{percent(found[0])} ({span(found[1])})" if found else ""

    return Column(title, text, estimate=estimate)


def _rank(row: Row) -> str:
    return "-".join(map(str, dict.fromkeys(row.rank))) if row.rank else "-"


def _scaffold(row: Row) -> str:
    kind = "baseline" if row.baseline else row.scaffold.replace("custom", "custom program")
    return f"{kind}, {row.model}" if row.model and row.model not in row.agent else kind


def _number(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _cost(row: Row) -> str:
    is_shown = row.unpriced or (row.mean_tokens and row.mean_cost is not None)
    return dollars(row.mean_cost) if is_shown else ""


COLUMNS = [
    Column("Rank", _rank, numeric=False),
    Column("Agent", lambda row: row.agent, numeric=False),
    Column("Scaffold", _scaffold, numeric=False),
    estimate_column("Success %", "success"),
    estimate_column("Score %", "score"),
    Column("k", lambda row: _number(row.repeats, ",")),
    estimate_column("pass@k %", "pass_at_k"),
    estimate_column("pass^k %", "pass_all_k"),
    Column("Points", lambda row: _number(row.raw_score, ",.6g" if row.score is None else ",.2f")),
    Column("Runs", lambda row: f"{row.runs:,}"),
    Column("Missing", lambda row: f"{row.missing:,}" if row.missing else ""),
    Column("Errors", lambda row: f"{row.agent_errors:,}"),
    Column("Faults", lambda row: f"{row.infra_errors:,}" if row.infra_errors else ""),
    Column("Undecided", lambda row: f"{row.undecided:,}" if row.undecided else ""),
    Column("Steps", lambda row: _number(row.mean_steps, ",.1f")),
    Column("Tokens", lambda row: _number(row.mean_tokens or None, ",.0f")),
    Column("Cost", _cost),
]

LEGEND = (
    "Intervals are 95%. A rank is the range that paired tests allow, corrected for their number. "
    "Errors are the agent's own, and count as losses. Faults are attempts that the infrastructure "
    "lost. Steps and tokens are means for a run."
)


_UNDECIDED = "An undecided game gets no credit. Intervals and ranks allow for either result."
_MOST_FAULTS = 5


def columns_for(rows: Sequence[Row]) -> list[Column]:
    return [column for column in COLUMNS if any(map(column.text, rows))]


def reasons(rows: Sequence[Row]) -> list[str]:
    """Why rows have no rank, a line for each cause, and a line for each fault of a game."""
    agents: dict[str, list[str]] = {}
    for row in rows:
        if row.unranked:
            agents.setdefault(row.unranked, []).append(row.agent)
    lines = [f"Not ranked: {', '.join(names)}: {cause}." for cause, names in agents.items()]
    lines += [
        f"The game's fault, in {count:,} run(s) of {row.agent}: {fault}"
        for row in rows
        for fault, count in list(row.game_faults.items())[:_MOST_FAULTS]
    ]
    return lines + [_UNDECIDED] * any(row.undecided for row in rows)
