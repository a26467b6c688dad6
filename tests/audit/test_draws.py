"""Twins that differ in single draws: past a reveal, and in games that know nothing of Fogbox."""

import pytest

from harness.audit.audit import audit_scenario
from harness.runner.plan import prepare_scenario
from tests.browser.support import write_game
from tests.manifest.edit import declared, write_manifest
from tests.support import fogbox

TINY = {
    "tools": dict.fromkeys(["drag", "scroll", "type", "model", "hover", "press", "back"]),
    "budgets": {"refused_calls": 2},
}
STATUS = "status: () => ({done: false})"
PICK = "const pick = (random = Math.random) => Math.floor(random() * 1000);"


async def audit(host, folder, script, adapter, body="", viewport=(160, 120), **changes):
    page = f"<p id=out></p>{body}<script>{PICK}{script}</script>"
    game = write_game(
        folder / "game", page, adapter=f"({{{STATUS}, {adapter}}})", viewport=viewport
    )
    scenario = prepare_scenario(game, write_manifest(folder, **TINY, **changes))
    return await audit_scenario(scenario, host.chromium, folder / "audit", seed=1, quick=True)


CARDS = """reset({secretRandom}) { deck = Array.from({length: 8}, () => pick(secretRandom)); },
    truth: () => deck, revealed: () => deck.slice(0, seen)"""


@pytest.mark.parametrize(
    ("shows", "verdict"),
    [
        ("deck.slice(0, seen + 1).reverse()", "leak"),
        pytest.param("deck.at(-1)", "leak", marks=pytest.mark.sweep),
        pytest.param("deck[seen - 1]", "clean", marks=pytest.mark.sweep),
    ],
)
async def test_the_step_that_reveals_is_compared(host, tmp_path, shows, verdict):
    script = f"let deck, seen = 0; onclick = () => {{ seen++; out.textContent = {shows}; }}"
    report = await audit(host, tmp_path, script, CARDS)
    assert (report.verdict, report.passed_a_reveal) == (verdict, True)
    assert all("follow the secret" in leak.redrawn for leak in report.leaks)


async def test_a_deal_at_the_first_click_on_a_small_board_is_reached(host, tmp_path):
    body = "<div id=board style='margin:200px;width:40px;height:40px;background:gray'></div>"
    script = "let coin, deal; board.onclick = () => (out.textContent = coin ??= pick(deal));"
    adapter = "reset(given) { deal = given.secretRandom; }, truth: () => coin, revealed: () => 0"
    assert (await audit(host, tmp_path, script, adapter, body, (640, 480))).verdict == "leak"


SHOWN = "const shown = [pick(), pick()]; out.textContent = shown;"
AMONG_OTHERS = f"{SHOWN} Array.from({{length: 30}}, Math.random); const coin = pick();"


async def test_one_hidden_draw_among_others_is_found_and_its_leak_caught(host, tmp_path):
    coin = declared(value={"type": "integer", "min": 0, "max": 999})
    adapter = "truth: () => ({shown, coin}), shown: () => ({coin})"
    report = await audit(
        host, tmp_path, AMONG_OTHERS, adapter, observation={"state": {"coin": coin}}
    )
    [leak] = report.leaks
    assert (leak.path, leak.redrawn[:8]) == ("$.observation.state.coin", "draw 33 ")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("script", "revealed", "verdict", "pixels_judged"),
    [
        (AMONG_OTHERS, "", "clean", False),
        (f"{SHOWN} const [coin] = crypto.getRandomValues(new Uint32Array(1));", "", "clean", False),
        (f"{SHOWN} let coin; onclick = () => (coin ??= pick());", "", "clean", False),
        (f"{AMONG_OTHERS} onclick = () => out.append(coin)", "revealed: () => 0", "leak", True),
    ],
)
async def test_hidden_open_chance_is_audited(
    host, tmp_path, script, revealed, verdict, pixels_judged
):
    report = await audit(host, tmp_path, script, f"truth: () => ({{shown, coin}}), {revealed}")
    assert (report.verdict, report.pixels_judged) == (verdict, pixels_judged)


async def test_a_game_that_shows_every_draw_hides_nothing(host, tmp_path):
    adapter = "truth: () => ({shown, asked}), goal: () => `Find ${asked}.`"
    report = await audit(host, tmp_path, f"{SHOWN} const asked = pick();", adapter)
    assert (report.verdict, report.open_draws, report.pixels_judged) == ("nothing-hidden", 3, False)


def sweep(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    ("script", "adapter", "reason"),
    [
        (f"{SHOWN} const coin = Date.now() % 997;", "truth: () => [shown, coin]", "start time"),
        sweep(SHOWN, "reset({seed}) { this.coin = seed; }, truth() { return this.coin; }", "seed"),
        sweep("let n = 0; onclick = () => n++", "truth: () => n", "no random draw"),
        sweep(SHOWN, "truth: () => null", "may leave the state out"),
        sweep(SHOWN, "reset({secretRandom}) {}, truth: () => shown", "No secret changed"),
    ],
)
async def test_nothing_hidden_does_not_hold_for_want_of_looking(
    host, tmp_path, script, adapter, reason
):
    report = await audit(host, tmp_path, script, adapter)
    assert report.verdict == "inconclusive"
    assert reason in report.reason


@pytest.mark.parametrize(
    ("game", "verdict"),
    [
        ("tower-of-hanoi", "nothing-hidden"),
        ("LightsOut-v0", "nothing-hidden"),
        ("Minesweeper-v0", "clean"),
    ],
)
async def test_text_games_are_told_apart(tmp_path, game, verdict):
    scenario = prepare_scenario(f"text/{game}", "pure-vision")
    assert (await audit_scenario(scenario, None, tmp_path, seed=1, quick=True)).verdict == verdict


def test_a_text_game_that_shows_its_whole_state_hides_nothing(tmp_path):
    done = fogbox("audit", "text/fifteen-puzzle", "--track", "pure-vision", "--out", tmp_path)
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "nothing-hidden")
    assert "Pixels were not judged" in done.stdout
