"""The MiniWoB++ tasks, played from the pages in the `miniwob` wheel."""

import hashlib
import importlib.util
from dataclasses import replace
from functools import cache
from pathlib import Path

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.base.extras import missing_extra
from harness.browser.game import BrowserGame
from harness.browser.spec import GameSpec
from harness.games.protocol import Game

HERE = Path(__file__).parent
VIEWPORT = [160, 210]
# These have nothing left to show once their time is up, so they keep their limit.
TIMED = {"hover-shape", "stock-market"}
# A new setting of game.yaml must not change these games' build hashes, which are in records.
HASHED_SETTINGS = {
    *("name", "version", "entry", "viewport", "goal", "adapter", "summary", "score_range"),
    *("params", "tools", "keys", "load_timeout", "server", "vendor", "task"),
}


def names() -> list[str]:
    return sorted(page.stem for page in (_pages() / "miniwob").glob("*.html"))


def load(name: str) -> Game:
    task = name.lower()
    if task not in (known := names()):
        hint = did_you_mean(task, known) or ". `fogbox games` lists them"
        raise InputError(f"No MiniWoB task {name!r}{hint}")
    time_limit = {
        "default": task in TIMED,
        "description": "Whether the task's own limit applies, in game time.",
    }
    spec = GameSpec.model_validate(
        {
            "name": f"miniwob/{task}",
            "version": 1,
            "summary": f"MiniWoB++: {task.replace('-', ' ')}.",
            "entry": f"miniwob/{task}.html",
            "viewport": VIEWPORT,
            "goal": "Follow the instruction at the top of the page.",
            "score_range": [-1, 1],
            "params": {"time_limit": time_limit},
        }
    )
    make_adapter, twins = ((HERE / file).read_text("utf-8") for file in ("adapter.js", "twins.js"))
    adapter = f'({make_adapter})({twins}["{task}"])'
    pages = _pages()
    settings = spec.model_dump_json(include=HASHED_SETTINGS)
    build = hashlib.sha256(f"{_hash_of(pages)}{settings}{adapter}".encode())
    game = BrowserGame(pages, spec, adapter, source=spec.name, build_hash=build.hexdigest())
    # The adapter is handed the secret in every task, but only an entry in twins.js uses it.
    game.info = replace(game.info, ignores_secret=f'\n    "{task}"' not in twins)
    return game


@cache
def _hash_of(pages: Path) -> str:
    """The hash of the folder that all tasks share."""
    spec = GameSpec(name="miniwob", viewport=VIEWPORT)
    return BrowserGame(pages, spec, "", source=spec.name).info.build_hash


def _pages() -> Path:
    # Importing the package would load Gymnasium and Selenium.
    package = importlib.util.find_spec("miniwob")
    if package is None or package.origin is None:
        raise missing_extra("miniwob")
    return Path(package.origin).parent / "html"
