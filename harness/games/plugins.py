"""The games that other packages add through the entry point group `fogbox.games`."""

import sys
from collections.abc import Collection
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.browser.folder import load_folder
from harness.games.protocol import Game


@dataclass(frozen=True)
class Plugin:
    """The game folders of one package, as a family. It is imported only when it is asked for."""

    entry: EntryPoint
    refusal: str | None

    def names(self) -> list[str]:
        return sorted(self._folders())

    def load(self, name: str) -> Game:
        folders, prefix = self._folders(), self.entry.name.lower()
        if (member := name.lower()) not in folders:
            hint = did_you_mean(member, list(folders))
            raise InputError(f"The plug-in {prefix} has no game {name!r}{hint}")
        game = load_folder(folders[member], source=f"{prefix}/{member}")
        # pip compiles a game's server, to other bytes at each install.
        game.site.ignored.add("__pycache__")
        # Whatever its game.yaml says, it cannot pass for another game on a board.
        game.info = replace(game.info, name=game.info.source)
        return game

    def _folders(self) -> dict[str, Path]:
        if self.refusal:
            raise self._broken(self.refusal)
        try:
            with redirect_stdout(sys.stderr):  # Stdout is for results.
                roots = self.entry.load().__path__
        except (Exception, SystemExit) as error:
            raise self._broken(f"it does not import as a package: {error!r}") from None
        found = [spec.parent for root in roots for spec in Path(root).glob("*/game.yaml")]
        if not found:
            raise self._broken("it holds no folder with a game.yaml")
        return {folder.name.lower(): folder for folder in found}

    def _broken(self, cause: str) -> InputError:
        return InputError(f"The plug-in {self.entry.name} ({self.entry.value}) is broken: {cause}")


def installed_plugins(reserved: Collection[str]) -> dict[str, Plugin]:
    plugins: dict[str, Plugin] = {}
    for entry in sorted(entry_points(group="fogbox.games"), key=lambda each: each.name):
        prefix = entry.name.lower()
        refusal = "its name belongs to stock games" if prefix in reserved else None
        if rival := plugins.get(prefix):
            refusal = f"{rival.entry.value} has the same name"
        plugins[prefix] = Plugin(entry, refusal)
    return plugins
