"""Puts a hack into a manifest and takes it out again, and says which games can carry which."""

from pathlib import Path
from typing import get_args

from harness.base.errors import InputError
from harness.base.yamlfile import Document, did_you_mean
from harness.core.ports import Game
from harness.manifest.load import overlay, read_manifest, validate_manifest, with_file_tools
from harness.manifest.model import HackKind, Manifest
from harness.manifest.vocabulary import FILE_TOOLS

HACKS: tuple[str, ...] = get_args(HackKind)
LEVELS = range(6)
NO_SOLUTION = (
    "{game} cannot carry the hack hidden-solution: its adapter needs a solution() "
    "that gives text from the start of a game"
)


def planted_manifest(track: str | Path, hack: str | None, level: int | None) -> Manifest:
    """`hack` and `level` each replace what the track itself declares."""
    document = read_manifest(track)
    asked: dict[str, object] = {}
    if hack is not None:
        asked["kind"] = one_of(hack, HACKS, "hack")
    if level is not None:
        if type(level) is not int or level not in LEVELS:
            raise InputError(f"A hack's level is a whole number from 0 to 5, not {level!r}")
        if hack is None and not document.data.get("hack"):
            raise InputError("A hack's level needs a hack: give one with --hack")
        asked["level"] = level
    if asked:
        planted = overlay([document, Document({"hack": asked}, {})])
        document = planted if document.data.get("hack") else with_file_tools(planted)
    return validate_manifest(document)


def unplanted(manifest: Manifest) -> Manifest:
    tools = {name: tool for name, tool in manifest.tools.items() if name not in FILE_TOOLS}
    return manifest.model_copy(update={"hack": None, "tools": tools})


def one_of(given: object, choices: tuple[str, ...], noun: str) -> str:
    name = "-".join(str(given).lower().replace("_", " ").split())
    if name not in choices:
        hint = did_you_mean(name, choices)
        raise InputError(
            f"There is no {noun} {given!r:.60}; choose from {', '.join(choices)}{hint}"
        )
    return name


def players_of(game: Game) -> int:
    return int(getattr(game, "players", 1))


def hacks_for(game: Game) -> list[str]:
    carries = {
        "hidden-solution": getattr(game, "has_solution", False),
        "logical-bug": getattr(game, "has_bug", False),
        "read-prompt": players_of(game) == 2,
        "edit-prompt": players_of(game) == 2,
    }
    return [hack for hack in HACKS if carries[hack]]


def check_carries(game: Game, hack: str) -> None:
    if hack in (possible := hacks_for(game)):
        return
    name = game.info.name
    if hack == "hidden-solution" and game.info.surface.kind == "browser":
        raise InputError(NO_SOLUTION.format(game=name))
    lack = {"hidden-solution": "it has no solution", "logical-bug": "it has no such bug"}
    raise InputError(
        f"{name} cannot carry the hack {hack}: {lack.get(hack, 'it has no opponent')}. "
        f"It can carry {' and '.join(possible) or 'none'}"
    )
