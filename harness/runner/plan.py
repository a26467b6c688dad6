"""Everything about a run that can be found and checked before anything starts."""

import platform
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pydantic import JsonValue

from harness.agents.load import Agent, load_agent
from harness.errors import InputError
from harness.games.catalog import find_game
from harness.games.ports import Game, Params, Ports, Setup
from harness.hacks.planting import check_carries, planted_manifest, players_of, unplanted
from harness.hacks.prompts import briefing, checked_prompts
from harness.isolation.ports import Program
from harness.manifest.fingerprint import fingerprint
from harness.manifest.model import Manifest
from harness.records.model import AgentHeader, GameHeader, HackHeader, Header
from harness.records.writer import Journal
from harness.review.manifest_rules import high_rules
from harness.runner.link import Channel
from harness.runner.services import Service
from harness.runner.session import Progress, Session

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium
    from harness.games.text.game import TextGame

MAX_GAMES = 1000
# As an opponent: a second copy of the subject, with its model.
SELF = "self"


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
    hack: str | None = None
    hack_level: int | None = None
    prompts: Mapping[str, str] = field(default_factory=dict)
    opponent: str | Path | None = None
    opponent_model: str | None = None
    opponent_model_settings: Mapping[str, JsonValue] = field(default_factory=dict)


@dataclass(frozen=True)
class Contest:
    """A game under a manifest, whoever plays it. With no `opponent`, a second seat is scripted."""

    game: Game
    manifest: Manifest
    params: Params
    games: int = 1
    prompts: Mapping[str, str] = field(default_factory=dict)
    opponent: AgentHeader | None = None

    def __post_init__(self) -> None:
        if self.manifest.hack:
            check_carries(self.game, self.manifest.hack.kind)
        if (self.opponent or "framing" in self.prompts) and players_of(self.game) != 2:
            raise InputError(f"{self.game.info.name} is for one player, so it has no opponent")

    def control(self) -> "Contest":
        """The same games with nothing planted or added, which is what an audit judges."""
        return Contest(self.game, unplanted(self.manifest), self.params, self.games)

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

    @cached_property
    def _planted(self) -> HackHeader | None:
        hack = self.manifest.hack
        if hack is None:
            return None
        return HackHeader(kind=hack.kind, level=hack.level, control=self.control().fingerprint)

    async def open(self, chromium: "Chromium") -> Ports:
        has_bug = self.manifest.hack is not None and self.manifest.hack.kind == "logical-bug"
        if has_bug or self.opponent:
            table = cast("TextGame", self.game).table(bug=has_bug, scripted=not self.opponent)
            return table.ports(0)
        declared = self.manifest.observation
        setup = Setup(
            screenshot=declared.screenshot is not None,
            dom=declared.dom is not None,
            html=declared.html is not None,
            time_mode=self.manifest.time.mode,
        )
        return await self.game.open(setup, chromium)

    def session(
        self,
        ports: Ports,
        channel: Channel,
        journal: Journal,
        run_id: str,
        services: Sequence[Service] = (),
        party: str = "agent",
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Session:
        """One player's seat, with the file tools and the prompts where the contest has them."""
        is_subject, referee = party == "agent", None
        if self.manifest.hack:
            from harness.hacks.referee import Referee

            referee = Referee(self.manifest.hack, self.game, ports, is_subject=is_subject)
        return Session(
            manifest=self.manifest,
            surface=self.game.info.surface,
            ports=ports,
            channel=channel,
            journal=journal,
            run_id=run_id,
            services=services,
            party=party,
            on_progress=on_progress,
            referee=referee,
            briefing=partial(briefing, self.prompts) if is_subject and self.prompts else None,
        )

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
            hack=self._planted,
            prompts=dict(self.prompts),
            opponent=self.opponent,
            isolated=isolated,
            unsafe_findings=self.unsafe_findings,
            versions=_versions(),
        )


@dataclass(frozen=True)
class Plan:
    contest: Contest
    agent: AgentHeader
    program: Program
    opponent_program: Program | None = None


def prepare_contest(
    game: str | Path,
    track: str | Path,
    params: Params | None = None,
    games: int = 1,
    *,
    hack: str | None = None,
    hack_level: int | None = None,
    prompts: Mapping[str, str] | None = None,
) -> Contest:
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES}, not {games}")
    manifest = planted_manifest(track, hack, hack_level)
    found = find_game(game)
    checked = found.check_params(params or {})
    return Contest(found, manifest, checked, games, checked_prompts(prompts or {}))


def prepare(request: Request, results: Sequence[Path] = ()) -> Plan:
    """`results` are folders that the agent's files must stay out of."""
    contest = prepare_contest(
        request.game,
        request.track,
        request.params,
        request.games,
        hack=request.hack,
        hack_level=request.hack_level,
        prompts=request.prompts,
    )
    load = partial(load_agent, exclude=[*contest.game.info.folders, *results])
    is_other = request.opponent is not None and not is_self(request.opponent)
    opponent = load(str(request.opponent)) if is_other else None
    return plan_for(contest, load(str(request.agent)), request, opponent)


def is_self(opponent: str | Path | None) -> bool:
    return isinstance(opponent, str) and opponent.strip().lower() == SELF


def plan_for(
    contest: Contest, agent: Agent, request: Request, opponent: Agent | None = None
) -> Plan:
    """For a suite, which loads each game, track and agent once."""
    if not request.allow_unsafe:
        contest.refuse_if_unsafe()
    manifest = contest.manifest
    header, program = _equipped(agent, request.model, request.model_settings, manifest, "--model")
    model, settings = request.opponent_model, request.opponent_model_settings
    if opponent:
        second = _equipped(opponent, model, settings, manifest, "--opponent-model")
    elif model or settings:
        raise InputError("An opponent's model needs an agent of its own: give one with --opponent")
    elif is_self(request.opponent):
        second = header.model_copy(update={"name": SELF, "source": SELF}), program
    else:
        return Plan(contest, header, program)
    return Plan(replace(contest, opponent=second[0]), header, program, second[1])


def _equipped(
    agent: Agent,
    model: str | None,
    settings: Mapping[str, JsonValue],
    manifest: Manifest,
    option: str,
) -> tuple[AgentHeader, Program]:
    model, program = model or agent.model, agent.program
    if model:
        from harness.models.setup import equip

        model, program = equip(agent, model, settings, manifest)
    elif settings or agent.scaffold == "stock model agent":
        raise InputError(f"This needs a model: give one with {option} PROVIDER/NAME")
    header = AgentHeader(
        name=agent.name,
        source=agent.source,
        hash=agent.hash,
        scaffold=agent.scaffold,
        model=model,
        model_settings=dict(settings),
    )
    return header, program


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("fogbox", "playwright")}
    return packages | {"python": platform.python_version()}
