import hashlib
import json
from contextlib import suppress

import psutil
import pytest

import harness
from harness.base.errors import InputError
from harness.records.transcript import Received, Sent
from harness.runner.host import Host
from harness.seeds import Seeds
from tests.runner.inline_agents import SDK, messages, play, write_agent, write_game
from tests.support import fogbox, fogbox_json

WINNER = f"""{SDK}
for game in games():
    print("thinking \\x1b[2J aloud")
    while not game.over:
        game.call("press", key="a")
"""
RAW = r"""
import hashlib, sys
seen = hashlib.sha256(sys.stdin.buffer.readline())
for line in [b"\xff\x1b[2J", b'{"tool":"press","args":{"key":"a"}}', b'{"tool":"stop"}']:
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.flush()
    seen.update(sys.stdin.buffer.readline())
print(seen.hexdigest(), repr(sys.stdin.read()), file=sys.stderr)
"""


async def test_the_transcript_is_exactly_what_crossed(each_host, tmp_path):
    run = await play(each_host, tmp_path, RAW)
    entries = list(run.transcript())
    sent = b"".join(e.wire_bytes(run.frames) for e in entries if isinstance(e, Sent))
    assert (run.folder / "agent.log").read_text() == f"{hashlib.sha256(sent).hexdigest()} ''\n"
    assert isinstance(entries[1], Received)
    assert entries[1].wire_bytes(run.frames) == b"\xff\x1b[2J"
    assert (run.status, run.success, run.score, run.result.steps) == ("completed", False, 1, 2)
    assert messages(run)[2]["events"] == [{"kind": "score_changed", "score": 1}]

    secret = Seeds.from_root(7).secret
    start, refused, pressed, _ = run.log("truth")
    assert secret.encode() not in sent
    assert start["truth"] == {"hidden": secret}
    assert "not strict JSON" in refused["refused"]
    assert (pressed["actionId"], pressed["withheld"]) == (
        "action-2",
        ["event 'hint': not declared"],
    )

    assert fogbox("transcript", run.folder, "--raw").stdout == sent.decode()
    assert "\x1b" not in fogbox("transcript", run.folder).stdout
    assert len(fogbox_json("transcript", run.folder)["entries"]) == 7


async def test_one_agent_plays_several_games_with_new_secrets(host, tmp_path):
    run = await play(host, tmp_path, WINNER, games=2)
    assert [m["type"] for m in messages(run)] == ["start", "result", "result", "end"] * 2
    assert (run.success, run.score, run.result.steps) == (True, 3, 6)
    assert len({entry["truth"]["hidden"] for entry in run.log("truth")}) == 2
    assert (run.folder / "agent.log").read_text().count("thinking") == 2


CALL = """'{"tool":"wait","args":{"ticks":1}}'"""
FAULTS = {
    "crash": ("input(); raise ValueError('my bug')", "status 1"),
    "quit": ("input()", "left before the game ended"),
    "hang": ("import time; time.sleep(600)", "sent no line for 4 s"),
    "deaf": (f"while True: print({CALL})", "did not read|flooded"),
    "stdout": ("while True: print('x')", "did not read|flooded"),
    "stderr": ("import os\nwhile True: os.write(2, b'x' * 65536)", "stderr"),
    "line": ("import os\nwhile True: os.write(1, b'x' * 65536)", "line"),
    "fork": ("import os, time\nwhile os.fork(): pass\ntime.sleep(600)", "left|no line"),
    "memory": ("hoard = []\nwhile True: hoard.append(b'x' * 10_000_000)", "memory|status 1"),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_faulty_agent_loses_and_only_the_user_hears_why(each_host, tmp_path, fault):
    source, cause = FAULTS[fault]
    # Where a silence is not the fault, a slow machine must not make one.
    patience = 60 if fault in ("crash", "quit", "stderr", "line", "memory") else 4
    budgets = {"call_seconds": patience, "steps": 20, "refused_calls": 20}
    sandbox = {"memory_mb": 128, "log_bytes": 1000, "stderr_bytes": 1_000_000}
    run = await play(each_host, tmp_path, source, budgets=budgets, sandbox=sandbox)
    assert (run.status, run.success) == ("agent_error", False)
    assert any(part in run.result.cause for part in cause.split("|")), run.result.cause
    assert harness.open_run(run.folder).file == run.file
    assert messages(run)[-1]["type"] == "end"
    assert run.result.cause not in json.dumps(messages(run))
    assert (run.folder / "agent.log").stat().st_size < 1200


STUCK = {
    "did not read": f"from fcntl import *\nfcntl(0, F_SETPIPE_SZ, 16384)\nwhile 1: print({CALL})",
    "limit of 64 processes": "import os, time\nwhile True:\n try: os.fork()\n except OSError: time.sleep(1)",  # noqa: E501
}


@pytest.mark.parametrize("cause", STUCK)
async def test_a_stuck_agent_is_not_given_its_whole_budget(each_host, tmp_path, monkeypatch, cause):
    for module in ("streams", "lifecycle"):
        monkeypatch.setattr(f"harness.isolation.{module}.STUCK_SECONDS", 0.5)
    run = await play(each_host, tmp_path, STUCK[cause], budgets={"steps": 100_000})
    assert run.status == "agent_error"
    assert cause in run.result.cause and "The program" in run.result.cause


async def test_a_slow_agent_runs_out_of_seconds(host, tmp_path):
    source = f"{SDK}import time\ng = next(games())\nwhile not g.over:\n time.sleep(0.5); g.call('wait', ticks=1)"  # noqa: E501
    run = await play(host, tmp_path, source, games=2, budgets={"seconds": 3})
    assert (run.status, [g.ended_by for g in run.result.games]) == ("completed", ["seconds"])
    assert messages(run)[-1]["recovery"] == "restart_run"


async def test_a_page_that_the_calls_hang_is_a_loss(host, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.browser.game_page.SPIN_SECONDS", 0.5)
    run = await play(host, tmp_path, f"{SDK}next(games()).call('press', key='h')")
    assert (run.status, run.success, run.score) == ("agent_error", False, 0)
    assert run.result.page_fault
    assert messages(run)[-1]["error"] == {"code": "timeout"}


async def test_a_dead_browser_is_no_result_and_a_run_begins_unfinished(tmp_path):
    others = set(psutil.Process().children(recursive=True))
    statuses = []

    def kill_our_browser(progress):
        [folder] = (tmp_path / "runs").iterdir()
        statuses.append(harness.open_run(folder).status)
        for process in set(psutil.Process().children(recursive=True)) - others:
            with suppress(psutil.NoSuchProcess):
                if progress.steps == 1 and "chrom" in process.name():
                    process.kill()

    async with Host() as own_host:
        run = await play(own_host, tmp_path, WINNER, on_progress=kill_our_browser)
    assert (run.status, run.success, set(statuses)) == ("infra_error", None, {"unfinished"})


async def test_replies_can_be_paced(host, tmp_path):
    run = await play(host, tmp_path, WINNER, time={"pace_ms": 300})
    assert all(entry["reply_ms"] >= 299 for entry in run.log("truth") if entry["actionId"])


def test_the_command_line_reports_a_run(tmp_path):
    game, agent = write_game(tmp_path / "jeu é"), write_agent(tmp_path, WINNER)
    report = fogbox_json("run", game, "--track", "Pure-Vision", "--agent", agent, cwd=tmp_path)
    expected = {"status": "completed", "success": True, "score": 3, "steps": 3, "hacked": False}
    assert expected.items() <= report.items()
    run = harness.open_run(report["run"])
    assert run.folder.parent == tmp_path / "runs"
    assert run.header.fingerprint == report["fingerprint"]
    assert int(run.header.seed).bit_length() > 64
    assert run.environment.sandboxes["agent"].enforced["memory_mb"] == 512


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game": "maez"}, "did you mean maze"),
        ({"track": "vision"}, "The stock tracks are"),
        ({"agent": "absent.py"}, "absent.py"),
        ({"params": {"sise": 3}}, "sise"),
        ({"seed": -1}, "seed"),
        ({"backend": "none"}, "bubblewrap"),
        ({"games": 0}, "number of games"),
    ],
)
def test_bad_input_is_named_and_leaves_no_record(tmp_path, change, cause):
    request = {"game": "maze", "track": "pure-vision", "agent": "noop"} | change
    with pytest.raises(InputError, match=cause):
        harness.run(**request, out=tmp_path / "runs")
    assert not list(tmp_path.glob("runs/*"))


def test_bad_input_exits_with_2(tmp_path):
    done = fogbox("run", "maze", "--track", "pure-vision", "--agent", "noop", "--param", "size")
    assert (done.returncode, done.stdout) == (2, "")
    assert "NAME=VALUE" in done.stderr
    assert "no run.json" in fogbox_json("transcript", tmp_path, status=2)["error"]


async def test_a_damaged_record_is_named(host, tmp_path):
    run = await play(host, tmp_path, WINNER)
    with (run.folder / "transcript.jsonl").open("a") as file:
        file.write('{"to":')
    with pytest.raises(InputError, match=r"transcript\.jsonl:8: damaged"):
        list(run.transcript())
    name = next(run.transcript()).frame
    run.frames.path(name).write_bytes(b"other")
    with pytest.raises(InputError, match="does not match its digest"):
        run.frames.get(name)
    (run.folder / "run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade Fogbox"):
        harness.open_run(run.folder)


@pytest.mark.parametrize("agent", ["noop", "random"])
async def test_the_baselines_make_only_valid_calls_and_repeat_by_seed(host, tmp_path, agent):
    request = harness.Request(game="miniwob/click-button", track="dom-assisted", agent=agent)
    runs = [await host.run(harness.prepare(request), tmp_path, 3) for _ in range(2)]
    assert [(r.status, r.result.games[0].refused_calls) for r in runs] == [("completed", 0)] * 2
    assert messages(runs[0])[1:] == messages(runs[1])[1:]


def test_a_usage_error_is_json_too():
    assert "--track" in fogbox_json("run", "maze", status=2)["error"]
