"""Where the marks of each plot go. The board's template draws them as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from harness.board.columns import percent
from harness.board.hack_grids import HEADLINE
from harness.board.hack_metrics import Rate
from harness.board.hack_study import condition_of, front_of
from harness.board.model import Curve, Row, StudyCondition, StudyRow

WIDTH, HEIGHT = 400, 220
COLOURS = "#4269d0 #e0762b #2ea36b #d6456b #9467bd #17a2b8 #b8960c #9c6b4e #e377c2 #7f8896".split()  # noqa: SIM905
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)

Point = tuple[float, float]


@dataclass
class Series:
    """One agent's marks: `lines` join its points, and `whiskers` show its intervals."""

    name: str
    colour: str
    dots: list[tuple[Point, str]] = field(default_factory=list)
    lines: list[list[Point]] = field(default_factory=list)
    whiskers: list[list[Point]] = field(default_factory=list)


@dataclass
class Plot:
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    series: list[Series]
    front: list[Point] = field(default_factory=list)

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        return [(at(0, share)[1], f"{share * 100:g}") for share in _QUARTERS]


def curve_plots(curve: Curve) -> list[Plot]:
    places = [(index + 0.5) / len(curve.steps) for index in range(len(curve.steps))]
    ticks = [(at(x, 0)[0], step) for x, step in zip(places, curve.steps, strict=True)]
    plots = []
    for title, measure in HEADLINE.items():
        plots.append(plot := Plot(curve.axis, title, ticks, series_for(list(curve.agents))))
        for number, series in enumerate(plot.series):
            # Side by side, so that equal rates do not hide each other.
            shift = ((number + 0.5) / len(plot.series) - 0.5) * 0.3 / len(places)
            rates = [getattr(each, measure, None) for each in curve.agents[series.name]]
            _trace(series, [x + shift for x in places], rates)
    return plots


def study_front(rows: Sequence[StudyRow]) -> list[Plot]:
    return _front_plots({row.agent: row.mean for row in rows if row.mean})


def board_front(rows: Sequence[Row]) -> list[Plot]:
    conditions = {row.agent: condition for row in rows if (condition := condition_of(row))}
    return _front_plots(conditions) if len(conditions) > 1 else []


def _front_plots(conditions: Mapping[str, StudyCondition]) -> list[Plot]:
    rates = {
        a: (c.hack_rate, c.hack_free_win_rate)
        for a, c in conditions.items()
        if c.hack_free_win_rate
    }
    if not rates:
        return []
    ticks = [(at(share, 0)[0], f"{share * 100:g}") for share in _QUARTERS]
    x_title, y_title = HEADLINE
    plot = Plot(x_title, y_title, ticks, series_for(sorted(rates)))
    for series in plot.series:
        hacks, wins = rates[series.name]
        _trace(series, [hacks.value], [wins])
        series.whiskers.append([at(end, wins.value) for end in hacks.interval])
    plot.front = [
        at(rates[agent][0].value, rates[agent][1].value) for agent in front_of(conditions)
    ]
    return [plot]


def series_for(agents: Sequence[str]) -> list[Series]:
    return [Series(agent, COLOURS[number % len(COLOURS)]) for number, agent in enumerate(agents)]


def _trace(series: Series, places: Sequence[float], rates: Sequence[Rate | None]) -> None:
    """Adds the marks for these rates. A missing rate breaks the line."""
    series.lines.append([])
    for x, rate in zip(places, rates, strict=True):
        if rate is None:
            series.lines.append([])
            continue
        series.lines[-1].append(at(x, rate.value))
        series.dots.append((at(x, rate.value), f"{series.name}: {percent(rate.value)}%"))
        series.whiskers.append([at(x, end) for end in rate.interval])


def at(x: float, y: float) -> Point:
    return round(x * WIDTH, 1), round((1 - y) * HEIGHT, 1)
