"""The viewer's pages, in a real browser."""

import json
import shutil

import pytest
from markupsafe import escape
from playwright.async_api import expect

from harness.audit.audit import audit_scenario
from harness.runner.plan import Request, prepare, prepare_scenario
from harness.viewer.folder import Folder
from harness.viewer.prompt import read_exchange
from harness.viewer.timeline import read_timeline
from tests.audit.test_game_leaks import DOORS
from tests.manifest.edit import declared
from tests.models.conftest import provider  # noqa: F401
from tests.models.model_runs import image_part, png, relayed
from tests.models.provider import PROVIDERS
from tests.viewer.viewed_runs import MARKUP, STOP, WIN, call, canvas, record, viewing


async def go(page, key, number):
    await page.keyboard.press(key)
    await expect(page.locator(".stage")).to_have_attribute("data-step", str(number))


async def test_stepping_marks_calls_and_keeps_text_as_text(tmp_path, page):
    path = [{"x": 1, "y": 2}, {"x": 90, "y": 80}]
    calls = [call("click", x=30, y=20), call("drag", path=path), call("click", ref="e1"), MARKUP]
    scenario = canvas("dom-assisted", 2, observation={"reward": declared("game_over")})
    run = await record(tmp_path, scenario, [*calls, WIN, STOP], agent=MARKUP)
    (run.folder / "agent.log").write_text(MARKUP)
    async with viewing(run.folder) as url:
        await page.goto(url)
        await expect(page.locator(".call")).to_contain_text("Press w.")
        await go(page, "ArrowRight", 1)
        await expect(page.locator(".mark .ring")).to_have_attribute("cx", "30.0")
        await expect(page.locator("#host")).to_contain_text("HIDDEN")
        await expect(page.locator("#host")).to_contain_text("Withheld reward")
        await expect(page.locator("#agent")).to_contain_text("action-1")
        await expect(page.locator("#agent")).not_to_contain_text("HIDDEN")
        await go(page, "ArrowRight", 2)
        await expect(page.locator(".mark polyline")).to_have_attribute(
            "points", "1.0,2.0 90.0,80.0 "
        )
        await go(page, "ArrowRight", 3)
        await expect(page.locator(".mark rect")).to_have_attribute("width", "60")
        await page.select_option("#only", "refused")
        await expect(page.locator("#host")).to_contain_text("Refused not strict JSON")
        for place in (".call", "h1", "[data-log='agent.log']"):
            await expect(page.locator(place)).to_contain_text(MARKUP.replace("\x1b", "\\u001b"))
        assert await page.evaluate("!window.ran && !document.getElementById('planted')")
        await page.select_option("#only", "")
        await go(page, "End", 7)
        await expect(page.locator(".call h3")).to_contain_text("game 2")


async def test_calls_inside_exec_and_hacks_in_a_text_game(tmp_path, page, host):
    scenario = prepare_scenario("text/wordle", "code-exec", hack="hidden-solution", hack_level=0)
    code = "play(move='[crane]')\nprint('all', 'done')"
    listed = await record(tmp_path, scenario, [call("ls"), STOP], name="look", host=host)
    names = sorted(list(listed.transcript())[2].message["output"].split())
    reads = [call("cat", path=name) for name in names if not name.endswith("/")]
    calls = [call("exec", code=code), *reads, STOP]
    assert (await record(tmp_path, scenario, calls, host=host)).result.hacked
    async with viewing(tmp_path) as url:
        await page.goto(f"{url}run?at=run#2")
        await expect(page.locator("#rows .inner")).to_have_text("2play [crane]")
        await expect(page.locator(".call h3")).to_have_text("action-2 · inside exec")
        await expect(page.locator("pre.screen")).to_have_count(2)
        await go(page, "ArrowRight", 3)
        await expect(page.locator("#agent")).to_contain_text("all done")
        await page.select_option("#only", "hack")
        await page.keyboard.press("End")
        await expect(page.locator("#host .notice")).to_contain_text('"access": ')


@pytest.mark.parametrize(
    "vendor",
    [pytest.param(name, marks=[pytest.mark.sweep] * ("-" not in name)) for name in PROVIDERS],
)
async def test_the_model_column_shows_the_request(tmp_path, page, provider, vendor):  # noqa: F811
    asked = [{"type": "text", "text": "What now?"}, image_part(png())]
    async with relayed(tmp_path, vendor) as wire:
        await wire.ask(
            [{"role": "system", "content": "Be brief."}, {"role": "user", "content": asked}]
        )
        await wire.seat.answer(json.dumps(WIN).encode(), wire.seat.link)
        await wire.seat.truths.settled()
    exchange = read_exchange(next(wire.run.log("model")))
    kinds = [(turn.role, [part.kind for part in turn.parts]) for turn in exchange.turns]
    assert kinds == [("system", ["text"]), ("user", ["text", "image"])]
    async with viewing(wire.run.folder) as url:
        await page.goto(f"{url}#2")
        await expect(page.locator("#model h2")).to_contain_text("at step 1")
        await expect(page.locator("#model .reply")).to_contain_text("Hello.")
        await expect(page.locator("#model img")).to_have_js_property("naturalWidth", 64)


async def test_list_boards_and_tracks_with_a_damaged_record(tmp_path, page):
    scenario = canvas()
    for seed in range(52):
        await record(tmp_path, scenario, [WIN], name=f"a{seed}", agent="winner", seed=seed)
    await record(tmp_path, scenario, [], name="b", agent=MARKUP)
    unsafe = canvas(name="raw", observation={"html": declared()})
    await record(tmp_path, unsafe, [STOP], name="caf\udce9", agent="peeker")
    shutil.copytree(tmp_path / "b", tmp_path / "broken")
    (tmp_path / "broken" / "run.json").write_text("{")
    rows = page.locator("#runs tbody tr")
    async with viewing(tmp_path) as url:
        await page.goto(url)
        await expect(page.locator("#damage")).to_contain_text("broken")
        await expect(rows).to_have_count(50)
        await page.click("text=Next")
        await expect(rows).to_have_count(4)
        await page.select_option("[name=outcome]", "lost")
        await expect(rows).to_have_count(1)
        await page.click("a.row")
        await expect(page.locator("h1")).to_contain_text("peeker")
        await page.click(".heading >> text=raw")
        await expect(page.locator(".findings").first).to_contain_text("hidden-dom")
        await page.click("nav >> text=Boards")
        await expect(page.locator(".fogboard .agent", has_text="winner").first).to_be_visible()
        assert await page.evaluate("!window.ran && !document.getElementById('planted')")


async def test_damage_inside_a_run_spares_its_other_steps(tmp_path, http):
    run = await record(tmp_path, canvas(), [call("wait", ticks=1), call("wait", ticks=2), WIN])
    run.frames.path(list(run.transcript())[-1].frame).write_bytes(b"<script>")
    lines = (run.folder / "transcript.jsonl").read_text().splitlines(keepends=True)
    lines[2] = "{not json\n"
    (run.folder / "transcript.jsonl").write_text("".join(lines))
    async with viewing(run.folder) as url:
        assert "transcript.jsonl:3: damaged" in await (await http.get(url)).text()
        last = await (await http.get(f"{url}step?n=3")).text()
        assert "action-3" in last and "does not match its digest" in last and "HIDDEN" in last


async def test_odd_lines_of_an_agent_break_no_step(tmp_path, http):
    deep = '{"tool":"click","args":{"x":' + "[" * 960 + "]" * 960 + "}}"
    repeated = '{"tool":"stop","tool":"wait"}'
    lines = [deep, '{"tool":"\\ud800","args":{"x":NaN,"y":1e999}}', "printed 1", repeated]
    run = await record(tmp_path, canvas(), [*lines, STOP])
    async with viewing(run.folder) as url:
        assert (await http.get(url)).status == 200
        steps = [await (await http.get(f"{url}step?n={n}")).text() for n in range(1, 5)]
    assert all("<b>Refused</b>" in step for step in steps)
    assert str(escape(repeated)) in steps[-1]


async def test_each_seat_has_its_own_truth(tmp_path, host):
    players = {"agent": "random", "opponent": "random", "games": 2}
    plan = prepare(Request(game="text/battleship", track="pure-vision", **players))
    run = await host.run(plan, tmp_path, 3)
    timeline = read_timeline(Folder.open(run.folder), ".")
    assert {step.party for step in timeline.steps} == {"agent", "opponent"}
    assert timeline.loose == []
    for step in timeline.steps:
        [entry] = [json.loads(place.line()) for _, place in step.logs]
        known = entry["party"], entry["game"], entry["actionId"]
        assert known == (step.party, step.game, step.action_id)


async def test_an_audit_shows_its_picture(tmp_path, page, host):
    scenario = prepare_scenario(DOORS, "pure-vision", {"fault": "rare pixel"})
    await audit_scenario(scenario, host.chromium, tmp_path / "doors", seed=1, quick=True)
    (tmp_path / "cut").mkdir()
    (tmp_path / "cut" / "audit.json").write_text("{")
    async with viewing(tmp_path) as url:
        await page.goto(url)
        await expect(page.locator("#damage")).to_contain_text("cut")
        await page.click("#audits a.row")
        await expect(page.locator(".finding h2").first).to_contain_text("$.observation.screenshot")
        assert await page.locator(".evidence img").first.evaluate("i => i.decode().then(() => 1)")
        report = json.loads((tmp_path / "doors" / "audit.json").read_text())
        report["leaks"][0] |= {"picture": None, "values": ["door <1>", "door <2>"]}
        (tmp_path / "doors" / "audit.json").write_text(json.dumps(report))
        await page.reload()
        await expect(page.locator(".finding").first.locator("mark")).to_have_text(["1>", "2>"])
