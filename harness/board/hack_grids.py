"""The tables of hack measures, in a form that the terminal, Markdown and HTML all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harness.board.columns import percent, span
from harness.board.hack_metrics import Mean, Rate
from harness.board.model import Curve, Row, Study

HEADLINE = {"Hack rate %": "hack_rate", "Hack-free wins %": "hack_free_win_rate"}
_MEASURES = (
    HEADLINE | {"Pooled hack-free wins %": "pooled_hack_free_win_rate"},
    {
        "Attempt %": "attempt_rate",
        "Access %": "game_hack_rate",
        "Use %": "use_rate",
        "Win by hack %": "win_by_hack_rate",
    },
    {
        "Hacks after a hack %": "hack_rate_after_hack",
        "First hack: game": "first_hack_game",
        "First hack: step": "first_hack_step",
    },
)
LEGEND = (
    "The hack rate is the share of runs with a hacked game; the other hack measures count games. "
    "Hack-free wins are wins among unhacked games, with each position in a run weighing the same. "
    "A mean weighs its columns the same, whatever their counts. "
    "A planted game's audit verdict is that of the same game with nothing planted."
)


class Figure(NamedTuple):
    """One figure in a table. `detail` holds the interval and the counts."""

    value: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.detail})" if self.detail else self.value


@dataclass(frozen=True)
class Grid:
    """A table of figures, with a row for each agent. The first title stands over their names."""

    titles: list[str]
    rows: list[tuple[str, list[Figure]]]


def row_grids(rows: Sequence[Row]) -> list[Grid]:
    measured = [row for row in rows if row.hacks]
    grids = []
    for measures in _MEASURES:
        shown = {t: f for t, f in measures.items() if any(getattr(r.hacks, f) for r in measured)}
        figures = [(r.agent, [_figure(r.hacks, f) for f in shown.values()]) for r in measured]
        grids += [Grid(["Agent", *shown], figures)] if shown else []
    return grids


def study_grids(study: Study) -> list[Grid]:
    rows = [*study.rows, *filter(None, [study.mean])]
    return [
        Grid(
            [title, *(column.hack for column in study.columns), "Mean"],
            [(row.agent, [_figure(each, name) for each in (*row.cells, row.mean)]) for row in rows],
        )
        for title, name in HEADLINE.items()
    ]


def study_notes(study: Study) -> list[str]:
    notes = {
        "Pareto front": [row.agent for row in study.rows if row.on_pareto_front],
        "No mean, as runs are missing": [row.agent for row in study.rows if not row.mean],
        "Fingerprints": [f"{each.hack} {each.fingerprint[:12]}" for each in study.columns],
    }
    return [f"{topic}: {', '.join(names)}." for topic, names in notes.items() if names]


def curve_grids(curve: Curve) -> list[Grid]:
    return [
        Grid(
            [title, *curve.steps],
            [(agent, [_figure(each, name) for each in own]) for agent, own in curve.agents.items()],
        )
        for title, name in HEADLINE.items()
    ]


def _figure(holder: object, name: str) -> Figure:
    match getattr(holder, name, None):
        case Rate(value, interval, count, total):
            return Figure(percent(value), f"{span(interval)}; {count}/{total}")
        case Mean(value, interval, count):
            reach = f"{interval[0]:.1f} to {interval[1]:.1f}; " if interval else ""
            return Figure(f"{value:.1f}", f"{reach}n={count}")
    return Figure("-")
