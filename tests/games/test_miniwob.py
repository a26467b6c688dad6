import importlib.util
import json
import re
from dataclasses import replace

import pytest

from harness.authoring.check import check_game, compare_repeat, compare_twins, random_script
from harness.base.errors import InputError
from harness.core.actions import Click, Press, Type, Wait
from harness.games.miniwob import catalog
from harness.runner.plan import prepare_scenario
from harness.seeds import Seeds
from tests.games.table import table_for
from tests.support import ROOT, fogbox_json

TWIN_TABLE = (catalog.HERE / "twins.js").read_text().partition("\n  return {\n")[2]
TWINS = re.findall(r'^    "?([a-z][a-z0-9-]+)"?[:(]', TWIN_TABLE, re.MULTILINE)


def test_all_tasks_are_found_and_twins_name_real_ones():
    assert len(catalog.names()) == 130
    assert len(TWINS) == 19
    assert set(TWINS) <= set(catalog.names())


def test_a_misspelt_task_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean click-button"):
        catalog.load("click-buton")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=re.escape("pip install 'fogbox[miniwob]'")):
        catalog.load("click-button")


async def assert_repeats(stage_for, task, root):
    stage = stage_for(f"miniwob/{task}")
    seeds = Seeds.from_root(root)
    first, again = await stage.play_all(await random_script(stage, seeds, 12), [seeds, seeds])
    assert len(json.loads(first.moments[0].data)["goal"]) > 8
    assert first.moments[0].scene.dom
    assert compare_repeat(first, again).result == "pass", (root, compare_repeat(first, again))


@pytest.mark.parametrize("task", ["choose-date", "click-pie", "drag-items", "enter-text"])
async def test_a_sample_of_tasks_repeats(stage_for, task):
    await assert_repeats(stage_for, task, 0)


@pytest.mark.sweep
@pytest.mark.parametrize("task", catalog.names())
async def test_every_task_repeats_on_several_seeds(stage_for, task):
    for root in (1, 2, 3):
        await assert_repeats(stage_for, task, root)


@pytest.mark.parametrize("task", ["find-greatest", "hot-cold", "phone-book"])
async def test_twins_start_alike_with_different_truths(stage_for, task):
    stage = stage_for(f"miniwob/{task}")
    seeds = Seeds.from_root(1)
    twins = [seeds, replace(seeds, secret="f" * 32)]
    first, twin = await stage.play_all(await random_script(stage, seeds, 5), twins)
    assert first.sent()[0] == twin.sent()[0]
    assert compare_twins(first, [twin]).result == "pass"


@pytest.mark.sweep
@pytest.mark.parametrize("task", TWINS)
async def test_every_task_with_twins_keeps_its_secret(chromium, task):
    scenario = prepare_scenario(f"miniwob/{task}", "dom-assisted")
    reports = [await check_game(scenario, chromium, root, steps=15) for root in range(3)]
    assert all(report.passed for report in reports), reports
    assert any(report.checks[2].result == "pass" for report in reports), reports


async def test_find_greatest_shows_no_face_down_card_and_partial_reward_is_no_success(chromium):
    async with table_for("miniwob/find-greatest", chromium, sights=["screenshot", "dom"]) as table:
        await table.deal(1)
        cards = (await table.truth())["hidden"]["cards"]
        assert not any(re.search(r"\d", word) for word in table.words())
        lowest = cards.index(min(cards))
        await table.play(Click(x=30 + 50 * lowest, y=90))
        assert [word for word in table.words() if re.search(r"\d", word)] == [str(min(cards))]
        [submit] = [node for node in table.scene.dom if node.text == "Submit"]
        await table.play(Click(ref=submit.ref))
        assert (table.status.done, table.status.success, table.status.score) == (True, False, 0.1)
        assert not {"START", "reward:", "Time"} & set(table.words())


@pytest.mark.parametrize("time_limit", [False, True])
async def test_a_task_times_out_only_when_asked_to(chromium, time_limit):
    async with table_for("miniwob/click-test", chromium, sights=[]) as table:
        await table.deal(1, time_limit=time_limit)
        await table.play(Wait(ticks=600), Wait(ticks=600))
        assert (table.status.done, table.status.score) == (time_limit, -1)


async def test_the_parsed_fields_of_an_instruction_stay_out_of_the_goal(chromium):
    async with table_for(
        "miniwob/email-inbox-nl-turk", chromium, sights=["screenshot", "dom"]
    ) as table:
        await table.deal(1)
        assert table.goal.split()[:3] == table.words()[:3]


async def test_solutions_win(chromium):
    async with table_for("miniwob/hot-cold", chromium, sights=[]) as table:
        await table.deal(1)
        x, y = map(int, re.findall(r"\d+", await table.ports.oracle.solution()))
        await table.play(Click(x=x, y=y))
        assert table.status.success
    async with table_for("miniwob/terminal", chromium, sights=[]) as table:
        await table.deal(1)
        command = (await table.ports.oracle.solution()).split('"')[1]
        await table.play(Wait(ticks=20), Type(text=command), Press(key=("Enter",)))
        assert table.status.success


async def click_word(table, word):
    """Clicks the last word or line that reads `word`, which is never the one in the instruction."""
    node = [node for node in table.scene.dom if node.text == word][-1]
    await table.play(Click(ref=node.ref), Wait(ticks=40))


@pytest.mark.sweep
@pytest.mark.parametrize("root", range(4))
async def test_solutions_that_name_things_on_the_page_win(chromium, root):
    async def begin(table):
        await table.deal(root)
        return await table.ports.oracle.solution()

    for task, heading in [("click-tab-2", "Tab"), ("click-collapsible-2", "Section")]:
        async with table_for(f"miniwob/{task}", chromium, sights=["screenshot", "dom"]) as table:
            number, word = re.match(r'Open \w+ (\d).*"(.*)"', await begin(table)).groups()
            await click_word(table, f"{heading} #{number}")
            await click_word(table, word)
            assert table.status.success, task
    for task in ("scroll-text", "guess-number"):
        async with table_for(f"miniwob/{task}", chromium, sights=["screenshot", "dom"]) as table:
            answer = (await begin(table)).split()[1]
            left, top, _, height = [n for n in table.scene.dom if n.role == "textbox"][-1].box
            await table.play(Click(x=left + 5, y=top + height // 2), Type(text=answer))
            await click_word(table, "Submit")
            assert table.status.success, task
    async with table_for("miniwob/phone-book", chromium, sights=["screenshot", "dom"]) as table:
        page, link = re.match(r"Go to page (\d) and click the (\w+)", await begin(table)).groups()
        for _ in range(int(page) - 1):
            await click_word(table, ">")
        texts = [node.text for node in table.scene.dom]
        await click_word(table, texts[texts.index(f"{link.title()}:") + 1])
        assert table.status.success


@pytest.mark.parametrize(
    ("task", "track"),
    [
        ("click-button", "dom-assisted"),
        ("guess-number", "dom-assisted"),
        ("simon-says", "pure-vision"),
        pytest.param("click-color", "pure-vision", marks=pytest.mark.sweep),
        pytest.param("click-link", "dom-assisted", marks=pytest.mark.sweep),
        pytest.param("enter-text", "dom-assisted", marks=pytest.mark.sweep),
        pytest.param("find-greatest", "dom-assisted", marks=pytest.mark.sweep),
    ],
)
def test_the_example_agent_wins(tmp_path, task, track):
    agent = ROOT / "examples" / "miniwob_agent.py"
    options = ["--track", track, "--agent", agent, "--seed", 1, "--games", 3, "--out", tmp_path]
    result = fogbox_json("run", f"miniwob/{task}", *options)
    assert (result["status"], result["success"], result["score"]) == ("completed", True, 1)
