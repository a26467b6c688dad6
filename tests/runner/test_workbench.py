from tests.runner.inline_agents import SDK, messages, play


def executing(*snippets):
    return f"{SDK}game = next(games())\nfor code in {snippets!r}:\n game.call('exec', code=code)\n"


async def test_code_keeps_state_sees_the_frame_and_plays(each_host, tmp_path):
    source = executing(
        "import numpy as np\nkept = np.asarray(screenshot)\nkept.shape[:2]",
        "press(key='a')\nprint((np.asarray(screenshot) != kept).any())",
        "1 / 0",
        "print([call(tool)['receipt']['accepted'] for tool in ('exec', 'model', 'evaluate')])",
        "print('x' * 1_000_000)",
        "while True: press(key='a')",
    )
    run = await play(each_host, tmp_path, source, "code-exec")
    _, shape, changed, divided, nested, long, last = messages(run)
    assert (shape["output"], changed["output"]) == ("(120, 160)\n", "True\n")
    assert changed["events"] == [{"kind": "score_changed", "score": 1}]
    assert "ZeroDivisionError" in divided["output"]
    assert nested["output"] == "[False, False, False]\n"
    assert len(long["output"]) == 65536
    assert (last["type"], last["receipt"]["actionId"], last["receipt"]["endTick"]) == (
        "end",
        "action-10",
        18,
    )
    assert (run.success, run.result.steps) == (True, 9)
    assert set(run.environment.sandboxes) == {"agent", "workbench"}
    assert sorted(int(e["actionId"][7:]) for e in run.log("truth") if e["actionId"]) == [
        *range(1, 13)
    ]


async def test_code_past_a_limit_gets_a_public_error_and_a_new_workbench(host, tmp_path):
    source = executing(
        "kept = 1\nwhile True: pass",
        "import os; os._exit(3)",
        "#" * 70_000,
        "'kept' in globals()",
        "while True: wait(ticks=1)",
    )
    budgets = {"exec_seconds": 3, "steps": 12}
    run = await play(host, tmp_path, source, "code-exec", budgets=budgets)
    _, endless, died, oversized, fresh, last = messages(run)
    for reply in (endless, died):
        assert (reply["error"], reply["recovery"]) == ({"code": "exec_failed"}, "revise_code")
    assert oversized["error"] == {"code": "unsupported_action"}
    assert (fresh["output"], last["type"]) == ("False\n", "end")
    assert (run.status, run.result.steps, run.result.games[0].ended_by) == (
        "completed",
        12,
        "steps",
    )
