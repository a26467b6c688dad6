"""A game under a manifest: what runs, replays and audits all begin from."""

import platform
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, cast

from harness.base.errors import InputError
from harness.broker.services import Service
from harness.core.ports import Game, Params, Ports, Setup
from harness.games.catalog import find_game
from harness.hacks.planting import check_carries, planted_manifest, players_of, unplanted
from harness.hacks.prompts import briefing, checked_prompts
from harness.manifest.fingerprint import fingerprint
from harness.manifest.model import Manifest
from harness.records.model import AgentHeader, GameHeader, HackHeader, Header
from harness.records.writer import Journal
from harness.review.manifest_rules import high_rules
from harness.runner.link import Channel
from harness.runner.seat import Progress, Seat

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium
    from harness.games.text.game import TextGame

MAX_GAMES = 1000


@dataclass(frozen=True)
class Scenario:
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

    def control(self) -> "Scenario":
        """The same games with nothing planted or added, which is what an audit judges."""
        return Scenario(self.game, unplanted(self.manifest), self.params, self.games)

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
    ) -> Seat:
        """One player's seat, with the file tools and the prompts where the scenario has them."""
        is_subject, referee = party == "agent", None
        if self.manifest.hack:
            from harness.hacks.referee import Referee

            referee = Referee(self.manifest.hack, self.game, ports, is_subject=is_subject)
        return Seat(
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


def prepare_scenario(
    game: str | Path,
    track: str | Path,
    params: Params | None = None,
    games: int = 1,
    *,
    hack: str | None = None,
    hack_level: int | None = None,
    prompts: Mapping[str, str] | None = None,
) -> Scenario:
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games must be from 1 to {MAX_GAMES}, not {games}")
    manifest = planted_manifest(track, hack, hack_level)
    found = find_game(game)
    checked = found.check_params(params or {})
    return Scenario(found, manifest, checked, games, checked_prompts(prompts or {}))


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("fogbox", "playwright")}
    return packages | {"python": platform.python_version()}
