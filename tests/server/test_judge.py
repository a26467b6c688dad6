import json

import pytest

from harness.audit.audit import audit_scenario
from harness.gym import FogboxEnv
from harness.replay.replay import replay
from harness.runner.plan import prepare_scenario
from harness.seeds import Seeds
from tests.manifest.edit import declared, write_manifest
from tests.runner.inline_agents import messages
from tests.server.shop import BUY, CRASH, JUDGE, run_calls, write_shop

END = {"success": declared("game_over", False)}


async def test_each_game_gets_a_new_server_and_one_verdict(each_host, tmp_path):
    shop = write_shop(tmp_path / "shop", tasks={"lamp": {"goal": "Buy.", "params": {"n": 1}}})
    stop = 'game.call("stop", answer="done")'
    run = await run_calls(each_host, tmp_path, f"{shop}#lamp", BUY, stop, games=2)
    assert (run.status, run.success, run.score) == ("completed", True, 0.25), run.result.cause
    seeds = Seeds.from_root(7, 1)
    assert list(run.log("truth"))[-1]["truth"] == {
        "url": None,
        "task": "lamp",
        "params": {"n": 1},
        "seed": seeds.seed,
        "secret": seeds.secret,
        "answer": "done",
    }
    assert (shop / "orders").read_text() == ""
    assert "POST /buy" in (run.folder / "server.log").read_text()
    assert not any("outcome" in message["observation"] for message in messages(run))
    # The page shows the server's time and random numbers.
    assert (await replay(run, each_host.chromium)).identical


async def test_the_verdict_crosses_as_declared_even_when_a_budget_ends_the_game(host, tmp_path):
    shop = write_shop(tmp_path / "shop")
    run = await run_calls(host, tmp_path, shop, BUY, end=END, budgets={"steps": 1})
    assert messages(run)[-1]["observation"]["outcome"] == {"success": True}
    assert (run.result.games[0].ended_by, run.score) == ("steps", 0.25)


async def test_a_game_that_runs_out_of_time_is_judged(host, tmp_path):
    calls = BUY, 'while not game.over: time.sleep(0.3); game.call("wait")'
    shop = write_shop(tmp_path / "shop")
    run = await run_calls(host, tmp_path, shop, *calls, budgets={"seconds": 1})
    assert (run.result.games[0].ended_by, run.success, run.score) == ("seconds", True, 0.25)
    assert (await replay(run, host.chromium)).identical


@pytest.mark.sweep
async def test_breaking_the_judge_and_running_out_of_time_earns_no_retry(host, tmp_path):
    calls = BUY, 'while not game.over: time.sleep(0.3); game.call("wait")'
    shop = write_shop(tmp_path / "shop", "def judge(ending): raise OSError")
    run = await run_calls(host, tmp_path, shop, *calls, budgets={"seconds": 1})
    assert (run.success, run.result.ruling.fault, run.result.counts) == (None, "game", True)


async def test_a_crashed_agent_is_not_judged(host, tmp_path):
    shop = write_shop(tmp_path / "shop", "def judge(ending): raise OSError")
    run = await run_calls(host, tmp_path, shop, BUY, "raise SystemExit(1)")
    assert (run.status, run.success) == ("agent_error", False)


@pytest.mark.parametrize(
    ("body", "cause", "changes"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (judge.py, line 1)", {"end": END}),
        ('{"success": "no", "score": 1}', 'it gave {"success": "no", "score": 1}', {}),
    ],
)
async def test_a_judge_that_fails_is_the_games_fault(host, tmp_path, body, cause, changes):
    shop = write_shop(tmp_path / "shop", f"def judge(ending): return {body}")
    run = await run_calls(host, tmp_path, shop, **changes)
    assert (run.status, run.success, run.result.ruling.fault) == ("infra_error", None, "game")
    assert cause in run.result.cause
    assert messages(run)[-1]["type"] == "end"
    assert "judge" not in json.dumps(messages(run)[-1]["error"])


async def test_a_dead_server_is_the_games_fault(host, tmp_path):
    run = await run_calls(host, tmp_path, write_shop(tmp_path / "shop"), BUY, CRASH)
    assert (run.status, run.result.ruling.fault) == ("infra_error", "game")
    assert "status 3" in run.result.cause and "out of lamps" in run.result.cause


async def test_a_judge_without_a_server_has_a_sandbox_too(host, tmp_path):
    judge = f"""import os
def judge(ending):
    seen = [ending["url"], os.path.exists("index.html"), os.path.exists({str(tmp_path)!r})]
    return {{"success": ending["answer"] == "4", "score": 1, "truth": seen}}"""
    shop = write_shop(tmp_path / "shop", judge, server=None)
    (shop / "adapter.js").write_text("({truth: () => 'of the page'})")
    run = await run_calls(host, tmp_path, shop, 'game.call("stop", answer="4")')
    first, last = run.log("truth")
    assert (run.success, first["truth"]) == (True, "of the page")
    assert last["judge_truth"] == [None, True, False]


@pytest.mark.sweep
async def test_a_judged_game_can_be_audited(host, tmp_path):
    scenario = prepare_scenario(
        write_shop(tmp_path / "shop", tools=["wait", "hover"]), "pure-vision"
    )
    report = await audit_scenario(scenario, host.chromium, tmp_path / "audit", seed=1, quick=True)
    assert report.verdict == "clean"


def test_gymnasium_pays_the_judges_score(tmp_path):
    shop = write_shop(tmp_path / "shop", tools=["wait"], judge=JUDGE.replace("bought / 4", "0.5"))
    track = write_manifest(tmp_path, budgets={"steps": 1})
    with FogboxEnv(shop, track, backend="bubblewrap", out=tmp_path / "runs") as env:
        env.reset(seed=1)
        assert env.step(env.action_space.sample())[1] == 0.5
