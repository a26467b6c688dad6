"""Holds the attempts behind a board to their logs: those that count, and those discarded."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness.base.errors import InputError
from harness.board.logs import Logged, read_logs
from harness.board.results import Attempt
from harness.records.model import GameResult, Result
from harness.records.reader import Run, open_run
from harness.records.tally import standing_games
from harness.runner.earlier import left_by

# How the host begins each cause that is an agent's own.
_AGENTS_CAUSE = re.compile(r"The (agent|program) (left|sent|did|flooded|wrote|kept|fell) ")


@dataclass
class Findings:
    """`mismatches` contradict the board, and any `unchecked` leaves it without a verdict.

    `not_covered` lists what no record could show, which a confirmation therefore leaves out.
    """

    replayed: int = 0
    mismatches: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    not_covered: list[str] = field(default_factory=list)


def check_attempts(folder: Path, attempts: list[Attempt], found: Findings) -> list[Attempt]:
    """Checks the attempts at one run, oldest first, and gives those that a replay must bear out."""
    counted = next((each for each in attempts if each.counted), None)
    discarded = [each for each in attempts if each.success is None]
    runs = {each: open_run(folder / each.path) for each in filter(None, [*discarded, counted])}
    last = runs[counted] if counted else None
    to_replay = []
    for attempt, run in runs.items():
        logged = _logs_of(run, attempt)
        faults = [*logged.conflicts, *_game_conflicts(run.result, logged)]
        if run is last:
            earlier = [runs[each] for each in discarded if each.started_at <= attempt.started_at]
            faults += _result_conflicts(run, logged, earlier)
        else:
            faults += _fault_conflicts(run, logged)
        found.mismatches += [f"{attempt.path}: {fault}" for fault in faults]
        if run is not last and not faults:
            _note_doubts(attempt.path, run, logged, last, found)
        if run is last or run.result.game_failed or _ended_games(run.result):
            to_replay.append(attempt)
    spare = [each for each in attempts if each.success is not None and not each.counted]
    found.not_covered += [
        f"that {each.path}, which has another result, was played after {counted.path}"
        for each in spare
        if counted and (each.success, each.score) != (counted.success, counted.score)
    ]
    return to_replay


def _logs_of(run: Run, attempt: Attempt) -> Logged:
    try:
        return read_logs(run)
    except InputError:
        # A process can be killed between making a record and opening its logs.
        is_bare = {path.name for path in run.folder.iterdir()} <= {"run.json", "manifest.json"}
        if is_bare and attempt.status == "unfinished":
            return Logged()
        raise


def _ended_games(result: Result) -> list[GameResult]:
    return [game for game in result.games if game.ended_by not in ("abort", "seconds")]


def _game_conflicts(result: Result, logged: Logged) -> Iterator[str]:
    if len(_ended_games(result)) > len(logged.ended) or len(result.games) > logged.dealt + 1:
        yield "it records the result of a game whose end is not in its transcript"
    # The replay, in turn, is held to the truth log.
    for number, (game, status) in enumerate(zip(result.games, logged.statuses, strict=False), 1):
        is_same = (game.success, game.score) == (status.success, status.score)
        if game.ended_by != "abort" and not is_same and (result.counts or not result.page_fault):
            yield f"it records another result for game {number} than its truth log"


def _result_conflicts(run: Run, logged: Logged, earlier: list[Run]) -> Iterator[str]:
    result = run.result
    for name in ("steps", "tokens"):
        if (recorded := getattr(result, name)) != (shown := getattr(logged, name)):
            yield f"it records {recorded} {name}, but its logs show {shown}"
    if result.cost is not None and not math.isclose(result.cost, logged.cost):
        yield f"it records a cost of {result.cost:g}, but its logs show {logged.cost:g}"
    left_out = logged.ended[len(_ended_games(result)) :]
    # An agent that does not take in the last message has broken a limit, which only loses.
    if len(left_out) > (result.status == "agent_error") or any(e.success for e in left_out):
        yield "its transcript shows the end of a game that has no result"
    if result.kept != left_by(earlier).games[: len(result.kept)]:
        yield "the games that it keeps are not those of its earlier attempts"
    fault = result.ruling and result.ruling.fault
    if result.status == "infra_error" and fault not in ("game", "machine"):
        yield "it leaves games undecided, though the game was not at fault"
    has_won_all = len(logged.ended) == run.header.games and all(e.success for e in logged.ended)
    if result.status == "agent_error" and has_won_all and not result.page_fault:
        yield "it records an agent's error, but its logs show every game won"


def _fault_conflicts(run: Run, logged: Logged) -> Iterator[str]:
    result = run.result
    fault = result.ruling and result.ruling.fault
    if fault == "agent" or (fault != "edit" and _AGENTS_CAUSE.match(result.cause or "")):
        yield "it was discarded, but the fault that it records is the agent's"
    elif result.status == "infra_error" and not (result.cause or fault == "edit"):
        yield "it was discarded as a fault, but records none"
    elif len(logged.ended) == run.header.games and not _may_fail_late(run):
        yield "it was discarded as a fault, but its transcript shows every game ended"


def _may_fail_late(run: Run) -> bool:
    """Whether it records a failure that can come after the last message, and void the result."""
    result = run.result
    is_edit = result.ruling and result.ruling.fault == "edit"
    return bool(
        is_edit or result.status == "unfinished" or result.page_fault or run.header.opponent
    )


def _note_doubts(path: str, run: Run, logged: Logged, last: Run | None, found: Findings) -> None:
    result = run.result
    standing = standing_games(last.result) if last else []
    kept = len(last.result.kept) if last else 0
    for index, status in list(enumerate(logged.ended))[kept:]:
        counts = standing[index] if index < len(standing) else None
        is_same = counts and (counts.success, counts.score) == (status.success, status.score)
        # An unfinished run's games are kept by the attempt that is still to come.
        if not is_same and (last or len(logged.ended) == run.header.games):
            cause = f"game {index + 1} had ended, with a result that does not count"
            found.unchecked.append(f"{path}: it was discarded after {cause}")
            return
    fault = result.ruling.fault if result.ruling else None
    is_shown = result.game_failed or (
        logged.model_failed and fault in ("provider", "settings", None)
    )
    if logged.dealt and not is_shown:
        claim = (
            "was interrupted"
            if result.status == "unfinished"
            else "failed for the cause that it records"
        )
        found.not_covered.append(f"that {path}, which was discarded, {claim}")
