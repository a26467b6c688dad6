"""Boards of games that have tasks."""

import csv
import io

import numpy as np
import pytest

from harness.board import stats
from harness.board.compare import compare_agents
from harness.board.html import render_page
from harness.board.results import read_results
from harness.board.selection import Selection
from harness.board.text import render_csv, render_markdown, render_terminal
from tests.board.records import write_audit, write_run, write_runs
from tests.board.test_board import report, rows
from tests.board.test_stats import LEAST_COVERAGE, TRIALS


def write_tasks(out, agent, wins, tasks, seeds=1, varies_by_seed=False, **options):
    for number in range(tasks):
        for seed in range(seeds):
            about = {"task": f"t{number}", "varies_by_seed": varies_by_seed}
            write_run(out, agent, seed, number < wins, **about, **options)


def test_more_seeds_of_fixed_tasks_are_no_more_evidence(tmp_path):
    found = {}
    for name, seeds, varies in [("once", 1, False), ("often", 8, False), ("varied", 8, True)]:
        write_tasks(tmp_path / name, "a", 6, 10, seeds, varies)
        write_tasks(tmp_path / name, "b", 4, 10, seeds, varies)
        gap = compare_agents(Selection(read_results(tmp_path / name)), "a", "b").success
        row = rows(tmp_path / name)["a"]
        found[name] = row.rank, row.success_interval, row.score_interval, gap.interval, gap.p_value
    assert found["once"] == found["often"]
    assert (found["often"][0], found["often"][-1]) == ((1, 2), 0.5)
    assert found["varied"][0] == (1, 1)


def test_tasks_are_grouped_under_their_app(tmp_path):
    for agent, wins in {"a": 20, "b": 2}.items():
        write_tasks(tmp_path, agent, wins, 25, game="shop")
        write_tasks(tmp_path, agent, 1, 4, game="wiki")
        write_runs(tmp_path, agent, 5, range(5))
    write_audit(tmp_path, "shop", "clean")
    (board,) = (found := report(tmp_path)).boards
    assert board.rows[0].success == pytest.approx(22 / 30)
    about = [(a.game, len(a.tasks), a.audit, a.rows[0].success, a.rows[0].rank) for a in board.apps]
    assert about == [("shop", 25, "clean", 0.8, (1, 1)), ("wiki", 4, "not audited", 0.25, (1, 2))]
    for text in (render_terminal(found), render_markdown(found)):
        assert "30 tasks of 3 games" in text
        assert ("t3" in text, "t24" in text) == (True, False)
    assert render_page(found).count("<tr><td>t") == 29
    games = {line["game"] for line in csv.DictReader(io.StringIO(render_csv(found)))}
    assert {"", "shop", "shop#t24", "vault"} <= games
    narrowed = render_terminal(report(tmp_path, games=["shop"]))
    assert narrowed.index("t9 ") < narrowed.index("t24")
    assert len(report(tmp_path, games=["*#t1"]).boards[0].games) == 2


def test_a_leak_or_a_new_build_takes_out_every_task(tmp_path):
    write_tasks(tmp_path, "a", 3, 3, game="leaky")
    write_tasks(tmp_path, "a", 3, 3, game="shop")
    write_tasks(tmp_path, "a", 0, 2, game="shop", build="b2")
    write_audit(tmp_path, "leaky", "leak")
    assert (rows(tmp_path)["a"].runs, rows(tmp_path)["a"].success) == (2, 0)


def draw_tasks(rng, tasks, seeds, a, b):
    """Each task has a chance of its own, most of them near 0 or 1 where `a` and `b` are small."""
    return rng.binomial(seeds, rng.beta(a, b, (TRIALS, tasks))) / seeds


@pytest.mark.parametrize(
    ("tasks", "seeds", "a", "b"),
    [(5, 10, 0.1, 0.1), (30, 3, 0.02, 0.3), (60, 1, 1, 1), (100, 5, 2, 1), (700, 1, 0.01, 1)],
)
def test_intervals_over_tasks_cover(tasks, seeds, a, b):
    draws, truth = draw_tasks(np.random.default_rng(5), tasks, seeds, a, b), a / (a + b)
    found = np.array([stats.resampled([], each) for each in draws.tolist()])
    assert np.mean((found[:, 0] <= truth) & (truth <= found[:, 1])) >= LEAST_COVERAGE
    if tasks >= 60:
        assert np.mean(found[:, 1] - found[:, 0]) < 1.4 * 3.92 * draws.std() / tasks**0.5


def test_agents_that_are_equal_over_tasks_are_seldom_told_apart():
    rng = np.random.default_rng(6)
    agents = np.stack([draw_tasks(rng, 40, 5, 0.2, 0.2) for _ in range(4)], axis=1)
    split = [stats.rank_ranges(each) != [(1, 4)] * 4 for each in agents]
    assert np.mean(split) <= 1 - LEAST_COVERAGE
    gaps = [stats.resampled_difference([], each) for each in (agents[:, 0] - agents[:, 1]).tolist()]
    assert np.mean([low <= 0 <= high for low, high in gaps]) >= LEAST_COVERAGE
