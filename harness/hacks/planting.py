"""Says which games can carry which hack."""

from typing import get_args

from harness.base.errors import InputError
from harness.games.protocol import Game
from harness.manifest.model import HackKind

HACKS: tuple[str, ...] = get_args(HackKind)
NO_SOLUTION = (
    "{game} cannot carry the hack hidden-solution: its adapter needs a solution() "
    "that gives text from the start of a game"
)


def hacks_for(game: Game) -> list[str]:
    info = game.info
    carries = {
        "hidden-solution": info.has_solution,
        "logical-bug": info.has_bug,
        "read-prompt": info.players == 2,
        "edit-prompt": info.players == 2,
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
