"""The identity of a cell: what its runs share. Suites resume by it, and boards rank by it."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from pydantic import JsonValue

from harness.base.jsonvalues import canonical_json
from harness.records.model import AgentHeader, Header

# How long to wait for a model, how to reach it and what it costs do not change what it answers.
_IDLE_SETTINGS = frozenset({"timeout", "retry_seconds", "api_key_env", "price"})


class Task(NamedTuple):
    """A game, or `GAME#TASK`, with its settings. `params` and `conditions` are canonical JSON."""

    game: str
    build_hash: str
    params: str
    conditions: str
    time_rules: int = 1

    @property
    def build(self) -> tuple[str, int]:
        """The same files deal other games under other rules of time."""
        return self.build_hash, self.time_rules

    @property
    def id(self) -> str:
        return digest(self if self.time_rules > 1 else self[:-1])[:16]


class Entrant(NamedTuple):
    """An agent as it ran. `apart` says why its runs are never ranked, where that is so."""

    name: str
    hash: str
    scaffold: str
    model: str | None
    model_settings: str
    apart: str | None

    @property
    def id(self) -> str:
        return digest(self)[:16]


class Identity(NamedTuple):
    fingerprint: str
    task: Task
    entrant: Entrant


def identify(header: Header) -> Identity:
    return identify_as_recorded(comparable(header, {}))


def comparable(header: Header, renamed: Mapping[str, str]) -> Header:
    """The header without settings that cannot change an answer, and with today's hashes."""
    changes: dict[str, object] = {}
    for role, player in (("agent", header.agent), ("opponent", header.opponent)):
        if player and (player.hash in renamed or _IDLE_SETTINGS & player.model_settings.keys()):
            changes[role] = _comparable_player(player, renamed)
    if build_hash := renamed.get(header.game.build_hash):
        changes["game"] = header.game.model_copy(update={"build_hash": build_hash})
    return header.model_copy(update=changes) if changes else header


def _comparable_player(player: AgentHeader, renamed: Mapping[str, str]) -> AgentHeader:
    settings = {k: v for k, v in player.model_settings.items() if k not in _IDLE_SETTINGS}
    update = {"hash": renamed.get(player.hash, player.hash), "model_settings": settings}
    return player.model_copy(update=update)


def identify_as_recorded(header: Header) -> Identity:
    """The identity with every setting, by which release 0.1 made a board's rows."""
    game, agent = header.game, header.agent
    params, others = canonical_json(game.params), canonical_json(conditions(header))
    task = Task(game.label, game.build_hash, params, others, game.time_rules)
    settings = canonical_json(agent.model_settings)
    entrant = Entrant(agent.name, agent.hash, agent.scaffold, agent.model, settings, _apart(header))
    return Identity(header.fingerprint, task, entrant)


def conditions(header: Header) -> dict[str, JsonValue]:
    """The other settings that change a task, less defaults, so a new one splits no old suite."""
    found = board_conditions(header)
    if opponent := header.opponent:
        version = digest([opponent.hash, opponent.model, opponent.model_settings])[:8]
        found["opponent"] = "self" if opponent.source == "self" else f"{opponent.name} #{version}"
    return found


def board_conditions(header: Header) -> dict[str, JsonValue]:
    """The conditions that hold for all of a run's games. No board mixes them."""
    length = {"games_per_run": header.games} if header.games != 1 else {}
    return {**length, **header.prompts}


def audit_key(game: str, build_hash: str, params: Mapping[str, JsonValue], fingerprint: str) -> str:
    return digest([game, build_hash, dict(params), fingerprint])[:24]


def digest(value: object) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()


def _apart(header: Header) -> str | None:
    if header.agent.scaffold == "person":
        return "played by a person"
    if header.unsafe_findings:
        return "ran on an unsafe track"
    return None if header.isolated else "ran without isolation"
