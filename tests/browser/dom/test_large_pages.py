"""A view that follows a large page lists what a new view, which reads all of it, would list."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from harness.browser.dom.view import DomView
from harness.core.actions import Hover, Scroll, Wait
from harness.core.ports import Setup
from tests.browser.dom.cases import HIDDEN, ILLEGIBLE, SHOWN, WORD
from tests.browser.dom.shown_pages import said, show, start
from tests.browser.dom.test_labels import UNSEEN
from tests.browser.dom.test_words import LASTING

# Beside the body, so that showing another page leaves it in place.
BALLAST = """<script>
  const ballast = document.head.appendChild(document.createElement("x-ballast"));
  ballast.innerHTML = "<i>x</i>".repeat(2100);
</script>"""
WHOLE = "DOMSnapshot.captureSnapshot"
FAR = "margin-top:3000px"


class Followed:
    def __init__(self, game):
        self.game, self._tab, self.sent = game, game.ports.control._tab, Counter()
        self._view = DomView(self._send, labelled=True)

    def _send(self, method, params):
        self.sent[method] += 1
        return self._tab.send(method, params)

    async def look(self):
        """What is said, once it has been checked against a new view."""
        self.sent.clear()
        screenshot = self.game.scene.screenshot
        followed = await self._view.take(screenshot)
        new = await DomView(self._tab.send, labelled=True).take(screenshot)
        assert [replace(node, ref="") for node in followed] == [replace(n, ref="") for n in new]
        return said(followed)

    async def show(self, body):
        await show(self.game, body)
        return await self.look()

    async def change(self, script):
        await self.game.js(f"void (0, eval)({json.dumps(script)}) ?? null")
        await self.game.do(Wait(ticks=1))
        return await self.look()


@pytest.fixture(scope="module")
async def large(chromium, tmp_path_factory):
    game = await start(chromium, tmp_path_factory.mktemp("large"), BALLAST, setup=Setup())
    yield Followed(game)
    await game.close()


@pytest.fixture
async def page(large):
    await large.show("")
    return large


async def test_a_long_list_is_scrolled_without_reading_all_of_it(page):
    rows = "".join(
        f"<li>\n  row{n}  <a href=#>of many\n words</a> <input size=2>" for n in range(90)
    )
    await page.show(
        f"<style>li:hover{{color:red}}a::after{{content:' next'}}</style><ol>{rows}</ol>"
    )
    await page.game.do(Hover(x=60, y=60), Scroll(x=60, y=60, dy=900))
    assert "44. row43 of many words next" in await page.look()
    assert not page.sent[WHOLE]


async def test_what_scrolling_alone_brings_near_is_listed(page):
    rows = "".join(f"<div style=height:30px><b>row{n}</b></div>" for n in range(200))
    box = "height:60px;width:90px;overflow:auto;scale:3;transform-origin:0 0"
    await page.show(f"<p style=height:2000px>top</p><div id=s style='{box}'>{rows}</div>")
    await page.look()
    assert "row" not in await page.change("s.scrollTop = 3000")
    assert "row100" in await page.change("scrollTo(0, 9999)")
    assert "row110" in await page.change("s.scrollTop = 3300")
    assert await page.change("scrollTo(0, 0)") == "top"
    assert not page.sent[WHOLE] + page.sent["DOM.performSearch"]


@pytest.mark.parametrize(
    ("body", "script"),
    [
        ("<p id=p>before", f"p.textContent = '{WORD}'"),
        (
            f"<div style={FAR}><div><button id=p style=top:9px>{WORD}</button>",
            "p.style.position = 'fixed'",
        ),
        (f"<p id=p style={FAR}>{WORD}", "p.style.translate = '0 -2950px'"),
        (f"<p>{WORD}<p id=p style=position:fixed;inset:0;background:red>", "p.style.zIndex = -1"),
        (
            f"<p id=p style=position:fixed;left:-900px;width:9px>{WORD}",
            "p.style.textIndent = '950px'",
        ),
    ],
    ids=["new text", "fixed in a far element", "moved from afar", "uncovered", "far indented"],
)
async def test_a_change_is_seen_without_reading_the_whole_page(page, body, script):
    assert WORD not in await page.show(body)
    assert WORD in await page.change(script)
    assert not page.sent[WHOLE]


@pytest.mark.parametrize(
    ("body", "script", "expected"),
    [
        (
            f"<div id=p style={FAR}></div>",
            "p.attachShadow({mode:'closed'}).innerHTML = '<b style=position:fixed;top:9px>inner'",
            "inner",
        ),
        ("<style>p::before{content:attr(x)}</style><p id=p x=25>", "p.setAttribute('x', 52)", "52"),
        ("<ol id=p><li>one</ol>", "p.start = 7", "7. one"),
        ("<ol><li id=p>one</ol>", "p.style.counterSet = 'list-item 4'", "4. one"),
        ("<form><input id=p type=hidden>one</form> two", "p.name = 'firstChild'", "one two"),
    ],
    ids=["closed root", "generated text", "list number", "counter", "form with a member hidden"],
)
async def test_what_a_script_cannot_measure_is_never_stale(page, body, script, expected):
    await page.show(body)
    await page.look()
    assert await page.change(script) == expected


async def test_what_the_browser_skips_is_left_unstyled(page):
    font = "<style>@font-face{font-family:Spare;src:url(spare.ttf)}</style>"
    text = f"<p style=font-family:Spare>{'many words ' * 9}</p>"
    await page.show("<p id=p>shown")
    skipped = f"{font}<div style=content-visibility:hidden>{text}</div><details>{text}</details>"
    await page.game.js(f"p.insertAdjacentHTML('afterend', {json.dumps(skipped)}) ?? null")
    await page.game.js("document.querySelector('details').style.marginTop = '999px'")
    await page.game.do(Wait(ticks=1))
    await page._view.take(page.game.scene.screenshot)
    assert await page.game.js("[...document.fonts][0].status") == "unloaded"


CASES = {name: body for name, body in (SHOWN | HIDDEN | ILLEGIBLE).items() if name not in LASTING}


@pytest.mark.sweep
@pytest.mark.parametrize("name", CASES | UNSEEN)
async def test_each_way_to_show_or_hide_is_read_alike(page, name):
    await page.show(
        (CASES | UNSEEN)[name].replace("@key", "\0").replace("@", WORD).replace("\0", "@key")
    )
