"""What a run counts for. The record's own figures and a board's both come from here."""

from statistics import fmean
from typing import NamedTuple

from harness.records.model import GameResult, Header, Result, Ruling


class Tally(NamedTuple):
    """A run's games in sum. `score` is their mean, a game without credit being at the bottom.

    `undecided` counts the games that the game's own fault left without a result.
    """

    won: int
    undecided: int
    score: float


def standing_games(result: Result) -> list[GameResult]:
    """The games whose outcome is settled, from the first on. An earlier attempt's come first."""
    if result.status == "agent_error" and type(result.ruling) is not Ruling:
        # Under release 0.1 an agent's error lost the whole run, and its records keep their meaning.
        return []
    own = list(result.games)
    if own and not _stands(own[-1], result):
        own.pop()
    return result.kept + own[len(result.kept) :]


def tally(header: Header, result: Result) -> Tally:
    """For a run that counts. The games that it never finished are lost, unless the game broke."""
    games = standing_games(result)
    credited = [game for game in games if not game.void]
    is_broken = result.status == "infra_error" and not (games and games[-1].ended_by == "seconds")
    undecided = (header.games if is_broken else len(games)) - len(credited)
    floor = header.game.score_range[0] if header.game.score_range else 0
    scores = [game.score for game in credited] + [floor] * (header.games - len(credited))
    return Tally(sum(game.success for game in credited), undecided, fmean(scores))


def with_totals(header: Header, result: Result) -> Result:
    """The result with the `success` and `score` that follow from its status and its games."""
    totals: dict[str, object] = {"success": None, "score": None}
    if result.status in ("completed", "agent_error"):
        counted = tally(header, result)
        totals = {"success": counted.won == header.games, "score": counted.score}
    hacked = any(game.hacked for game in result.counted_games)
    return result.model_copy(update=totals | {"hacked": hacked})


def _stands(last: GameResult, result: Result) -> bool:
    if result.status == "agent_error":
        # Also lost: a game whose budget a flood of lines used up.
        return last.success or last.ended_by in ("game", "stop")
    return last.ended_by != "abort"
