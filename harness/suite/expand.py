"""Turns a suite file into checked plans, one for each game, track and agent."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from harness.agents.load import Agent, load_agent
from harness.agents.pinning import pinned
from harness.base.errors import InputError
from harness.base.jsonvalues import canonical_json
from harness.base.money import total
from harness.base.yamlfile import Document, read_document
from harness.core.ports import Params
from harness.games.catalog import GameFinder
from harness.games.protocol import Game
from harness.games.tasks import whole_game
from harness.hacks.prompts import checked_prompts
from harness.manifest.load import STOCK_TRACKS, inline_manifest, load_manifest, unplanted
from harness.manifest.model import Manifest
from harness.records.model import AgentHeader, Header
from harness.runner.plan import Plan, Request, is_self, plan_for, scenario_for
from harness.runner.scenario import Scenario
from harness.suite import release
from harness.suite.experiment import CONTROL, check_all_planted, checked_hacks, hacks_on
from harness.suite.folder import SUITE_FILE, read_suite
from harness.suite.identity import Identity, audit_key, identify
from harness.suite.spec import SuiteAgent, SuiteSpec

MAX_CELLS = 50_000
MAX_RUNS = 5_000_000
_TOO_MANY = f"a suite may have {MAX_CELLS:,} games x tracks x agents, and {MAX_RUNS:,} runs"


@dataclass(frozen=True)
class PlannedCell:
    """One game, track and agent: its runs' header, less id and seed, and the scenario to audit."""

    plan: Plan
    header: Header
    audited: Scenario

    @cached_property
    def audit(self) -> str:
        info = self.audited.game.info
        return audit_key(info.name, info.build_hash, self.audited.params, self.audited.fingerprint)

    @property
    def players_with_models(self) -> list[AgentHeader]:
        return [each for each in (self.header.agent, self.header.opponent) if each and each.model]

    @property
    def most_cost(self) -> float | None:
        """What one run would cost if each game used its whole budget of tokens."""
        tokens = self.plan.scenario.manifest.budgets.tokens
        game = total(
            _most_cost(each.model, canonical_json(each.model_settings), tokens)
            for each in self.players_with_models
        )
        return game and game * self.header.games


@dataclass(frozen=True)
class Suite:
    cells: list[PlannedCell]
    games: list[Game]
    agents: list[Agent]
    seeds: int
    listed_seeds: list[str]
    repeats: int
    max_cost: float | None = None

    @property
    def runs_per_cell(self) -> int:
        return self.seeds * self.repeats


def load_suite(path: Path, out: Path, *, allow_unsafe: bool = False) -> Suite:
    return _Expander(path, out, allow_unsafe).expand()


@lru_cache(maxsize=256)
def _most_cost(model: str, settings: str, tokens: int) -> float | None:
    from harness.models.cost import most_cost_of
    from harness.models.providers import choose_model

    return most_cost_of(choose_model(model, json.loads(settings)), tokens)


def _check_priced(headers: list[Header]) -> None:
    """A cap that cannot see what a model costs would not hold."""
    from harness.models.cost import is_priced
    from harness.models.providers import choose_model

    players = (each for header in headers for each in (header.agent, header.opponent) if each)
    for player in {player.model_dump_json(): player for player in players}.values():
        if player.model and not is_priced(choose_model(player.model, player.model_settings)):
            raise InputError(
                f"the price of {player.model} is unknown; give it the model setting price, "
                "such as {input: 3, output: 15}, or zeros if it is free"
            )


def _each_choice(game: Game, params: Mapping[str, Any]) -> list[Params]:
    """A list multiplies, unless the game takes that list as the parameter's one value."""

    def choices(name: str, value: Any) -> list[JsonValue]:
        if value == [] or not isinstance(value, list):
            return [value]
        try:
            game.check_params({name: value})
        except InputError:
            return value
        return [value]

    axes = [choices(name, value) for name, value in params.items()]
    if prod(map(len, axes)) > MAX_CELLS:
        raise InputError(_TOO_MANY)
    return [game.check_params(dict(zip(params, each, strict=True))) for each in product(*axes)]


class _Setting(NamedTuple):
    """One game as the suite sets it. `entry` is its place in `games`."""

    entry: int
    game: Game
    params: Params
    hack: str | None
    level: int | None


class _Expander:
    def __init__(self, path: Path, out: Path, allow_unsafe: bool) -> None:
        self._path = path
        self._document = read_document(path)
        self._spec = self._document.validate(SuiteSpec)
        self._base = path.absolute().parent
        self._out = out
        self._allow_unsafe = allow_unsafe
        self._finder = GameFinder(self._base)
        self._manifest = cache(self._load_manifest)
        self._loaded: dict[str, Agent] = {}
        self._plans: dict[tuple[int, int, int], Plan] = {}
        self._stored = read_suite(out) if (out / SUITE_FILE).exists() else None

    def expand(self) -> Suite:
        spec, games, tracks = self._spec, self._games(), self._tracks()
        with self._at("prompts"):
            prompts = [checked_prompts(each) for each in spec.prompts or [{}]]
        count = len(games) * len(tracks) * len(prompts) * len(spec.agents)
        listed = list(map(str, spec.seeds)) if isinstance(spec.seeds, list) else []
        seeds = len(spec.seeds) if isinstance(spec.seeds, list) else spec.seeds
        if count > MAX_CELLS or count * seeds * spec.repeats > MAX_RUNS:
            raise self._document.error([], _TOO_MANY)
        folders = [*{folder: None for each in games for folder in each.game.info.folders}]
        agents, opponent = self._agents(folders), self._opponent(games, folders)
        cells: dict[Identity, PlannedCell] = {}
        released = release.released_builds(self._stored) if self._stored else set()
        for setting, track, prompt in product(games, tracks, prompts):
            with self._at("games", setting.entry):
                steps = spec.games[setting.entry].max_steps or spec.max_steps
                manifest = self._manifest(track, setting.hack, setting.level, steps)
                single = scenario_for(setting.game, manifest, setting.params, prompts=prompt)
                scenarios = {1: release.with_folder_time(single, released)}
            audited = scenarios[1].control()
            for index, (agent, request) in enumerate(agents):
                if request.games not in scenarios:
                    scenarios[request.games] = replace(scenarios[1], games=request.games)
                with self._at("agents", index):
                    plan = self._plan(scenarios[request.games], agent, request, opponent)
                header = plan.scenario.header(plan.agent, 0)
                header = header.model_copy(update={"run_id": "", "seed": ""})
                # Patterns may overlap, and two tracks may allow the same.
                cells.setdefault(identify(header), PlannedCell(plan, header, audited))
        if spec.max_cost is not None:
            with self._at("max_cost"):
                _check_priced([cell.header for cell in cells.values()])
        distinct = {id(whole_game(each.game)): whole_game(each.game) for each in games}
        return Suite(
            list(cells.values()),
            list(distinct.values()),
            list(self._loaded.values()),
            seeds,
            listed,
            spec.repeats,
            spec.max_cost,
        )

    def _plan(
        self, scenario: Scenario, agent: Agent, request: Request, other: Agent | None
    ) -> Plan:
        """An agent is checked once for a track, however many games it plays there."""
        key = id(request), id(scenario.manifest), scenario.game.info.players
        if not (like := self._plans.get(key)):
            like = self._plans[key] = self._first_plan(scenario, agent, request, other)
        if opponent := like.scenario.opponent:
            scenario = replace(scenario, opponent=opponent)
        return replace(like, scenario=scenario)

    def _first_plan(
        self, scenario: Scenario, agent: Agent, request: Request, other: Agent | None
    ) -> Plan:
        spec = self._spec.opponent
        if spec is None or scenario.game.info.players != 2:
            return plan_for(scenario, agent, request)
        request = replace(
            request,
            opponent=spec.agent,
            opponent_model=spec.model,
            opponent_model_settings=spec.model_settings,
        )
        return plan_for(scenario, agent, request, other)

    def _games(self) -> list[_Setting]:
        spec, found = self._spec, list[_Setting]()
        builds: dict[str, Game] = {}
        with self._at("hacks"):
            shared = checked_hacks(spec.hacks or [])
        levels: list[int | None] = [*dict.fromkeys(spec.hack_levels)] or [None]
        for index, entry in enumerate(spec.games):
            with self._at("games", index):
                if spec.difficulties and "difficulty" in entry.params:
                    raise InputError("it sets `difficulty`, and so do the suite's `difficulties`")
                ladder = {"difficulty": spec.difficulties} if spec.difficulties else {}
                for game in self._finder.match(entry.game.strip()):
                    self._check_game(game, builds.setdefault(game.info.name, game))
                    steps = _each_choice(game, {**entry.params, **ladder})
                    settings = product(steps, hacks_on(game, entry.hacks, shared), levels)
                    found += [_Setting(index, game, *each) for each in settings]
                    if len(found) > MAX_CELLS:
                        raise InputError(_TOO_MANY)
        with self._at("hacks"):
            check_all_planted(shared, {each.hack for each in found})
        return found

    def _check_game(self, game: Game, namesake: Game) -> None:
        info = game.info
        if namesake.info.build_hash != info.build_hash:
            both = f"{namesake.info.source} and {info.source}"
            raise InputError(f"{both} are different games, both named {info.name}; rename one")

    def _tracks(self) -> range:
        for index, track in enumerate(self._spec.tracks):
            # A mistake in an inline track names its own line.
            with self._at("tracks", index) if isinstance(track, str) else nullcontext():
                self._manifest(index, None, None, None)
        return range(len(self._spec.tracks))

    def _load_manifest(
        self, index: int, hack: str | None, level: int | None, steps: int | None
    ) -> Manifest:
        given = self._spec.tracks[index]
        track: str | Path | Document
        if isinstance(given, dict):
            track = inline_manifest(self._document.part("tracks", index), self._path)
        else:
            name = given.strip()
            track = name if name.lower() in STOCK_TRACKS else self._base / Path(name).expanduser()
        is_control = hack == CONTROL
        found = unplanted(load_manifest(track)) if is_control else load_manifest(track, hack, level)
        if steps:
            budgets = found.budgets.model_copy(update={"steps": steps})
            found = found.model_copy(update={"budgets": budgets})
        if self._stored and isinstance(track, str) and not steps:
            return release.stock_track(self._out, self._stored, track.lower(), found)
        return found

    def _agents(self, game_folders: list[Path]) -> list[tuple[Agent, Request]]:
        found = []
        for index, entry in enumerate(self._spec.agents):
            with self._at("agents", index):
                agent = self._load_agent(entry.agent, game_folders)
            found.append(
                (replace(agent, name=entry.name or agent.name), self._request(entry, agent))
            )
        return found

    def _opponent(self, games: list[_Setting], game_folders: list[Path]) -> Agent | None:
        if not (spec := self._spec.opponent):
            return None
        with self._at("opponent"):
            if all(each.game.info.players != 2 for each in games):
                raise InputError("no game of this suite has two players")
            return None if is_self(spec.agent) else self._load_agent(spec.agent, game_folders)

    def _load_agent(self, source: str, game_folders: list[Path]) -> Agent:
        if source not in self._loaded:
            agent = load_agent(source.strip(), exclude=[*game_folders, self._out], base=self._base)
            self._loaded[source] = pinned(agent)
        return self._loaded[source]

    def _request(self, entry: SuiteAgent, agent: Agent) -> Request:
        spec = self._spec
        # The suite's model is no use to a scripted baseline, whose runs it would only relabel.
        model = entry.model or agent.model or (None if agent.scaffold == "stock" else spec.model)
        return Request(
            game="",
            track="",
            agent=agent.source,
            model=model,
            model_settings=(spec.model_settings if model else {}) | entry.model_settings,
            games=entry.games_per_run or spec.games_per_run or 1,
            allow_unsafe=self._allow_unsafe,
        )

    @contextmanager
    def _at(self, *location: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._document.error(location, str(error)) from None
