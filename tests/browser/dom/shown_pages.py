"""Shows one page after another in a real game, which is far quicker than a game for each."""

import json

from harness.core.actions import Wait
from harness.core.ports import Setup
from tests.browser.support import Played, write_game

PAGE = '<body style="margin:8px;background:#fff;font:16px sans-serif">'
SWAP = """(async (html) => {
  getSelection().empty();
  document.body.setHTMLUnsafe(html);
  scrollTo(0, 0);
  for (const script of document.querySelectorAll("script")) (0, eval)(script.text);
  return null;
})"""


async def start(chromium, folder, body="", *, setup=None, viewport=(320, 240), **options):
    write_game(folder, PAGE + body, viewport=list(viewport), **options)
    game = await Played.open(chromium, folder, setup or Setup(("screenshot", "dom")))
    await game.reset()
    return game


async def show(game, body):
    # After a blank screen the page is read anew, and refs start again.
    for html in "", body:
        await game.js(f"{SWAP}({json.dumps(html)})")
        await game.do(Wait(ticks=1))
    return game.scene.dom


def said(dom):
    return " ".join(node.text for node in dom if node.text)


def listed(dom):
    return [(node.role, node.text) for node in dom]
