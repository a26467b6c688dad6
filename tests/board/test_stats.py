import numpy as np
import pytest
from scipy import stats as reference

from harness.board import stats

TRIALS = 400
# 95%, less three standard errors of the simulation.
LEAST_COVERAGE = 0.917


@pytest.mark.parametrize(("wins", "count"), [(0, 1), (0, 20), (7, 20), (20, 20), (333, 1000)])
def test_wilson_is_scipys(wins, count):
    expected = reference.binomtest(wins, count).proportion_ci(method="wilson")
    assert stats.wilson(wins, count) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("rates", "seeds"),
    [
        ([0.5, 0.2, 0.9], 20),
        ([0.02, 0.05], 10),
        ([0.6, 0.0], 3),
        ([0.97, 0.03], 10),
        ([0.3] * 12, 2),
        ([0.1, 0.5, 0.8] * 4, 1),
        ([0.4, 0.7], 150),
    ],
)
def test_overall_success_intervals_cover(rates, seeds):
    rng = np.random.default_rng(0)
    draws = rng.random((TRIALS, len(rates), seeds)) < np.array(rates)[:, None]
    found = np.array([stats.resampled(games) for games in draws.astype(float).tolist()])
    truth = np.mean(rates)
    assert np.mean((found[:, 0] <= truth) & (truth <= found[:, 1])) >= LEAST_COVERAGE
    if seeds >= 20:
        normal_width = 3.92 * np.sqrt(sum(p * (1 - p) for p in rates) / seeds) / len(rates)
        assert np.mean(found[:, 1] - found[:, 0]) < 1.2 * normal_width


@pytest.mark.parametrize(("a", "b", "seeds"), [(0.3, 3, 8), (2, 2, 30), (5, 0.2, 15)])
def test_score_intervals_cover(a, b, seeds):
    draws = np.random.default_rng(1).beta(a, b, (TRIALS, 1, seeds)).tolist()
    covered = [low <= a / (a + b) <= high for low, high in map(stats.resampled, draws)]
    assert np.mean(covered) >= LEAST_COVERAGE


@pytest.mark.parametrize(("gain", "loss"), [(0.15, 0), (0.3, 0.2), (0.02, 0.02)])
def test_difference_intervals_cover(gain, loss):
    chances = [gain, loss, 1 - gain - loss]
    draws = np.random.default_rng(2).choice([1.0, -1.0, 0.0], (TRIALS, 2, 10), p=chances).tolist()
    covered = [low <= gain - loss <= high for low, high in map(stats.resampled_difference, draws)]
    assert np.mean(covered) >= LEAST_COVERAGE


def test_the_paired_test_is_mcnemars_for_wins_and_losses():
    rows = np.array([[1] * 9 + [-1] * 2 + [0] * 9, [0] * 20]) / 20
    assert stats.paired_p(rows) == pytest.approx([reference.binomtest(2, 11).pvalue, 1])


@pytest.mark.parametrize("binary", [True, False])
def test_equal_agents_are_seldom_told_apart(binary):
    draws = np.random.default_rng(3).random((TRIALS, 8, 60))
    draws = draws.round() if binary else draws
    split = [stats.rank_ranges(runs) != [(1, 8)] * 8 for runs in draws]
    assert np.mean(split) <= 1 - LEAST_COVERAGE


def test_pairing_finds_a_small_steady_lead():
    base = np.random.default_rng(4).random(30) * 0.9
    assert stats.rank_ranges(np.array([base, base + 0.01, base])) == [(2, 3), (1, 1), (2, 3)]
