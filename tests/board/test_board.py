import csv
import io

import pytest

from harness.base.errors import InputError
from harness.board.build import build_report
from harness.board.compare import compare_agents
from harness.board.confirm import confirm
from harness.board.html import render_page
from harness.board.results import read_results
from harness.board.selection import Selection
from harness.board.text import render_csv, render_markdown, render_terminal
from tests.board.records import write_audit, write_run, write_runs
from tests.support import fogbox, fogbox_json


def report(folder, **options):
    return build_report(read_results(folder), **options)


def rows(folder, **options):
    (board,) = report(folder, **options).boards
    return {row.agent: row for row in board.rows}


def test_ranks_are_ranges(tmp_path):
    for agent, wins in {"good": 20, "fair": 19, "poor": 2}.items():
        write_runs(tmp_path, agent, wins)
    found = rows(tmp_path)
    assert {name: row.rank for name, row in found.items()} == {
        "good": (1, 2), "fair": (1, 2), "poor": (3, 3),
    }  # fmt: skip
    assert (found["poor"].success, found["poor"].score, found["poor"].runs) == (0.1, 0.1, 20)


def test_each_fingerprint_has_its_board_and_tracks_are_compared(tmp_path):
    write_runs(tmp_path, "a", 4)
    write_runs(tmp_path, "a", 14, range(25), track="dom-assisted")
    found = report(tmp_path)
    assert ["painted" in board.permissions["Sees"] for board in found.boards] == [False, True]
    (worth,) = found.tracks
    assert (worth.base_track, worth.track, worth.pairs) == ("pure-vision", "dom-assisted", 20)
    assert worth.success.difference == pytest.approx(0.5)
    assert worth.success.p_value == pytest.approx(2 / 2**10)
    with pytest.raises(InputError, match=r"fingerprints differ.*painted"):
        compare_agents(Selection(read_results(tmp_path)), "a@pure-vision", "a@dom-assisted")


@pytest.mark.parametrize(
    ("unlike", "cause"),
    [
        ({"seeds": range(1, 21)}, "unequal seed sets"),
        ({"seeds": range(19)}, "unequal seed sets"),
        ({"build": "b0"}, "build"),
        ({"opponent": dict.fromkeys(["name", "source", "hash", "scaffold"], "x")}, "settings"),
        ({"status": "infra_error"}, "missing"),
    ],
)
def test_unlike_runs_are_not_ranked(tmp_path, unlike, cause):
    write_runs(tmp_path, "odd", 20, **unlike)
    write_runs(tmp_path, "a", 15)
    write_runs(tmp_path, "b", 1)
    found = rows(tmp_path)
    assert [row.rank for row in found.values()] == [(1, 1), (2, 2), None]
    assert cause in found["odd"].unranked
    with pytest.raises(InputError, match=cause):
        compare_agents(Selection(read_results(tmp_path)), "a", "odd")


def test_errors_lose_faults_are_missing_and_the_first_result_stands(tmp_path):
    write_run(tmp_path, "a", 1, True, status="agent_error")
    write_run(tmp_path, "a", 1, True)
    write_run(tmp_path, "a", 2, True, status="infra_error")
    write_run(tmp_path, "a", 2, False, score=5)
    write_run(tmp_path, "a", 3, True, status="unfinished")
    row = rows(tmp_path)["a"]
    assert (row.success, row.score, row.runs, row.missing) == (0, 0.25, 2, 1)
    assert (row.agent_errors, row.infra_errors, row.rank) == (1, 2, None)


def test_scores_use_each_games_range_and_unplayed_games_are_lost(tmp_path):
    write_run(tmp_path, "a", 1, [False] * 4, game="x", score=0, score_range=(-1, 1))
    write_run(tmp_path, "a", 1, [True], game="y", games=4)
    write_run(tmp_path, "a", 1, [False] * 4, game="z", score=999, score_range=None)
    row = rows(tmp_path)["a"]
    assert (row.success, row.score) == pytest.approx((0.25 / 3, (0.5 + 0.25) / 2))


def test_leaks_and_unfair_runs_are_listed_apart(tmp_path):
    for game, verdict in {"vault": "inconclusive", "sieve": "leak"}.items():
        write_audit(tmp_path, game, verdict)
        write_runs(tmp_path, "a", 20 if verdict == "leak" else 5, game=game)
    write_runs(tmp_path, "me", 20, scaffold="person")
    write_runs(tmp_path, "gym", 20, isolated=False)
    write_runs(tmp_path, "peek", 20, unsafe_findings=["raw-dom"])
    (board,) = report(tmp_path).boards
    assert [(row.agent, row.success, row.rank) for row in board.rows] == [("a", 0.25, (1, 1))]
    assert {row.agent: row.rank for row in board.apart} == dict.fromkeys(["gym", "me", "peek"])
    games = [(game.audit, game.rows[0].rank) for game in board.games]
    assert games == [("inconclusive", (1, 1)), ("leak", None)]


def test_damaged_records_are_named_and_set_aside(tmp_path):
    cut, gone, *_ = write_runs(tmp_path, "a", 5)
    (cut / "run.json").write_text('{"format": 1, "hea')
    (gone / "run.json").rename(gone / "transcript.jsonl")
    found = fogbox_json("board", tmp_path)
    assert {each["path"] for each in found["damaged"]} == {cut.name, gone.name}
    assert found["boards"][0]["rows"][0]["runs"] == 18
    assert str(tmp_path) not in str(found)


def test_outputs_hold_no_secret_and_keep_text_inert(tmp_path):
    name, seed, key = "=1+1<img src=x></script>|\x1b[2J\n# [a](b)", 2**100 + 7, "sk-" + "k" * 30
    write_run(tmp_path, name, seed, True, game=name, settings={"token": key})
    results = read_results(tmp_path)
    found = build_report(results)
    page, markdown, table = render_page(found), render_markdown(found), render_csv(found)
    for text in (page, markdown, table, render_terminal(found)):
        for secret in (str(seed), key, results.attempts[0].run_id, "/private", "\x1b"):
            assert secret not in text
    assert "<img" not in page
    assert page.count("</script>") == 1
    assert r"\<img src=x\>\</script\>\|" in markdown
    assert [row["agent"][:2] for row in csv.DictReader(io.StringIO(table))] == ["'=", "'="]


def test_the_same_small_seeds_hash_differently_in_other_records(tmp_path):
    for name in "ab":
        write_runs(tmp_path / name, "a", 1, [1, 2])
    assert len({report(tmp_path / name).boards[0].seed_set_hash for name in "aab"}) == 2


def test_confirming_notices_an_edited_page_or_other_records(tmp_path):
    out, page = tmp_path / "runs", tmp_path / "board.html"
    write_runs(out, "a", 7)
    text = render_page(report(out))

    def confirmed(content):
        page.write_text(content)
        return confirm(read_results(out), page, with_replay=False).confirmed

    assert confirmed(text)
    assert not confirmed(text.replace("<strong>35.0", "<strong>95.0"))
    assert not confirmed(text.replace('"success":0.35', '"success":0.95'))
    write_run(out, "a", 99, False)
    assert not confirmed(text)


def test_an_output_never_replaces_another_kind_of_file(tmp_path):
    write_run(tmp_path / "runs", "a", 1, True)
    (kept := tmp_path / "suite.yaml").write_text("mine")
    assert fogbox("board", tmp_path / "runs", "--csv", kept).returncode == 2
    assert kept.read_text() == "mine"


def test_nothing_hidden_is_ranked_and_says_that_pixels_were_not_judged(tmp_path):
    write_audit(tmp_path, "plain", "nothing-hidden")
    write_runs(tmp_path, "a", 5, game="plain")
    built = report(tmp_path)
    assert [(game.audit, game.left_out) for game in built.boards[0].games] == [
        ("nothing-hidden", None)
    ]
    for text in (render_page(built), render_terminal(built), render_markdown(built)):
        assert "hidden, pixels not judged" in text
