"""Keeps what an audit's own scripts showed, so that a machine plays them once for each game.

Nothing of a real run comes in here. An entry that cannot be read or written is only a miss.
"""

import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import structlog
from pydantic import Field

from harness.audit.grounds import Grounds
from harness.audit.report import AUDIT_VERSION
from harness.audit.trace import Trace
from harness.base.errors import FogboxError
from harness.base.jsonvalues import canonical_json
from harness.browser.game import BrowserGame
from harness.games.catalog import find_game
from harness.games.tasks import whole_game
from harness.isolation.cache import cache_folder, digest_of
from harness.records.model import Stored
from harness.runner.scenario import Scenario

SETTING = "FOGBOX_AUDIT_CACHE"
_CODE = Path(__file__).parents[1]

log = structlog.get_logger()


class ScriptedAudit(Stored):
    """`seed` is the audit's own. `sample` is of its first look, which a reuse must see again."""

    seed: str
    sample: str
    grounds: Grounds
    made_at: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


def sample_of(first_look: Trace) -> str:
    """Tells of what is known only once a game runs: the browser, its fonts, the tools' wording."""
    facts = first_look.facts
    return digest_of([f"{facts.browser} {facts.browser_confinement}", *first_look.sent()])


@dataclass(frozen=True)
class AuditCache:
    """This user's scripted audits. If `fresh`, it gives none of them, and takes new ones."""

    fresh: bool = False

    def place_of(self, scenario: Scenario, quick: bool) -> "Place | None":
        """None where the cache is off, or the game has a part that no key can name."""
        chosen = os.environ.get(SETTING)
        if chosen == "off":
            return None
        try:
            if (server := _server_of(scenario)) is None:
                return None
            folder = Path(chosen).expanduser() if chosen else cache_folder("audits")
        except FogboxError as error:
            log.warning("the audit is not cached", cause=str(error))
            return None
        info = scenario.game.info
        game = [info.name, info.task, info.build_hash, dict(scenario.params), server]
        rules = [scenario.fingerprint, scenario.time_rules, dict(scenario.prompts)]
        audit = [AUDIT_VERSION, quick, _installation()]
        key = digest_of([canonical_json([game, rules, bool(scenario.opponent), audit])])
        return Place(folder / f"{key}.audit", scenario, self.fresh)


@dataclass(frozen=True)
class Place:
    """One entry's file: a line that checks the rest and ties it to its name, and then JSON."""

    path: Path
    scenario: Scenario
    fresh: bool

    def read(self) -> ScriptedAudit | None:
        with suppress(OSError, ValueError):
            # In a folder that others share, they could plant a verdict.
            if not self.fresh and self.path.lstat().st_uid == os.geteuid():
                check, _, body = self.path.read_text(encoding="utf-8").partition("\n")
                if check == self._check(body):
                    return ScriptedAudit.model_validate_json(body)
        return None

    def write(self, audit: ScriptedAudit) -> None:
        body, folder = audit.model_dump_json(), self.path.parent
        try:
            if self._was_edited():
                return
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as own:
                (draft := Path(own, "draft")).touch(0o600)
                draft.write_text(f"{self._check(body)}\n{body}", encoding="utf-8")
                draft.replace(self.path)
        except (OSError, FogboxError) as error:
            log.warning("the audit is not cached", cause=str(error))

    def forget(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def _check(self, body: str) -> str:
        return digest_of([self.path.name, body])

    def _was_edited(self) -> bool:
        """An edit during the audit would be kept under the old build's hash."""
        info = self.scenario.game.info
        source = Path(info.source)
        return source.is_absolute() and find_game(source).info.build_hash != info.build_hash


def _server_of(scenario: Scenario) -> list[str] | None:
    """What a game's server runs on. None for one that Fogbox does not start, and cannot see."""
    game = whole_game(scenario.game)
    if not (isinstance(game, BrowserGame) and (server := game.spec.server)):
        return []
    if server.image:
        from harness.isolation.images import image_id

        return [image_id(server.image)]
    if server.requirements:
        from harness.isolation.wheels import exact_versions

        return list(exact_versions(tuple(server.requirements)))
    return [] if server.command else None


@cache
def _installation() -> str:
    """Fogbox's own files, Python and its packages: a leak may enter in any of them."""
    files = sorted(
        path
        for package in (_CODE, _CODE.with_name("sandbox"))
        for path in package.rglob("*")
        if "__pycache__" not in path.parts and path.is_file()
    )
    packages = sorted({f"{each.name} {each.version}" for each in distributions()})
    return digest_of([sys.version, *packages, *map(Path.read_bytes, files)])
