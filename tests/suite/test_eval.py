import json
import shutil
import signal
import subprocess
from collections import Counter
from functools import partial

import psutil
import pytest

from harness.base.errors import InfraError
from harness.board.build import build_report
from harness.board.confirm import confirm
from harness.board.results import read_results
from harness.runner.live import LiveRun
from harness.suite import schedule, work
from harness.suite.evaluate import evaluate
from tests.suite.fixtures import (
    finished,
    press,
    results_in,
    wait_until,
    write_agent,
    write_game,
    write_suite,
)  # fmt: skip
from tests.support import FOGBOX


def play(folder, **keys):
    return evaluate(write_suite(folder, **keys), folder / "out", audit=False, backend="bubblewrap")


def board(folder):
    (only,) = build_report(read_results(folder / "out")).boards
    return only


def command(folder, *more):
    options = "--out", folder / "out", "--no-audit", "--backend", "bubblewrap"
    return [FOGBOX, "eval", folder / "suite.yaml", *options, *more]


def test_a_suite_grows_and_never_plays_a_run_twice(tmp_path):
    assert play(tmp_path).played == 2
    assert play(tmp_path).played == 0
    (tmp_path / "crash.py").write_text("raise SystemExit(1)")
    grown = play(tmp_path, agents=["a.py", "crash.py"], seeds=3)
    assert (grown.runs, grown.completed, grown.played, grown.agent_errors) == (6, 6, 4, 3)
    attempts = read_results(tmp_path / "out").attempts
    assert list(Counter(each.seed for each in attempts).values()) == [2, 2, 2]
    assert min(int(each.seed) for each in attempts) > 2**96

    write_agent(tmp_path / "a.py", pause=0.001)
    assert play(tmp_path, seeds=3).played == 3
    rows = board(tmp_path).rows
    assert [(row.runs, row.rank) for row in rows] == [(3, (1, 3))] * 3
    assert len({row.agent for row in rows}) == 3


def test_a_damaged_run_is_named_and_played_again(tmp_path):
    play(tmp_path, seeds=1, games_per_run=2)
    (record,) = finished(tmp_path / "out")
    assert len(json.loads(record.read_text())["result"]["games"]) == 2
    record.write_text("{")
    again = play(tmp_path, seeds=1, games_per_run=2)
    assert (again.completed, again.played) == (1, 1)
    assert str(record) in again.damaged[0]


def test_faults_are_retried_boundedly_and_stay_on_record(tmp_path, monkeypatch):
    async def fail(*_):
        raise InfraError("The engine is down")

    with monkeypatch.context() as patch:
        patch.setattr(LiveRun, "_start", fail)
        patch.setattr(schedule, "PAUSE_SECONDS", 0)
        broken = evaluate(write_suite(tmp_path, seeds=50), tmp_path / "out", workers=1, audit=False)
    assert (broken.completed, list(broken.failures.values())) == (0, ["The engine is down"])
    (row,) = board(tmp_path).rows
    assert (row.missing, row.infra_errors, row.rank) == (50, 9, None)
    assert play(tmp_path).completed == 2
    (row,) = board(tmp_path).rows
    assert (row.runs, row.missing, row.infra_errors) == (2, 0, 9)


def test_a_game_is_audited_once_confirmed_and_set_apart_when_edited(tmp_path, monkeypatch):
    monkeypatch.setattr(work, "MOST_FULL_AUDITS", 0)
    write_game(tmp_path / "tiny")
    write_agent(tmp_path / "a.py", press("w"))
    suite, out = write_suite(tmp_path, games=["tiny"], seeds=1), tmp_path / "out"
    assert evaluate(suite, out).audited == 1
    (audit,) = out.glob("audits/*/audit.json")
    first = audit.read_text()
    evaluate(suite, out)
    assert audit.read_text() == first
    assert board(tmp_path).games[0].audit == "inconclusive"

    published = tmp_path / "board.json"
    published.write_text(json.dumps(build_report(read_results(out)).as_json()))
    moved = (shutil.copytree(tmp_path / "tiny", tmp_path / "moved"),)
    (tmp_path / "tiny" / "more.js").write_text("")
    assert confirm(read_results(out), published).unchecked
    found = confirm(read_results(out), published, game_folders=moved)
    assert (found.confirmed, found.replayed) == (True, 1)

    assert evaluate(suite, out, audit=False).played == 1
    games = [(game.audit, bool(game.left_out)) for game in board(tmp_path).games]
    assert games == [("not audited", False), ("inconclusive", True)]
    assert board(tmp_path).rows[0].runs == 1


def test_a_game_edited_in_mid_suite_gives_no_result(tmp_path):
    write_game(tmp_path / "tiny")
    suite = write_suite(tmp_path, games=["tiny"])

    def edit(_):
        (tmp_path / "tiny" / "index.html").write_text("<p>edited")

    summary = evaluate(suite, tmp_path / "out", audit=False, on_progress=edit)
    assert summary.completed == 0
    assert "edited" in str(summary.failures)


def test_a_page_hang_that_recurs_is_a_loss(tmp_path, monkeypatch):
    monkeypatch.setattr("harness.browser.game_page.SPIN_SECONDS", 0.5)
    write_game(tmp_path / "tiny")
    write_agent(tmp_path / "a.py", press("h"))
    assert play(tmp_path, games=["tiny"], seeds=1).agent_errors == 1
    # As if the command had been killed before it ruled.
    record = next((tmp_path / "out").glob("runs/*/*/run.json"))
    file = json.loads(record.read_text())
    file["result"] |= {"status": "infra_error", "ruling": None}
    record.write_text(json.dumps(file))
    assert play(tmp_path, games=["tiny"], seeds=1).agent_errors == 1
    assert [each.status for each in read_results(tmp_path / "out").attempts] == ["agent_error"]


@pytest.mark.parametrize(
    ("stop", "processes"), [(signal.SIGINT, "1"), (signal.SIGKILL, "2")], ids=["ctrl-c", "kill-9"]
)
def test_two_commands_go_on_after_a_kill(tmp_path, stop, processes):
    write_agent(tmp_path / "a.py", pause=0.4)
    write_suite(tmp_path, seeds=8)
    out = tmp_path / "out"
    # A shell's background job inherits an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    started = command(tmp_path, "--workers", "2", "--processes", processes)
    with subprocess.Popen(started, preexec_fn=heed) as first:
        before = {path: path.read_text() for path in wait_until(lambda: finished(out))}
        first.send_signal(stop)
    assert first.returncode != 0
    both = [subprocess.Popen(command(tmp_path, "--json"), stdout=subprocess.PIPE) for _ in "ab"]
    summaries = [json.loads(each.communicate(timeout=200)[0]) for each in both]
    assert [(each["runs"], each["completed"]) for each in summaries] == [(8, 8)] * 2
    assert sorted(Counter(each.seed for each in results_in(out)).values()) == [1] * 8
    assert {path: path.read_text() for path in before} == before


@pytest.mark.parametrize("seeds", [4, pytest.param(12, marks=pytest.mark.sweep)])
def test_a_worker_process_that_dies_is_replaced(tmp_path, seeds):
    write_agent(tmp_path / "a.py", pause=0.4)
    write_suite(tmp_path, seeds=seeds)
    with subprocess.Popen(command(tmp_path, "--workers", "2", "--processes", "2")) as driver:
        wait_until(lambda: finished(tmp_path / "out"))
        children = psutil.Process(driver.pid).children()
        next(each for each in children if "harness.suite.child" in each.cmdline()).kill()
    assert driver.returncode == 0
    assert len(results_in(tmp_path / "out")) == seeds


def test_a_full_disk_stops_the_suite_and_loses_nothing(tmp_path):
    write_suite(tmp_path, seeds=12)
    (out := tmp_path / "out").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", out]).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        full = subprocess.run(command(tmp_path), capture_output=True, text=True)
        assert (full.returncode, "is full" in full.stderr) == (3, True), full.stderr
        assert 0 < len(results_in(out)) < 12
        subprocess.run(["mount", "-o", "remount,size=20m", out], check=True)
        subprocess.run(command(tmp_path), check=True)
        assert [each.status for each in results_in(out)] == ["completed"] * 12
    finally:
        subprocess.run(["umount", out], check=True)


def test_the_audit_plays_the_calls_of_the_best_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "AUDITED_RUNS", 1)
    write_agent(tmp_path / "a.py")
    (tmp_path / "b.py").write_text(
        "from sandbox.sdk import games\n"
        "for game in games():\n"
        "    for guess in (1, 2, 3): game.call('play', move=f'[{guess}]')\n"
        "    game.call('stop')\n"
    )
    suite = write_suite(tmp_path, agents=["a.py", "b.py"], seeds=1)
    assert evaluate(suite, tmp_path / "out", backend="bubblewrap").audited == 1
    (audit,) = (tmp_path / "out").glob("audits/*/audit.json")
    scripts = {each["script"] for each in json.loads(audit.read_text())["coverage"]}
    assert {name for name in scripts if "'s calls" in name} == {"b's calls 1"}
