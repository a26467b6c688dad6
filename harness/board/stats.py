"""Intervals and paired tests, at 95%, for values from 0 to 1. The same input gives the same output.

Only scipy.special is used, as scipy.stats takes longer to import than a board takes to build. It is
loaded late, as exports and rescoring read results without testing them.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05
RESAMPLES = 2000
# Drawing more from one game changes only the spread, which is rescaled instead.
_MOST_DRAWS = 64
# An app's tasks are many and may be seldom won, which few draws would show as too lopsided.
_MOST_TASK_DRAWS = 512
_TAIL = int(RESAMPLES * ALPHA / 2)
# The normal distribution's quantile at 1 - ALPHA / 2.
_Z = 1.959963984540054

Interval = tuple[float, float]
Values = NDArray[np.float64]


def wilson(successes: float, count: float) -> Interval:
    rate, prior = successes / count, _Z**2 / count
    middle = (rate + prior / 2) / (1 + prior)
    reach = math.sqrt(prior * (rate * (1 - rate) + prior / 4)) / (1 + prior)
    return max(0.0, min(rate, middle - reach)), min(1.0, max(rate, middle + reach))


def resampled(games: Sequence[Sequence[float]], tasks: Sequence[float] = ()) -> Interval:
    """The interval for the mean of the games' means, with seeds resampled within each game.

    Each of `tasks` is the mean of a game that seeds do not vary, so these are resampled whole.
    """
    return _resampled(tuple(map(tuple, games)), tuple(tasks))


# Thousands of tasks have only a few patterns of results between them.
@lru_cache(maxsize=256)
def _resampled(games: tuple[tuple[float, ...], ...], tasks: tuple[float, ...]) -> Interval:
    game_means = [*(sum(game) / len(game) for game in games), *tasks]
    count = len(game_means)
    mean = sum(game_means) / count
    means = np.full(RESAMPLES, mean)
    strata = [game for game in games if len(game) > 1]
    for position, game in enumerate(strata):
        means += _deviations(tuple(sorted(game)))[_shuffle(position)] / count
    if lone := [game[0] for game in games if len(game) == 1]:
        # One seed shows no spread, so such games are taken as draws from one, which errs wide.
        means += _deviations(tuple(sorted(lone)))[_shuffle(-1)] * len(lone) / count
    if tasks:
        deviations = _deviations(tuple(sorted(tasks)), _MOST_TASK_DRAWS)
        means += deviations[_shuffle(-2)] * len(tasks) / count
    # A percentile interval is too narrow for few runs, and empty if all were lost. So each end
    # allows for one more run, of random weight, at that end of the scale and in the game where
    # it would tell most.
    runs = count**2 / (sum(1 / len(game) for game in games) + len(tasks))
    share = runs / (runs + _extra_weight())
    means = mean + (means - mean) * share
    low = np.partition(means - (1 - share) * max(game_means), _TAIL)[_TAIL]
    high = -np.partition(-means - (1 - share) * (1 - min(game_means)), _TAIL)[_TAIL]
    return max(0.0, min(mean, float(low))), min(1.0, max(mean, float(high)))


def resampled_difference(games: Sequence[Sequence[float]], tasks: Sequence[float] = ()) -> Interval:
    """As `resampled`, for paired differences, which run from -1 to 1."""
    low, high = resampled(
        [[(value + 1) / 2 for value in game] for game in games],
        [(value + 1) / 2 for value in tasks],
    )
    return 2 * low - 1, 2 * high - 1


def paired_p(differences: Values) -> Values:
    """Two-sided sign-flip tests, one for each row of weighted differences between paired runs.

    Exact where all differences have one size, as for wins and losses (McNemar's test).
    """
    from scipy import special

    sizes = np.abs(differences)
    differs = sizes > 1e-12
    count = differs.sum(axis=1)
    ahead = (differences > 1e-12).sum(axis=1)
    exact = 2 * special.bdtr(np.minimum(ahead, count - ahead), np.maximum(count, 1), 0.5)
    smallest = np.where(differs, sizes, sizes.max(axis=1, keepdims=True)).min(axis=1)
    spread = np.maximum(np.sqrt((differences**2).sum(axis=1)), 1e-12)
    normal = 2 * special.ndtr(-(np.abs(differences.sum(axis=1)) - smallest) / spread)
    one_size = sizes.max(axis=1) - smallest < 1e-12
    p_values: Values = np.where(one_size, exact, np.maximum(normal, 2.0 ** (1 - count)))
    return np.minimum(p_values, 1.0)


def holm(p_values: Values) -> Values:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def rank_ranges(runs: Values, best: Values | None = None) -> list[tuple[int, int]]:
    """The best and worst rank of each row, whose columns are the same runs, weighted.

    `best` holds what the runs might have been. A row leads only if it does so against that.
    """
    count = len(runs)
    if count < 2:
        return [(1, 1)] * count
    first, second = np.triu_indices(count, 1)

    def tests(row: int) -> Values:
        own, others = runs[row], runs[row + 1 :]
        if best is None:
            return paired_p(own - others)
        leads = (own.sum() > others.sum(axis=1))[:, np.newaxis]
        margins = np.where(leads, own - best[row + 1 :], others - best[row])
        return np.where(margins.sum(axis=1) > 0, paired_p(margins), 1.0)

    p_values = np.concatenate([tests(row) for row in range(count - 1)])
    settled = holm(p_values) < ALPHA
    totals = runs.sum(axis=1)
    first_leads = totals[first] > totals[second]
    wins = np.bincount(np.where(first_leads, first, second)[settled], minlength=count)
    losses = np.bincount(np.where(first_leads, second, first)[settled], minlength=count)
    return [(1 + int(lost), count - int(won)) for won, lost in zip(wins, losses, strict=True)]


@lru_cache(maxsize=512)
def _deviations(values: tuple[float, ...], most_draws: int = _MOST_DRAWS) -> Values:
    """Resampled means less the mean. Drawing n - 1 makes their variance unbiased (Rao and Wu)."""
    if values[0] == values[-1]:
        return np.zeros(RESAMPLES)
    picks = _picks(len(values), most_draws)
    means = np.array(values).take(picks).mean(axis=0)
    deviations: Values = (means - means.mean()) * math.sqrt(len(picks) / (len(values) - 1))
    return deviations


# RandomState's streams never change between NumPy releases, so a board can be confirmed later.
@lru_cache(maxsize=8)
def _picks(count: int, most_draws: int) -> NDArray[np.int64]:
    return np.random.RandomState(1).randint(count, size=(min(count - 1, most_draws), RESAMPLES))


@lru_cache(maxsize=512)
def _shuffle(position: int) -> NDArray[np.int64]:
    return np.random.RandomState(position + 3).permutation(RESAMPLES)


@cache
def _extra_weight() -> Values:
    quantiles = (np.arange(RESAMPLES) + 0.5) / RESAMPLES
    return -np.log(quantiles)[_shuffle(-3)]
