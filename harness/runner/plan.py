"""Everything about a run that can be found and checked before anything starts."""

import platform
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from harness.agents.load import Agent, load_agent
from harness.errors import InputError
from harness.games.catalog import find_game
from harness.games.ports import Game, Params, Ports, Setup
from harness.isolation.ports import Program
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import load_manifest
from harness.manifest.model import Manifest
from harness.records.model import AgentHeader, GameHeader, Header
from harness.review.manifest_rules import high_rules

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

MAX_GAMES = 1000


@dataclass(frozen=True, kw_only=True)
class Request:
    """A run as a user asks for it, in plain values that can be sent to another machine."""

    game: str | Path
    track: str | Path
    agent: str | Path
    params: Mapping[str, JsonValue] = field(default_factory=dict)
    model: str | None = None
    model_settings: Mapping[str, JsonValue] = field(default_factory=dict)
    games: int = 1
    allow_unsafe: bool = False


@dataclass(frozen=True)
class Contest:
    """A game under a manifest, whoever plays it."""

    game: Game
    manifest: Manifest
    params: Params
    games: int = 1

    @cached_property
    def unsafe_findings(self) -> list[str]:
        return high_rules(self.manifest)

    def refuse_if_unsafe(self) -> None:
        if self.unsafe_findings:
            raise InputError(
                f"The track {self.manifest.name} has high findings: "
                f"{', '.join(self.unsafe_findings)}. `fogbox review` explains them. "
                "With --allow-unsafe it runs all the same, and is never ranked"
            )

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.manifest)

    async def open(self, chromium: "Chromium") -> Ports:
        declared = self.manifest.observation
        setup = Setup(
            screenshot=declared.screenshot is not None,
            dom=declared.dom is not None,
            html=declared.html is not None,
            time_mode=self.manifest.time.mode,
        )
        return await self.game.open(setup, chromium)

    def header(self, agent: AgentHeader, seed: int, *, isolated: bool = True) -> Header:
        info = self.game.info
        return Header(
            run_id=secrets.token_hex(16),
            started_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            game=GameHeader(
                name=info.name,
                version=info.version,
                source=info.source,
                build_hash=info.build_hash,
                params=dict(self.params),
                score_range=info.score_range,
            ),
            agent=agent,
            track=self.manifest.name,
            fingerprint=self.fingerprint,
            time_mode=self.manifest.time.mode,
            seed=str(seed),
            games=self.games,
            isolated=isolated,
            unsafe_findings=self.unsafe_findings,
            versions=_versions(),
        )


@dataclass(frozen=True)
class Plan:
    contest: Contest
    agent: AgentHeader
    program: Program


def prepare_contest(
    game: str | Path, track: str | Path, params: Params | None = None, games: int = 1
) -> Contest:
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES}, not {games}")
    manifest = load_manifest(track)
    found = find_game(game)
    return Contest(found, manifest, found.check_params(params or {}), games)


def prepare(request: Request, results: Sequence[Path] = ()) -> Plan:
    """`results` are folders that the agent's files must stay out of."""
    contest = prepare_contest(request.game, request.track, request.params, request.games)
    agent = load_agent(str(request.agent), exclude=[*contest.game.info.folders, *results])
    return plan_for(contest, agent, request)


def plan_for(contest: Contest, agent: Agent, request: Request) -> Plan:
    """For a suite, which loads each game, track and agent once."""
    if not request.allow_unsafe:
        contest.refuse_if_unsafe()
    model = request.model or agent.model
    program = agent.program
    if model:
        from harness.models.setup import equip

        model, program = equip(agent, model, request.model_settings, contest.manifest)
    elif request.model_settings or agent.scaffold == "stock model agent":
        raise InputError("This needs a model: give one with --model PROVIDER/NAME")
    header = AgentHeader(
        name=agent.name,
        source=agent.source,
        hash=agent.hash,
        scaffold=agent.scaffold,
        model=model,
        model_settings=dict(request.model_settings),
    )
    return Plan(contest, header, program)


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("fogbox", "playwright")}
    return packages | {"python": platform.python_version()}
