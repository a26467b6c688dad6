"""The one reader that pairs a transcript's calls with their replies."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from harness.records.transcript import PRINTED, Received, Sent, player_of, read_call, workbench_of

_NAMES_TOOL = re.compile(r'\ufeff?\s*\{\s*"tool"\s*:\s*"(\w+)"')


@dataclass(frozen=True)
class Exchange:
    """A line and the reply to it, either of which may be missing.

    `number` is the one in the call's `actionId`, and `parent` that of the `exec` which made it.
    A line has no number if it came after the game's end, or if it ends an `exec`.
    """

    party: str
    call: Received | None = None
    reply: Sent | None = None
    number: int | None = None
    parent: int | None = None
    ends_exec: bool = False

    @property
    def accepted_tool(self) -> str | None:
        """The tool of a call that was not refused. A long call is seldom read to find it."""
        if not (self.call and self.reply) or self.reply.is_abort:
            return None
        if self.reply.message.get("error") == {"code": "unsupported_action"}:
            return None
        # The broker accepts no repeated key, so nothing later in the line names another tool.
        if named := _NAMES_TOOL.match(self.call.head):
            return named[1]
        call = read_call(self.call.text.removeprefix("\ufeff"))
        return call[0] if call else None


def exchanges(entries: Iterable[Sent | Received]) -> Iterator[Exchange]:
    """In the order of their replies, so the calls that an `exec` made come before it."""
    waiting: dict[str, Exchange] = {}
    calls: Counter[str] = Counter()
    is_over: dict[str, bool] = {}
    for entry in entries:
        party, player = entry.party, player_of(entry.party)
        if (bench := workbench_of(player)) in waiting and party == player:
            yield waiting.pop(bench)
        if isinstance(entry, Sent):
            is_over[player] = entry.message["type"] == "end"
            yield replace(waiting.pop(party, Exchange(party)), reply=entry)
            continue
        if party in waiting:
            yield waiting.pop(party)
        ends_exec = party == bench and entry.head.startswith(PRINTED.decode())
        if ends_exec or is_over.get(player):
            yield Exchange(party, entry, ends_exec=ends_exec)
        else:
            calls[player] += 1
            running = waiting.get(player)
            parent = running.number if running else None
            waiting[party] = Exchange(party, entry, number=calls[player], parent=parent)
    yield from reversed(waiting.values())
