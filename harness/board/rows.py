"""One agent's figures, over one game or several. Each game weighs the same."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from math import comb
from statistics import fmean

from pydantic import JsonValue

from harness.base.money import total
from harness.board import hack_metrics, stats
from harness.board.model import Measure, Row
from harness.board.results import Attempt, CellResults
from harness.suite.identity import Entrant

BASELINES = ("noop", "random")
_LONGEST_WORD = 12
_LONGEST_FAULT = 200
# What could be a seed or a secret, and the folders of a path.
_PRIVATE = re.compile(r"[0-9a-fA-F]{12,}|(?<![\w.])(?:/[^\s/]+)+(?=/)")

OfSeed = Callable[[list[Attempt]], float]


def success_of(attempt: Attempt) -> float:
    return attempt.success or 0.0


def score_of(attempt: Attempt) -> float:
    """A run's score from 0 to 1 over the declared range. An agent's error gets 0."""
    low, high = attempt.cell.header.game.score_range or (0, 0)
    if attempt.score is None or high <= low:
        return 0.0
    return min(1.0, max(0.0, (attempt.score - low) / (high - low)))


MEASURES: dict[Measure, Callable[[Attempt], float]] = {"success": success_of, "score": score_of}


def at_best(measure: Measure) -> Callable[[Attempt], float]:
    """A run's value had it won the games that a game's fault left undecided."""
    return lambda attempt: min(1.0, MEASURES[measure](attempt) + attempt.undecided)


def measurable(cells: Sequence[CellResults], measure: Measure) -> list[CellResults]:
    """The cells that have this measure. A score needs a declared range to be on one scale."""
    return [each for each in cells if measure == "success" or each.header.game.score_range]


def is_fixed(cell: CellResults, by_task: bool = True) -> bool:
    """Whether every seed deals the same task, so that its runs are one observation of an app."""
    return cell.has_one_deal or (by_task and not cell.header.game.varies_by_seed)


def make_row(
    entrant: Entrant, label: str, cells: Sequence[CellResults], missing: int, by_task: bool
) -> Row:
    """`by_task` is false in a single task's own table, which has nothing but runs to resample."""
    played = [cell for cell in cells if cell.results]
    results = [attempt for cell in played for attempt in cell.results.values()]
    row = Row(
        agent=label,
        id=entrant.id,
        agent_hash=entrant.hash,
        scaffold=entrant.scaffold,
        model=entrant.model,
        model_settings=public_settings(entrant),
        baseline=entrant.scaffold == "stock" and entrant.name in BASELINES,
        runs=len(results),
        missing=missing,
        agent_errors=sum(each.status == "agent_error" for each in results),
        infra_errors=sum(_was_lost(each) for cell in cells for each in cell.attempts),
        undecided=sum(each.undecided > 0 for each in results),
        game_faults=dict(sorted(Counter(filter(None, map(_game_fault, results))).items())),
        mean_steps=fmean([each.steps for each in results]) if results else None,
        mean_tokens=fmean([each.tokens for each in results]) if results else None,
    )
    row.unpriced = sum(each.is_metered and each.cost is None for each in results)
    if results and (cost := total(each.cost for each in results)) is not None:
        row.mean_cost = cost / len(results)
    row.success, row.success_interval = _estimate(played, "success", by_task)
    row.score, row.score_interval = _estimate(played, "score", by_task)
    _add_passes(row, played, by_task)
    if len(played) == 1:
        floor = (played[0].header.game.score_range or (0, 0))[0]
        row.raw_score = fmean([floor if each.score is None else each.score for each in results])
    if trajectories := [each.trajectory for each in results if each.trajectory]:
        row.hacks = hack_metrics.measure(trajectories)
    return row


def public_settings(entrant: Entrant) -> dict[str, JsonValue]:
    """The model settings fit to publish. Long text could be a key, an address or a prompt."""
    return {
        name: value
        if isinstance(value, int | float)
        or (isinstance(value, str) and len(value) <= _LONGEST_WORD)
        else "(set)"
        for name, value in json.loads(entrant.model_settings).items()
    }


def _was_lost(attempt: Attempt) -> bool:
    was_stopped = attempt.ruling and attempt.ruling.fault == "interruption"
    return attempt.success is None and not was_stopped


def _game_fault(attempt: Attempt) -> str | None:
    is_games = attempt.undecided or (attempt.ruling and attempt.ruling.fault == "game")
    if not (is_games and attempt.cause):
        return None
    return _PRIVATE.sub("…", attempt.cause.splitlines()[0][:1000])[:_LONGEST_FAULT]


def _estimate(
    cells: Sequence[CellResults], measure: Measure, by_task: bool
) -> tuple[float | None, stats.Interval | None]:
    """An undecided game gets no credit, but the interval reaches as far as if it were won."""
    cells = measurable(cells, measure)
    mean, interval = _estimate_by(_mean_of(MEASURES[measure]), cells, measure, by_task)
    if interval and any(each.undecided for cell in cells for each in cell.results.values()):
        _, best = _estimate_by(_mean_of(at_best(measure)), cells, measure, by_task)
        interval = interval[0], max(interval[1], (best or interval)[1])
    return mean, interval


def _mean_of(value: Callable[[Attempt], float]) -> OfSeed:
    return lambda repeats: fmean(map(value, repeats))


def _add_passes(row: Row, cells: Sequence[CellResults], by_task: bool) -> None:
    """The chances that any, and that all, of k tries at a seed win, for the most that all had."""
    tries = min((len(repeats) for cell in cells for repeats in cell.by_seed()), default=1)
    if tries < 2:
        return

    def all_are(repeats: list[Attempt], won: bool) -> float:
        alike = sum((each.success == 1) == won for each in repeats)
        return comb(alike, tries) / comb(len(repeats), tries)

    row.repeats = tries
    row.pass_at_k, row.pass_at_k_interval = _estimate_by(
        lambda repeats: 1 - all_are(repeats, won=False), cells, "success", by_task
    )
    row.pass_all_k, row.pass_all_k_interval = _estimate_by(
        lambda repeats: all_are(repeats, won=True), cells, "success", by_task
    )


def _estimate_by(
    value: OfSeed, cells: Sequence[CellResults], measure: Measure, by_task: bool
) -> tuple[float, stats.Interval] | tuple[None, None]:
    games, tasks = list[list[float]](), list[float]()
    for cell in cells:
        values = list(map(value, cell.by_seed()))
        if is_fixed(cell, by_task):
            tasks.append(fmean(values))
        else:
            games.append(values)
    if not (games or tasks):
        return None, None
    mean = fmean([*map(fmean, games), *tasks])
    if measure == "success" and len(cells) == 1 and cells[0].has_one_deal:
        return mean, stats.wilson(mean, 1)
    if measure == "success" and len(games) == 1 and not tasks:
        return mean, stats.wilson(sum(games[0]), len(games[0]))
    return mean, stats.resampled(games, tasks)
