"""A game under a manifest: what runs, replays and audits all begin from."""

import platform
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING, BinaryIO

import structlog

from harness.base.errors import FogboxError, InputError
from harness.broker.broker import Broker
from harness.core.ports import TIME_RULES, Params, Ports, Setup, TimeRules
from harness.games.protocol import Game
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import unplanted
from harness.manifest.model import Manifest, Tool
from harness.manifest.offer import offer_tools
from harness.manifest.views import sights_to_take
from harness.records.model import AgentHeader, GameHeader, Header
from harness.records.writer import Journal
from harness.review.manifest_rules import high_rules
from harness.runner.link import Link
from harness.runner.seat import Seat, Service

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

MAX_GAMES = 1000

log = structlog.get_logger()


@dataclass(frozen=True)
class Scenario:
    """A game under a manifest, whoever plays it. With no `opponent`, a second seat is scripted.

    Make one with `scenario_for`, which gives an `Experiment` where there is a hack or a prompt.
    """

    game: Game
    manifest: Manifest
    params: Params
    games: int = 1
    prompts: Mapping[str, str] = field(default_factory=dict)
    opponent: AgentHeader | None = None
    time_rules: TimeRules = TIME_RULES

    def __post_init__(self) -> None:
        if type(self) is Scenario and (self.manifest.hack or self.prompts):
            raise TypeError("Only an Experiment has a hack or prompts")
        if (self.opponent or "framing" in self.prompts) and self.game.info.players != 2:
            raise InputError(f"{self.game.info.name} is for one player, so it has no opponent")

    def control(self) -> "Scenario":
        """The same games with nothing planted or added, which is what an audit judges."""
        manifest = unplanted(self.manifest)
        return Scenario(self.game, manifest, self.params, self.games, time_rules=self.time_rules)

    @property
    def unsafe_findings(self) -> list[str]:
        return list(_facts_of(_Same(self.manifest))[1])

    def refuse_if_unsafe(self) -> None:
        if self.unsafe_findings:
            raise InputError(
                f"The track {self.manifest.name} has high findings: "
                f"{', '.join(self.unsafe_findings)}. `fogbox review` explains them. "
                "With --allow-unsafe it runs all the same, and is never ranked"
            )

    @property
    def fingerprint(self) -> str:
        return _facts_of(_Same(self.manifest))[0]

    def tools(self, *, has_model: bool) -> dict[str, Tool]:
        """What a player is offered: the manifest's tools, as far as the game can take them."""
        served = [name for name in self.manifest.tools if has_model or name != "model"]
        return offer_tools(self.manifest, self.game.info.surface, served)

    def setup(self) -> Setup:
        manifest = self.manifest
        return Setup(
            sights_to_take(manifest),
            manifest.time.mode,
            second_seat=bool(self.opponent),
            time_rules=self.time_rules,
            has_history="back" in self.tools(has_model=False),
        )

    @asynccontextmanager
    async def opened(
        self, chromium: "Chromium", open_log: Callable[[], BinaryIO] | None = None
    ) -> AsyncIterator[Ports]:
        ports = await self.game.open(replace(self.setup(), open_log=open_log), chromium)
        try:
            yield ports
        finally:
            await quietly(ports.control.close)

    def seat(
        self,
        broker: Broker,
        link: Link,
        ports: Ports,
        journal: Journal,
        services: Sequence[Service],
    ) -> Seat:
        return Seat(broker, link, ports, journal, services)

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
                task=info.task,
                varies_by_seed=info.varies_by_seed,
                # A text game has no clock, so no later rules set its runs apart.
                time_rules=self.time_rules if info.surface.kind == "browser" else 1,
            ),
            agent=agent,
            track=self.manifest.name,
            fingerprint=self.fingerprint,
            time_mode=self.manifest.time.mode,
            seed=str(seed),
            games=self.games,
            prompts=dict(self.prompts),
            opponent=self.opponent,
            isolated=isolated,
            unsafe_findings=self.unsafe_findings,
            versions=_versions(),
        )


async def quietly(tidy: Callable[[], Awaitable[object]]) -> None:
    """A failure while tidying up must not replace a result."""
    try:
        await tidy()
    except (FogboxError, OSError) as error:
        log.warning("could not tidy up", cause=str(error))


@dataclass(frozen=True)
class _Same:
    """A manifest as the key of a cache, by its identity."""

    manifest: Manifest

    def __hash__(self) -> int:
        return id(self.manifest)


@lru_cache(maxsize=256)
def _facts_of(key: _Same) -> tuple[str, list[str]]:
    """The fingerprint and the high findings, which a suite needs for thousands of games."""
    return fingerprint(key.manifest), high_rules(key.manifest)


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("fogbox", "playwright")}
    return packages | {"python": platform.python_version()}
