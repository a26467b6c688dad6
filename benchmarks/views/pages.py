"""Walks through an application by clicking, and stops at each page that is new."""

import random
import shutil

from harness.browser.folder import load_folder
from harness.core.actions import Click, Scroll, Wait
from harness.core.ports import GameTask, Setup
from harness.seeds import Seeds

SPEC = "name: app\nviewport: [1280, 720]\ngoal: Look.\n"
ADAPTER = "({truth: () => null, status: () => ({done: false})})"
MOST_CLICKS = 60
SETTLING_TICKS = 40
# Where a click seems to lead somewhere, each with a name by which it is tried only once.
TARGETS = """[...document.body.querySelectorAll("*")].flatMap((element) => {
  const points = (each) => getComputedStyle(each).cursor === "pointer";
  const {x, y, width, height} = element.getBoundingClientRect();
  const middle = [Math.round(x + width / 2), Math.round(y + height / 2)];
  const isHit = width && element.contains(document.elementFromPoint(...middle));
  const leaves = element.href && element.origin !== location.origin;
  if (!isHit || leaves || !points(element) || points(element.parentElement)) return [];
  return [[element.textContent.trim().slice(0, 30) || element.title, ...middle]];
})"""
# Forms are where checkboxes and switches are, and few clicks lead to one by chance.
FORMS = ("setting", "preference", "notif", "new", "create", "edit", "filter", "query", "compose")


def static_game(app, scratch):
    """A WebArena-Infinity app keeps its state in the page, so its pages need no server."""
    folder = shutil.copytree(app, scratch / app.name, ignore=shutil.ignore_patterns("*-tasks*"))
    (folder / "server.py").unlink()
    (folder / "game.yaml").write_text(SPEC)
    (folder / "adapter.js").write_text(ADAPTER)
    return folder


async def walk(chromium, folder, pages):
    """Yields the tab and its screenshot at each page. Nothing here depends on the view."""
    ports = await load_folder(folder).open(Setup(task=GameTask("look", "Look around.")), chromium)
    chance, tried, seen = random.Random(0), set(), set()
    try:
        await ports.control.reset(Seeds.from_root(1), {})
        tab = ports.control._tab
        for _ in range(MOST_CLICKS):
            await ports.player.act(Wait(ticks=SETTLING_TICKS))
            screenshot = (await ports.player.observe()).screenshot
            found = await tab.send(
                "Runtime.evaluate", {"expression": TARGETS, "returnByValue": True}
            )
            targets = found["result"]["value"]
            if (names := frozenset(name for name, *_ in targets)) not in seen:
                seen.add(names)
                yield tab, screenshot
                if len(seen) == pages:
                    return
            fresh = [each for each in targets if each[0] not in tried] or targets
            forms = [each for each in fresh if any(word in each[0].lower() for word in FORMS)]
            if not fresh:
                await ports.player.act(Scroll(x=600, y=400, dy=400))
                continue
            name, x, y = chance.choice(forms if forms and chance.random() < 0.7 else fresh)
            tried.add(name)
            await ports.player.act(Click(x=x, y=y))
    finally:
        await ports.control.close()
