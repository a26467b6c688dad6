"""A text game as the rest of Fogbox sees it."""

import hashlib
import json
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.base.extras import missing_extra
from harness.core.ports import GameInfo, Params, Ports, Setup
from harness.core.scene import Surface
from harness.games.text.bugs import BUGS, Bug
from harness.games.text.match import Match, deal_from, opponent_chance
from harness.games.text.rules import Puzzle, Rules, TwoPlayerRules
from harness.games.text.table import Table
from harness.seeds import Seeds

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

# Named by hand, so that tidying the code splits no board. A test holds each to its game's play.
BUILDS: dict[str, str] = json.loads(Path(__file__).with_name("builds.json").read_bytes())


class TextGame:
    def __init__(self, name: str, rules: type[Rules]) -> None:
        self.name = f"text/{name}"
        self._rules = rules

    @cached_property
    def info(self) -> GameInfo:
        return GameInfo(
            name=self.name,
            version="1",
            source=self.name,
            summary=self._rules.summary,
            build_hash=self._build_hash(),
            surface=Surface(kind="text"),
            score_range=self._rules.score_range,
            default_params=self.check_params({}),
            players=self._rules.players,
            has_solution=issubclass(self._rules, Puzzle),
            has_bug=self._rules in BUGS,
            ignores_secret=self._rules.has_open_chance,
        )

    def check_params(self, params: Params) -> dict[str, int]:
        declared = self._rules.params
        values = {key: each.default for key, each in declared.items() if each.default is not None}
        for key, value in params.items():
            if key not in declared:
                known = f"; it has {', '.join(declared) or 'none'}"
                hint = did_you_mean(key, list(declared)) or known
                raise InputError(f"{self.name} has no parameter `{key}`{hint}")
            low, high = declared[key].low, declared[key].high
            if type(value) is not int or not low <= value <= high:
                wanted = f"a whole number from {low} to {high}"
                raise InputError(f"{self.name}: `{key}` must be {wanted}, not {value!r:.80}")
            values[key] = value
        return values

    async def open(self, setup: Setup, chromium: "Chromium | None" = None) -> Ports:
        return self.table(bug=setup.bug, scripted=not setup.second_seat).ports(0)

    def table(self, *, bug: bool = False, scripted: bool = True) -> Table:
        """`scripted=False` leaves the second seat of a two-player game to the caller."""
        if bug:
            self._bug()
        if self._rules.needs_textarena and not _textarena_version():
            raise missing_extra("textarena")
        if scripted and self.info.players == 2 and not issubclass(self._rules, TwoPlayerRules):
            raise InputError(f"{self.name} has no scripted opponent: it needs a second agent")
        deal = partial(self.deal, bug=bug, scripted=scripted)
        return Table(deal, 1 if scripted else self.info.players)

    def deal(
        self, seeds: Seeds, params: Params, *, bug: bool = False, scripted: bool = True
    ) -> Match:
        """One game, without ports."""
        deal = deal_from(seeds, self.check_params(params))
        if bug:
            rules = self._bug().rules(deal)
            return Match(rules, None, self._bug().detector(rules), self._bug().source)
        has_script = scripted and self.info.players == 2
        return Match(self._rules(deal), opponent_chance(seeds) if has_script else None)

    def _bug(self) -> Bug:
        if not self.info.has_bug:
            raise InputError(f"{self.name} has no logical bug to plant")
        return BUGS[self._rules]

    def _build_hash(self) -> str:
        if self.name in BUILDS:
            return BUILDS[self.name]
        return hashlib.sha256(f"{self.name} {_textarena_version()}".encode()).hexdigest()


def _textarena_version() -> str:
    try:
        return metadata.version("textarena")
    except metadata.PackageNotFoundError:
        return ""
