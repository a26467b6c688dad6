"""Dealing again on one page spares an audit plays, and never makes a hidden draw pass for shown."""

import pytest

from harness.audit.agent_scripts import AgentScript
from harness.audit.audit import audit_scenario
from harness.audit.redeals import flipped, shown_at_once
from harness.audit.trace import START, Script, Stage
from harness.runner.plan import prepare_scenario
from harness.runner.scripted import Step, call_line
from harness.seeds import Seeds
from tests.audit.test_draws import PICK, STATUS, TINY, audit, sweep
from tests.browser.support import write_game
from tests.manifest.edit import write_manifest

SEEDS, SOURCE = Seeds.from_root(1), "5" * 32
DEAL = "a = pick(); coin = pick(); b = pick(); out.textContent = [a, b];"


def scenario_of(folder, reset, script=""):
    page = f"<p id=out></p><script>{PICK} let a, b, coin, last, n = 0; {script}</script>"
    adapter = f"({{{STATUS}, reset() {{ {reset} }}, truth: () => [a, b, coin], revealed: () => 0}})"
    game = write_game(folder / "game", page, adapter=adapter, viewport=(160, 120))
    return prepare_scenario(game, write_manifest(folder, **TINY))


@pytest.mark.parametrize(
    ("reset", "script", "shown"),
    [
        (DEAL, "crypto.randomUUID(); pick();", {2, 4}),
        (f"Array.from({{length: 500}}, Math.random); {DEAL}", "", {500, 502}),
        (f"{DEAL} out.append((last ?? coin) === coin); last = coin;", "", set()),
        # The fifth deal is the one that redraws the coin.
        (f"{DEAL} if (++n === 5) out.append('bonus');", "", set()),
        (f"if (n++) throw Error('twice'); {DEAL}", "", set()),
        sweep(f"{DEAL} if (++n > 4) out.append('level 2');", "", set()),
        sweep(f"{DEAL} if (n++) location.reload();", "", {0, 2}),
        sweep("", DEAL, set()),
    ],
)
async def test_only_draws_that_show_on_a_new_page_count(host, tmp_path, reset, script, shown):
    stage = Stage(scenario_of(tmp_path, reset, script), host.chromium, tmp_path)
    found = await shown_at_once(stage, await stage.play(START, SEEDS), SOURCE, 200)
    assert (found.draws, stage.plays) == (shown, 2)


async def test_a_draw_gets_the_same_value_on_a_used_page_as_on_a_new_one(host, tmp_path):
    stage = Stage(scenario_of(tmp_path, DEAL, "pick();"), host.chromium, tmp_path)
    redraw = flipped([1, 3], SOURCE)
    twins = SEEDS, Seeds(SEEDS.seed, SEEDS.secret, redraw)
    plain, new = (trace.moments[0].hidden.truth for trace in await stage.play_all(START, twins))
    async with stage.dealing(SEEDS) as deal:
        assert (await deal(redraw)).hidden.truth == new
    assert [one == other for one, other in zip(plain, new, strict=True)] == [False, False, True]


async def test_a_hidden_draw_between_shown_ones_is_found_and_its_leak_caught(host, tmp_path):
    script = "let a, b, coin; onclick = () => out.append(coin);"
    adapter = f"reset() {{ {DEAL} }}, truth: () => [a, b, coin], revealed: () => 0"
    [leak] = (await audit(host, tmp_path, script, adapter)).leaks
    assert leak.redrawn.startswith("draw 2 ")


@pytest.mark.sweep
async def test_a_draw_that_only_a_real_run_brings_into_the_truth_is_found(host, tmp_path):
    script = """onkeydown = ({key}) => {
        if ((n += key === "q") > 2) coin = last;
        if (n > 3) out.append(coin);
    }"""
    scenario_of(tmp_path, DEAL.replace("coin", "last"), script)
    scenario = prepare_scenario(tmp_path / "game", "pure-vision")
    keys = [Step(call_line("press", key="q"))] * 4
    verdicts = []
    for runs in ([], [AgentScript(Script("a run", tuple(keys)), SEEDS)]):
        options = {"seed": 1, "quick": True, "agent_scripts": runs}
        verdicts += [(await audit_scenario(scenario, host.chromium, tmp_path, **options)).verdict]
    assert verdicts == ["nothing-hidden", "leak"]
