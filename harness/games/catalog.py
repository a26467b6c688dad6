"""Finds games by name, folder or pattern."""

import glob
import importlib
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

import structlog

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.games.protocol import Game

STOCK = Path(__file__).parent / "stock"
FAMILIES = {"miniwob": "harness.games.miniwob.catalog", "text": "harness.games.text.catalog"}


class Family(Protocol):
    """The games called `FAMILY/NAME`. Both methods raise `InputError` if they cannot be had."""

    def names(self) -> list[str]: ...
    def load(self, name: str) -> Game: ...


def find_game(source: str | Path, base: Path = Path()) -> Game:
    """The game of this name, or in this folder under `base`. A `Path` is always a folder.

    A stock game wins over a folder of its name; write `./NAME` for the folder.
    """
    from harness.browser.folder import load_folder

    name = str(source).strip()
    prefix, _, member = name.partition("/")
    path = base / Path(source).expanduser()
    if isinstance(source, str):
        if name.lower() in _stock_folders():
            return load_folder(STOCK / name.lower(), source=name.lower())
        if member and not _is_game_folder(path) and (family := _family(prefix)):
            return family.load(member)
    if not path.exists():
        hint = did_you_mean(name, game_names()) or ". `fogbox games` lists the games"
        raise InputError(f"No game or folder {str(path)!r}{hint}")
    return load_folder(path)


def match_games(pattern: str, base: Path) -> list[str | Path]:
    """The names and the folders under `base` that a pattern stands for, for `find_game`."""
    path = Path(pattern).expanduser()
    if not glob.has_magic(pattern) or _is_game_folder(base / path):
        return [pattern]
    names = [name for name in game_names() if fnmatchcase(name.lower(), pattern.lower())]
    specs = sorted(glob.glob(f"{path}/game.yaml", root_dir=base))  # noqa: PTH207
    if names or specs:
        return [*names, *((base / spec).parent for spec in specs)]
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
    return path.is_file() or (path / "game.yaml").exists()


def _stock_prefixes() -> list[str]:
    return [*_stock_folders(), *FAMILIES]


def _stock_folders() -> list[str]:
    return sorted(path.parent.name for path in STOCK.glob("*/game.yaml"))
