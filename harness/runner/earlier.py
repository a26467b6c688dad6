"""What a run's earlier attempts settled, so that a new one is no second roll of the dice."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from harness.base.money import total
from harness.records.model import GameResult
from harness.records.model_log import without_request
from harness.records.reader import Run
from harness.records.tally import standing_games
from harness.records.transcript import AGENT, OPPONENT


@dataclass(frozen=True)
class Earlier:
    """The games that had ended, and each player's model log with a hash for each request.

    It can be sent to another machine.
    """

    games: list[GameResult] = field(default_factory=list)
    model_logs: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


def left_by(attempts: Iterable[Run]) -> Earlier:
    """From the attempts at one run, oldest first."""
    games: list[GameResult] = []
    logs: dict[str, list[dict[str, Any]]] = {AGENT: [], OPPONENT: []}
    for attempt in attempts:
        fault = attempt.result.ruling and attempt.result.ruling.fault
        # In release 0.1 a game stayed on record as won when the host failed the opponent.
        is_doubtful = attempt.header.opponent and attempt.status == "infra_error" and not fault
        if fault != "edit" and not is_doubtful:
            games += standing_games(attempt.result)[len(games) :]
        for party, entries in logs.items():
            entries += map(without_request, attempt.model_calls(party))
    return Earlier(games, logs)


def paid_tokens(attempt: Run) -> int:
    """The agent's tokens that this attempt did not take over from an earlier one."""
    if attempt.status != "unfinished":
        return attempt.result.tokens - attempt.result.reused_tokens
    # It may have been killed before it wrote its count.
    paid = (
        each["usage"] for each in attempt.model_calls() if "usage" in each and "reused" not in each
    )
    return sum(usage["input"] + usage["output"] for usage in paid)


def paid_dollars(attempt: Run) -> float | None:
    """What this attempt spent on its players' models."""
    if attempt.status != "unfinished":
        return attempt.result.paid if attempt.result.tokens else attempt.result.paid or 0.0
    entries = (each for party in (AGENT, OPPONENT) for each in attempt.model_calls(party))
    return total(each.get("cost") for each in entries if "usage" in each and "reused" not in each)
