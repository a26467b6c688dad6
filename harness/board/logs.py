"""What an attempt's transcript and logs show, read without trusting its `run.json`."""

from dataclasses import dataclass, field

from harness.base.errors import InputError
from harness.core.scene import Status
from harness.records.exchanges import exchanges
from harness.records.reader import Run
from harness.records.transcript import AGENT, OPPONENT, player_of


@dataclass
class Logged:
    """`statuses` has each game's last on record, and `ends` counts those played to their end.

    `conflicts` names the places where the logs disagree with each other.
    """

    dealt: int = 0
    steps: int = 0
    tokens: int = 0
    cost: float = 0
    ends: int = 0
    statuses: list[Status] = field(default_factory=list)
    model_failed: bool = False
    conflicts: list[str] = field(default_factory=list)

    @property
    def ended(self) -> list[Status]:
        return (self.statuses + [Status()] * self.ends)[: self.ends]


def read_logs(run: Run) -> Logged:
    try:
        return _read(run)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"its logs are damaged ({error!r:.100})") from None


def _read(run: Run) -> Logged:
    found = Logged()
    statuses = found.statuses
    charged = {}
    for entry in run.truths():
        statuses[len(statuses) - bool(entry.action_id) :] = [entry.status]
        charged[entry.action_id] = entry.tokens
    used = _model_usage(run, found)
    for exchange in exchanges(run.transcript()):
        reply = exchange.reply
        if not reply or reply.is_abort or player_of(exchange.party) != AGENT:
            continue
        kind = reply.message["type"]
        found.dealt += kind == "start"
        if kind == "end" and exchange.party == AGENT:
            found.ends += 1
            if run.result.counts and f"action-{exchange.number}" not in charged:
                found.conflicts.append(f"its truth log lacks the end of game {found.ends}")
        tool = exchange.accepted_tool
        # An `exec` is a step from the moment that it is handed to the workbench.
        found.steps += kind == "exec" or tool not in (None, "exec", "model")
        if tool == "model":
            name = f"action-{exchange.number}"
            found.tokens += (tokens := used.get(name, 0))
            told = (reply.message.get("output") or {}).get("usage", {}).get("total_tokens", tokens)
            if not tokens == told == charged.get(name, tokens):
                found.conflicts.append(f"its logs disagree on the tokens of {name}")
    return found


def _model_usage(run: Run, found: Logged) -> dict[str, int]:
    used = {}
    for player in (AGENT, OPPONENT):
        has_failed = False
        for entry in run.model_calls(player):
            has_failed = "error" in entry and entry.get("fault") != "agent"
            if player == AGENT and (usage := entry.get("usage")):
                used[entry["actionId"]] = usage["input"] + usage["output"]
                found.cost += entry.get("cost") or 0
        found.model_failed |= has_failed
    return used
