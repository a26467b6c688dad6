"""Repeats, lists of seeds and parameters, step limits, inline tracks and the dry run."""

import pytest

from harness import run
from harness.base.errors import InputError
from harness.board import stats
from harness.board.build import build_report
from harness.board.results import read_results
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import load_manifest
from harness.records.reader import open_run
from harness.suite.evaluate import evaluate
from harness.suite.expand import load_suite
from tests.manifest.edit import write_manifest
from tests.suite.fixtures import TEXT_GAME, write_game, write_suite
from tests.support import fogbox


def play(folder, **keys):
    return evaluate(write_suite(folder, **keys), folder / "out", backend="bubblewrap", audit=False)


def cells(folder, **keys):
    return load_suite(write_suite(folder, **keys), folder / "out").cells


def set_result(folder, won):
    record = open_run(folder)
    games = [record.result.games[0].model_copy(update={"success": won})]
    result = record.result.model_copy(update={"games": games, "success": won})
    (folder / "run.json").write_text(
        record.file.model_copy(update={"result": result}).model_dump_json()
    )


def test_listed_seeds_repeat_resume_and_count_as_clusters(tmp_path):
    assert play(tmp_path, seeds=[700001, 5], repeats=2).played == 4
    assert play(tmp_path, seeds=[5, 9, 700001], repeats=3).played == 5
    results = read_results(tmp_path / "out")
    places = {(each.seed, each.seed_index, each.repeat) for each in results.attempts}
    assert places == {(s, i, r) for i, s in enumerate(["5", "9", "700001"]) for r in range(3)}
    assert not any("700001" in each.path for each in results.attempts)

    alone = run(TEXT_GAME, "pure-vision", "noop", seed=9, backend="bubblewrap", out=tmp_path / "r")
    nine = next(results.folder / each.path for each in results.attempts if each.seed == "9")
    assert next(alone.truths()).truth == next(open_run(nine).truths()).truth

    for each in results.attempts:
        set_result(
            results.folder / each.path, each.seed == "5" or (each.seed, each.repeat) == ("9", 1)
        )
    (row,) = build_report(read_results(tmp_path / "out")).boards[0].rows
    assert (row.runs, row.missing, row.repeats) == (9, 0, 3)
    assert (row.success, row.pass_at_k, row.pass_all_k) == pytest.approx((4 / 9, 2 / 3, 1 / 3))
    assert row.success_interval == pytest.approx(stats.wilson(4 / 3, 3))
    assert "pass^k" in fogbox("board", tmp_path / "out").stdout


def test_a_missing_repeat_is_missing(tmp_path):
    play(tmp_path, repeats=2)
    (record,) = (tmp_path / "out").glob("runs/*/00001r1-1")
    record.rename(tmp_path / "gone")
    (row,) = build_report(read_results(tmp_path / "out")).boards[0].rows
    assert (row.runs, row.missing, row.rank) == (3, 1, None)


def test_lists_of_parameters_multiply_unless_the_game_takes_a_list(tmp_path):
    write_game(tmp_path / "tiny")
    with (tmp_path / "tiny/game.yaml").open("a") as file:
        file.write("params: {size: {default: 1}, dark: {default: false}, keys: {default: [a]}}\n")
    params = {"size": [2, 3], "dark": [False, True], "keys": ["x", "y"]}
    found = cells(tmp_path, games=[{"game": "tiny", "params": params}])
    assert [cell.header.game.params for cell in found] == [
        {"size": size, "dark": dark, "keys": ["x", "y"]}
        for size in (2, 3)
        for dark in (False, True)
    ]


def test_step_limits_and_inline_tracks_have_a_files_fingerprint(tmp_path):
    def as_file(**changes):
        return fingerprint(load_manifest(write_manifest(tmp_path, "pure-vision", **changes)))

    games = ["text/wordle", {"game": TEXT_GAME, "max_steps": 3}]
    tracks = ["pure-vision", {"extends": "pure-vision", "name": "paced", "time": {"pace_ms": 5}}]
    found = cells(tmp_path, games=games, tracks=tracks, max_steps=7)
    assert [cell.header.fingerprint for cell in found] == [
        as_file(budgets={"steps": steps}, time={"pace_ms": pace})
        for steps in (7, 3)
        for pace in (0, 5)
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("seeds: [1, 1]\ntracks: [pure-vision]", "suite.yaml:3: seeds: a seed is listed twice"),
        ("seeds: [-1]\ntracks: [pure-vision]", "whole numbers from 0 up"),
        ("seeds: 0\ntracks: [pure-vision]", "a count from 1"),
        (
            "seeds: 1\ntracks:\n- extends: pure-vision\n  budgets: {steps: 0}",
            "suite.yaml:6: budgets",
        ),
    ],
)
def test_mistakes_name_their_line(tmp_path, line, cause):
    (tmp_path / "suite.yaml").write_text(f"games: [{TEXT_GAME}]\nagents: [noop]\n{line}\n")
    with pytest.raises(InputError, match=cause):
        load_suite(tmp_path / "suite.yaml", tmp_path / "out")


def test_a_dry_run_gives_the_most_that_it_can_cost(tmp_path):
    def dry(**settings):
        settings["base_url"] = "http://127.0.0.1:9/v1"
        agents = ["noop", {"agent": "model:openai-compatible/m", "model_settings": settings}]
        tracks = [{"extends": "pure-vision", "budgets": {"tokens": 100_000}}]
        suite = write_suite(tmp_path, agents=agents, tracks=tracks, repeats=3)
        return evaluate(suite, tmp_path / "out", dry_run=True)

    priced = dry(price={"input": 1, "output": 10})
    assert (priced.runs, priced.most_cost) == (12, pytest.approx(6 * (1 + 0.016384)))
    assert "at most $6.10" in fogbox("eval", "suite.yaml", "--dry-run", cwd=tmp_path).stdout
    assert dry().most_cost is None


def test_a_long_dry_run_lists_every_cell_as_text(tmp_path):
    agents = [{"agent": "noop", "name": f"\x1b[2J{number}"} for number in range(201)]
    done = fogbox("eval", write_suite(tmp_path, agents=agents), "--dry-run", cwd=tmp_path)
    header, *rows = done.stdout.splitlines()[:202]
    assert [row[header.index("agent") :].split()[0] for row in rows] == [
        f"\\u001b[2J{number}" for number in range(201)
    ]
