"""The hashes by which records may know a game."""

from harness.browser.game import BrowserGame
from harness.games.protocol import Game
from harness.games.tasks import whole_game


def builds_of(game: Game) -> set[str]:
    """Its build hash, and those that release 0.1 may have given the same files."""
    whole = whole_game(game)
    return {game.info.build_hash, *(whole.former_builds if isinstance(whole, BrowserGame) else ())}
