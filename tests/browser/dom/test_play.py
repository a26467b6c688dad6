"""The view in a game that is being played."""

import re

import pytest

from harness.core.actions import Click, Press, Scroll, Type, Wait
from harness.core.ports import Setup
from harness.games.miniwob import catalog
from harness.seeds import Seeds
from tests.browser.dom.shown_pages import said
from tests.browser.support import Played

WATCHED = """
<style>
  p { transition: all 1s; animation: drift 2s infinite }
  @keyframes drift { to { translate: 40px } }
  @font-face { font-family: Spare; src: url(spare.ttf) }
</style>
<p style="font-family:sans-serif,Spare">Moving words</p><input id=field value=typed>
<select><option>one</select><svg height=20><text y=15>drawn</text></svg>
<div style="height:30px;overflow:auto">a<br>b<br>c</div><iframe height=40 srcdoc=framed></iframe>
<script>
  field.focus();
  field.setSelectionRange(1, 3);
  new MutationObserver((records) => log.push(records.length)).observe(document,
    {subtree: true, childList: true, attributes: true, characterData: true});
  for (const name of ["transitionrun", "animationstart", "focusin", "focusout", "scroll",
      "selectionchange", "resize", "error"])
    addEventListener(name, () => log.push(name), true);
</script>"""
STATE = """[Object.keys(window).length, document.styleSheets.length, document.activeElement.id,
  field.selectionStart, Math.random(), performance.now(), [...document.fonts][0].status]"""


def find(game, role, text=None):
    return next(n for n in game.scene.dom if n.role == role and text in (None, n.text))


async def test_taking_the_view_changes_nothing(new_game):
    outcomes = []
    for setup in Setup(("screenshot", "dom")), Setup():
        game = await new_game(WATCHED, setup=setup)
        log = await game.do(Wait(), Type(text="x"), Wait(ticks=20))
        outcomes.append((log, game.frames, await game.js(STATE)))
        if "dom" in setup.sights:
            assert {"Moving", "txed", "one", "drawn", "framed"} <= set(said(game.scene.dom).split())
    assert outcomes[0] == outcomes[1]


async def test_a_ref_reaches_only_what_a_click_would(new_game):
    game = await new_game(
        "<button onclick=log.push('under')>Under</button><p><button onclick=log.push('free')>Free"
        "</button><div onclick=log.push('glass') style='position:fixed;inset:0;height:36px'></div>"
    )
    refs = [find(game, "button", text).ref for text in ("Under", "Free")]
    assert await game.do(*(Click(ref=ref) for ref in [*refs, "e99", "e0"])) == ["glass", "free"]


async def test_a_ref_stays_with_its_thing_and_is_not_given_to_another(new_game):
    game = await new_game(
        "<p style='height:30px'><button onclick='log.push(1);this.remove()'>One</button></p>"
        "<button onclick=log.push(2)>Two</button>"
    )
    one, two = (node.ref for node in game.scene.dom)
    assert await game.do(Click(ref=one), Click(ref=one), Click(ref=two)) == [1, 2]


async def test_the_view_follows_scrolling(new_game):
    game = await new_game("".join(f'<div style="height:40px">row{n}</div>' for n in range(40)))
    await game.do(Scroll(x=50, y=50, dy=400))
    assert said(game.scene.dom).split() == [f"row{n}" for n in range(10, 16)]


async def test_an_open_select_lists_its_options(new_game):
    game = await new_game("<select onchange=log.push(value)><option>Fig<option>Plum</select>")
    assert "Plum" not in said(game.scene.dom)
    await game.do(Click(ref=find(game, "combobox").ref))
    plum = next(node for node in game.scene.dom if node.text == "Plum")
    assert await game.do(Click(ref=plum.ref)) == ["Plum"]


async def test_real_time_with_frames_that_come_and_go(new_game):
    game = await new_game(
        "<p>steady</p><div id=d></div><script>let n = 0; setInterval(() => d.innerHTML ="
        " `<iframe srcdoc=${n++} height=50></iframe><input value=${n}>`, 7)</script>",
        setup=Setup(("screenshot", "dom"), time_mode="realtime"),
    )
    for _ in range(8):
        await game.do(Wait(ticks=1))
        assert "steady" in said(game.scene.dom)


async def click_button(game):
    await game.do(Click(ref=find(game, "button", re.findall('"(.*)"', game.goal)[0]).ref))


async def click_link(game):
    await game.do(Click(ref=find(game, "link", re.findall('"(.*)"', game.goal)[0]).ref))


async def tick_labels(game):
    for label in re.findall(r"Select (.*) and click", game.goal)[0].split(", "):
        if label != "nothing":
            before = game.scene.dom.index(find(game, "text", label)) - 1
            await game.do(Click(ref=game.scene.dom[before].ref))
            assert game.scene.dom[before].text == "✓"
    await game.do(Click(ref=find(game, "button", "Submit").ref))


async def log_in(game):
    fields = [node for node in game.scene.dom if node.role == "textbox"]
    for field, text in zip(fields, re.findall('"(.*?)"', game.goal), strict=True):
        await game.do(Click(ref=field.ref), Type(text=text))
        assert [n.ref for n in game.scene.dom if n.role == "textbox"] == [n.ref for n in fields]
    await game.do(Press(key=("Tab",)), Click(ref=find(game, "button", "Login").ref))


async def find_greatest(game):
    def numbers():
        return [int(node.text) for node in game.scene.dom if node.text.isdigit()]

    assert numbers() == []
    values = {}
    for card in [node for node in game.scene.dom if node.role == "image"]:
        place = card.box[0] + 9, card.box[1] + 9
        await game.do(Click(x=place[0], y=place[1]))
        [values[place]] = numbers()
    x, y = max(values, key=values.get)
    await game.do(Click(x=x, y=y), Click(ref=find(game, "button", "Submit").ref))


PLAYERS = {
    "click-button": click_button,
    "click-link": click_link,
    "click-checkboxes": tick_labels,
    "click-option": tick_labels,
    "login-user": log_in,
    "find-greatest": find_greatest,
}
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(2, 26))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", PLAYERS)
async def test_miniwob_is_won_from_the_view(chromium, task, seed):
    source = catalog.load(task)
    game = Played(await source.open(Setup(("screenshot", "dom")), chromium))
    try:
        await game.reset(Seeds.from_root(seed), source.check_params({}))
        await PLAYERS[task](game)
        assert (await game.status()).success
    finally:
        await game.ports.control.close()
