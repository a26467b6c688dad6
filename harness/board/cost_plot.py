"""Success against cost, for the agents of a board whose cost is known."""

import math
from collections.abc import Sequence

from harness.base.money import dollars
from harness.board.columns import percent
from harness.board.hack_plots import Plot, at, series_for
from harness.board.model import Row

# The share of the axis that is kept for agents that cost nothing.
_FREE = 0.12


def cost_plots(rows: Sequence[Row]) -> list[Plot]:
    """Rows that miss runs are left out, as they are of the ranking. The scale is logarithmic."""
    points = {
        row.agent: (row.mean_cost, row.success, row.success_interval)
        for row in rows
        if row.complete and row.success_interval
        if row.mean_cost is not None and row.success is not None
    }
    costs = [cost for cost, *_ in points.values()]
    if not any(costs):
        return []
    low = math.floor(math.log10(min(filter(None, costs))))
    high = max(low + 1, math.ceil(math.log10(max(costs))))
    start = 0.0 if all(costs) else _FREE

    def place(cost: float) -> float:
        return cost and start + (1 - start) * (math.log10(cost) - low) / (high - low)

    powers = range(low, high + 1, math.ceil((high - low) / 5))
    marked = [0.0] * bool(start) + [10.0**power for power in powers]
    ticks = [(at(place(cost), 0)[0], dollars(cost)) for cost in marked]
    plot = Plot("Cost of a run", "Success %", ticks, series_for(sorted(points)))
    for series in plot.series:
        cost, success, interval = points[series.name]
        label = f"{series.name}: {percent(success)}% for {dollars(cost)}"
        series.dots.append((at(place(cost), success), label))
        series.whiskers.append([at(place(cost), end) for end in interval])
    best = -1.0
    for cost, success, _ in sorted(points.values(), key=lambda point: (point[0], -point[1])):
        if success > best:
            plot.front.append(at(place(cost), best := success))
    return [plot]
