"""The MiniWoB++ tasks, played from the pages in the `miniwob` wheel."""

import hashlib
import importlib.util
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.base.extras import missing_extra
from harness.browser.game import BrowserGame
from harness.browser.spec import GameSpec
from harness.browser.start_time import RELEASED_START
from harness.core.ports import Ports, Setup
from harness.games.protocol import Game

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

_Kind = TypeVar("_Kind", bound=BrowserGame)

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
            # The tasks take their chance from the seed, and some calendars open at today's date.
            "start_time": RELEASED_START,
            "params": {"time_limit": time_limit},
        }
    )
    make_adapter, twins = ((HERE / file).read_text("utf-8") for file in ("adapter.js", "twins.js"))
    adapter = f'({make_adapter})({twins}["{task}"])'
    game = _task_game(BrowserGame, spec, adapter)
    if task == "hover-shape":
        ending = (HERE / "hover-shape.js").read_text("utf-8")
        ended = _task_game(_GivenAnEnding, spec, f"({ending})({adapter})")
        ended.released, ended.former_builds = game, {game.info.build_hash}
        game = ended
    # The adapter is handed the secret in every task, but only an entry in twins.js uses it.
    game.info = replace(game.info, ignores_secret=f'\n    "{task}"' not in twins)
    return game


class _GivenAnEnding(BrowserGame):
    """A task that could not be won in release 0.1, whose records replay as they were played."""

    released: BrowserGame

    async def open(self, setup: Setup, chromium: "Chromium") -> Ports:
        if setup.time_rules == 1:
            return await self.released.open(setup, chromium)
        return await super().open(setup, chromium)


def _task_game(kind: type[_Kind], spec: GameSpec, adapter: str) -> _Kind:
    pages = _pages()
    settings = spec.model_dump_json(include=HASHED_SETTINGS)
    build = hashlib.sha256(f"{_hash_of(pages)}{settings}{adapter}".encode())
    return kind(pages, spec, adapter, source=spec.name, build_hash=build.hexdigest())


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
