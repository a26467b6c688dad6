"""An agent's calls in a record, each with its reply and what the host knew then."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.records.exchanges import exchanges
from harness.records.reader import Run
from harness.records.transcript import AGENT, Received, Sent, player_of, read_call
from harness.records.truth import TruthEntry


@dataclass(frozen=True)
class Answered:
    """A reply, with the line that it answers. A game's `start` has none, and is number 0."""

    number: int
    line: Received | None
    reply: Sent
    known: TruthEntry
    asks_model: bool

    @property
    def call(self) -> tuple[str, dict[str, Any]] | None:
        return read_call(self.line.text) if self.line else None


def answered(run: Run) -> Iterator[Answered]:
    """The agent's side alone, as an opponent's messages hold its secrets."""
    truths = run.truths()
    for exchange in exchanges(run.transcript()):
        reply = exchange.reply
        is_own = player_of(exchange.party) == AGENT
        if reply and is_own and reply.message["type"] != "exec" and not reply.is_abort:
            # A crash can come between a reply and its truth.
            if (known := next(truths, None)) is None:
                return
            asks_model = exchange.accepted_tool == "model"
            yield Answered(exchange.number or 0, exchange.call, reply, known, asks_model)
