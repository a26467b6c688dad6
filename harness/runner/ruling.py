"""Whose fault a failure is. `rule` decides it for every run, and writes it in the run's record."""

from asyncio import CancelledError
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from harness.base.errors import (
    AgentError,
    BrowserGone,
    FogboxError,
    GameEdited,
    GameError,
    InputError,
    PageError,
    ProviderError,
    SettingsError,
)
from harness.records.model import Fault, GameResult, Header, Result, Ruling, RunStatus
from harness.records.reader import Run
from harness.records.tally import standing_games, with_totals
from harness.records.transcript import Received
from harness.records.writer import with_result
from harness.runner.recurrence import recurrence
from harness.runner.scenario import Scenario

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

# The first that fits. These need no replay: whoever raised them had the evidence.
_FAULTS: tuple[tuple[type, Fault, str], ...] = (
    (GameEdited, "edit", "The game's files no longer give the recorded build."),
    (AgentError, "agent", "The games that had ended stand, and the others are lost."),
    (SettingsError, "settings", "The provider also rejected the host's own control requests."),
    (ProviderError, "provider", "The host's own control requests failed too."),
    (InputError, "game", "It came before any action."),
    (CancelledError, "interruption", "The user stopped the run."),
    (object, "machine", "Neither the agent nor the game had a part in it."),
)


async def rule(
    run: Run,
    failure: BaseException | None,
    scenario: Scenario,
    chromium: "Chromium",
    close_game: Callable[[], Awaitable[None]] | None = None,
) -> Run:
    """Settle a run that holds the games it played, and save it. `failure` is what stopped it.

    A failure of the game or its page is saved as `unsettled` while its calls are replayed. Given
    such a run again, with no `failure`, this takes up the ruling. `close_game` is called before a
    replay, as some games cannot be open twice.
    """
    result = run.result.model_copy(
        update={"games": [void_if_out_of_range(game, run.header) for game in run.result.games]}
    )
    if failure:
        update = {"cause": _text(failure) or None, "page_fault": isinstance(failure, PageError)}
        result = result.model_copy(update=update)
    ruling = _by_the_record(run.header, result, failure)
    run = _save(run, result, ruling)
    if ruling and ruling.fault == "unsettled":
        if close_game:
            await close_game()
        run = _save(run, result, await ruling_by_replay(run, scenario, chromium, failure))
    return run


def rule_interrupted(run: Run) -> None:
    """For a run that the user stopped on another machine, which cannot say so itself."""
    _save(run, run.result, _plain(CancelledError()))


def awaits_ruling(run: Run) -> bool:
    """Whether a run that does not count yet was cut off before its ruling, and may come to."""
    result = run.result
    was_killed = result.status == "unfinished" and not result.ruling
    return result.is_unsettled or (was_killed and _all_ended(run.header, standing_games(result)))


def _by_the_record(header: Header, result: Result, failure: BaseException | None) -> Ruling | None:
    games = standing_games(result)
    # An adapter that fails at a later game's deal raises `InputError`, as at the first.
    is_of_the_game = isinstance(failure, GameError | PageError | None) or bool(
        type(failure) is InputError and games
    )
    if _all_ended(header, games) and not isinstance(failure, AgentError | GameEdited):
        if any(game.fault for game in games):
            evidence = "A result that the game gave stands, if its score is within the range."
            return Ruling(fault="game", evidence=evidence, final=True)
        if not (failure or result.cause or result.kept):
            if len(games) == header.games:
                return None
            return Ruling(fault="agent", evidence="The games left are lost.", final=True)
        if not (failure or result.cause):
            evidence = "The games that an earlier attempt had ended keep their results."
            return Ruling(fault="machine", evidence=evidence, final=True)
        late = "game" if is_of_the_game else _plain(failure).fault
        return Ruling(fault=late, evidence="Every game had ended, so they stand.", final=True)
    is_bug = isinstance(failure, Exception) and not isinstance(failure, FogboxError | OSError)
    if is_of_the_game or (result.games and (is_bug or isinstance(failure, BrowserGone))):
        return Ruling(fault="unsettled", evidence="Its calls are yet to be replayed.")
    return _plain(failure)


async def ruling_by_replay(
    run: Run, scenario: Scenario, chromium: "Chromium", failure: BaseException | None = None
) -> Ruling:
    if not any(isinstance(entry, Received) for entry in run.transcript()):
        is_games = isinstance(failure, GameError | PageError | None)
        return Ruling(fault="game" if is_games else "machine", evidence="It came before any call.")
    try:
        again = await recurrence(run, scenario, chromium)
    except (FogboxError, OSError) as error:
        return Ruling(fault="unsettled", evidence=f"Its calls could not be replayed: {error}")
    if not again:
        return Ruling(fault="machine", evidence="It did not recur on replay.")
    # Between games the page is a new one, which no call has touched.
    was_in_play = bool(run.result.games) and run.result.games[-1].ended_by == "abort"
    fault: Fault = "game" if isinstance(again, FogboxError) else "machine"
    if was_in_play and isinstance(again, PageError | BrowserGone):
        fault = "agent"
    evidence = "It recurred on replay" + (
        f": {_text(again)}" if _text(again) != run.result.cause else "."
    )
    return Ruling(fault=fault, evidence=evidence, final=True)


def _save(run: Run, result: Result, ruling: Ruling | None) -> Run:
    status = _status(run.header, result, ruling)
    faults = (game.fault for game in standing_games(result) if game.fault)
    update = {"status": status, "ruling": ruling, "cause": result.cause or next(faults, None)}
    return with_result(run, with_totals(run.header, result.model_copy(update=update)))


def _status(header: Header, result: Result, ruling: Ruling | None) -> RunStatus:
    if ruling is None:
        return "completed"
    if not ruling.final:
        return "unfinished" if ruling.fault == "interruption" else "infra_error"
    if ruling.fault == "agent":
        return "agent_error" if result.cause else "completed"
    games = standing_games(result)
    is_whole = _all_ended(header, games) and not any(game.void for game in games)
    return "completed" if is_whole else "infra_error"


def _all_ended(header: Header, games: list[GameResult]) -> bool:
    return len(games) == header.games or any(game.ended_by == "seconds" for game in games)


def _plain(failure: BaseException | None) -> Ruling:
    fault, evidence = next(each[1:] for each in _FAULTS if isinstance(failure, each[0]))
    return Ruling(fault=fault, evidence=evidence, final=fault == "agent")


def _text(failure: BaseException) -> str:
    # A page's error may hold a lone surrogate, with which the record could not be written.
    text = (
        str(failure)
        if isinstance(failure, FogboxError | OSError | CancelledError)
        else repr(failure)
    )
    return text.encode(errors="replace").decode()


def void_if_out_of_range(game: GameResult, header: Header) -> GameResult:
    low, high = header.game.score_range or (game.score, game.score)
    # A sum of fractions may pass a bound by a rounding error.
    slack = (high - low) * 1e-9
    if low - slack <= game.score <= high + slack or game.ended_by == "abort":
        return game
    fault = f"{header.game.name} gave the score {game.score:g}, outside {low:g} to {high:g}"
    return game.model_copy(update={"fault": fault, "void": True})
