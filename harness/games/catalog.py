"""Finds a game by stock name or folder."""

import importlib
from contextlib import suppress
from pathlib import Path

from harness.base.errors import InputError
from harness.base.yamlfile import did_you_mean
from harness.core.ports import Game

STOCK = Path(__file__).parent / "stock"
FAMILIES = {"miniwob": "harness.games.miniwob.catalog", "text": "harness.games.text.catalog"}


def find_game(source: str | Path) -> Game:
    """A stock name wins over a folder of that name; write `./NAME` for the folder."""
    from harness.browser.folder import load_folder

    name = str(source).strip()
    family, _, member = name.partition("/")
    path = Path(source).expanduser()
    if isinstance(source, str):
        if name.lower() in _folder_names():
            return load_folder(STOCK / name.lower(), source=name.lower())
        if family.lower() in FAMILIES and member and not (path / "game.yaml").exists():
            game: Game = importlib.import_module(FAMILIES[family.lower()]).load(member)
            return game
    if not path.exists():
        hint = did_you_mean(name, stock_names()) or ". `fogbox games` lists the stock games"
        raise InputError(f"No stock game or folder {name!r}{hint}")
    return load_folder(path.parent if path.name == "game.yaml" else path)


def stock_names() -> list[str]:
    """A family whose extra is missing adds none."""
    names = _folder_names()
    for family, module in FAMILIES.items():
        with suppress(InputError):
            names += [f"{family}/{name}" for name in importlib.import_module(module).names()]
    return names


def _folder_names() -> list[str]:
    return sorted(path.parent.name for path in STOCK.glob("*/game.yaml"))
