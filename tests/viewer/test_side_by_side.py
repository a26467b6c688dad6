from playwright.async_api import expect

from tests.viewer.viewed_runs import MARKUP, STOP, WIN, call, canvas, record, viewing

SHARED = [call("wait", ticks=1), call("press", key="a"), call("wait", ticks=2)]


async def test_two_runs_of_a_seed_are_shown_from_where_they_part(tmp_path, page):
    await record(tmp_path, canvas(), [*SHARED, WIN], name="a", agent="winner")
    longer = [*SHARED, call("press", key="x"), MARKUP, STOP]
    await record(tmp_path, canvas("dom-assisted"), longer, name="b", agent=MARKUP)
    await record(tmp_path, canvas(), [WIN], name="c", agent="elsewhere", seed=2)
    async with viewing(tmp_path) as url:
        await page.goto(f"{url}run?at=a")
        await page.get_by_text("Compare with another run").click()
        await expect(page.locator("#others tbody tr")).to_have_count(1)
        await page.locator("#others a").click()
        await expect(page.locator("#parting")).to_contain_text("part at move 4")
        await expect(page.locator("[data-move]").first).to_have_attribute("data-move", "3")
        await expect(page.locator(".finding b")).to_have_text(["press w", "press x"])
        await expect(page.locator("[data-move='6']")).to_contain_text(["had ended", "stop"])
        await expect(page.locator("#planted")).to_have_count(0)
        await page.get_by_text("Earlier").click()
        await expect(page.locator("[data-move]").first).to_contain_text("Start")


async def test_equal_runs_never_part_and_other_seeds_are_refused(tmp_path, http):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        await record(tmp_path, canvas(), [*SHARED, WIN], name=name, seed=seed)
    async with viewing(tmp_path) as url:
        assert "never part" in await (await http.get(f"{url}compare?at=a&other=b")).text()
        assert "on one seed can be" in await (await http.get(f"{url}compare?at=a&other=c")).text()
        assert (await http.get(f"{url}compare?at=a&other=../..")).status == 404
