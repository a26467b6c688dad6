"""Finds games, and their tasks, by name, folder or pattern."""

import glob
import importlib
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Protocol

import structlog

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.games.infinity import is_app
from harness.games.protocol import Game
from harness.games.tasks import match_tasks, with_task

STOCK = Path(__file__).parent / "stock"
FAMILIES = {name: f"harness.games.{name}.catalog" for name in ("miniwob", "puzzles", "text")}


class Family(Protocol):
    """The games called `FAMILY/NAME`. Both methods raise `InputError` if they cannot be had."""

    def names(self) -> list[str]: ...
    def load(self, name: str) -> Game: ...


def find_game(source: str | Path, base: Path = Path()) -> Game:
    """The game of this name, or in this folder under `base`. A `Path` is always a folder.

    A stock game wins over a folder of its name; write `./NAME` for the folder. `GAME#TASK` gives
    the game with that task chosen.
    """
    whole, task = _split(source, base)
    game = _find_whole(whole, base)
    return game if task is None else with_task(game, task)


def name_a_task(source: str | Path) -> str | Path:
    """The source with a task named, if it needs one: the first stands for its whole game."""
    info = find_game(source).info
    return f"{info.source}#{next(iter(info.tasks))}" if info.tasks and not info.task else source


class GameFinder:
    """Matches the patterns of one suite. It loads each game once, however many tasks are named."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._find = cache(_find_whole)

    def match(self, pattern: str) -> list[Game]:
        """Each game or task that the pattern stands for. A bare game stands for all its tasks."""
        whole, task = _split(pattern, self._base)
        games = [self._find(each, self._base) for each in match_games(str(whole), self._base)]
        if found := [each for game in games for each in match_tasks(game, task)]:
            return found
        if len(games) == 1 and not glob.has_magic(task or ""):
            with_task(games[0], task)  # It has a better reason to give.
        raise InputError(f"{pattern} matches no task; `fogbox games show` lists a game's tasks")


def _split(source: str | Path, base: Path) -> tuple[str | Path, str | None]:
    """The game and the task in `GAME#TASK`, unless the # belongs to a folder's name."""
    whole, _, task = str(source).rpartition("#")
    if not whole or "/" in task or _is_game_folder(base / Path(source).expanduser()):
        return source, None
    return Path(whole) if isinstance(source, Path) else whole.strip(), task.strip()


def _find_whole(source: str | Path, base: Path) -> Game:
    name = str(source).strip()
    prefix, _, member = name.partition("/")
    path = base / Path(source).expanduser()
    if isinstance(source, str):
        if name.lower() in _stock_folders():
            return load_game(STOCK / name.lower(), source=name.lower())
        if member and not _is_game_folder(path) and (family := _family(prefix)):
            return family.load(member)
    if not path.exists():
        hint = did_you_mean(name, game_names()) or ". `fogbox games` lists the games"
        raise InputError(f"No game or folder {str(path)!r}{hint}")
    return load_game(path)


def load_game(folder: Path, source: str | None = None) -> Game:
    """The game in a folder of either layout. `source` is its name, or where it was copied from."""
    if is_app(folder):
        from harness.games.infinity.folder import load_app

        return load_app(folder, source)
    from harness.browser.folder import load_folder

    return load_folder(folder, source)


def match_games(pattern: str, base: Path) -> list[str | Path]:
    """The names and the folders under `base` that a pattern stands for, for `find_game`."""
    path = Path(pattern).expanduser()
    if not glob.has_magic(pattern) or _is_game_folder(base / path):
        return [pattern]
    names = [name for name in game_names() if fnmatchcase(name.lower(), pattern.lower())]
    matches = (base / each for each in sorted(glob.glob(f"{path}/", root_dir=base)))  # noqa: PTH207
    folders = [each for each in matches if _is_game_folder(each)]
    if names or folders:
        return [*names, *folders]
    if family := _family(pattern.partition("/")[0]):
        family.names()  # It may have a better reason to give.
    raise InputError(f"{pattern} matches no game; `fogbox games` lists the games")


def game_names(on_missing_extra: Callable[[str], None] = lambda _: None) -> list[str]:
    """Every stock and plug-in game. A broken plug-in is logged and left out."""
    from harness.games.plugins import installed_plugins

    names, plugins = _stock_folders(), installed_plugins(reserved=_stock_prefixes())
    for prefix, module in FAMILIES.items():
        try:
            names += [f"{prefix}/{name}" for name in importlib.import_module(module).names()]
        except InputError as error:
            on_missing_extra(f"No {prefix}/ games are installed. {error}")
    for prefix, plugin in plugins.items():
        try:
            names += [f"{prefix}/{name}" for name in plugin.names()]
        except InputError as error:
            structlog.get_logger().warning(str(error))
    return names


def _family(prefix: str) -> Family | None:
    if module := FAMILIES.get(prefix.lower()):
        return importlib.import_module(module)
    from harness.games.plugins import installed_plugins

    return installed_plugins(reserved=_stock_prefixes()).get(prefix.lower())


def _is_game_folder(path: Path) -> bool:
    return path.is_file() or (path / "game.yaml").exists() or is_app(path)


def _stock_prefixes() -> list[str]:
    return [*_stock_folders(), *FAMILIES]


def _stock_folders() -> list[str]:
    return sorted(path.parent.name for path in STOCK.glob("*/game.yaml"))
