"""Turns a suite file into checked plans, one for each game, track and agent."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from pathlib import Path

from harness.agents.load import Agent, load_agent, stock_agents
from harness.errors import InputError
from harness.games.catalog import FAMILIES, STOCK, find_game, stock_names
from harness.games.ports import Game, Params
from harness.manifest.load import STOCK_TRACKS, load_manifest
from harness.manifest.model import Manifest
from harness.records.model import Header
from harness.runner.plan import Contest, Plan, Request, plan_for
from harness.suite.identity import Identity, audit_key, identify
from harness.suite.spec import AgentSpec, SuiteSpec
from harness.yamlfile import did_you_mean, read_document

MAX_CELLS = 50_000
MAX_RUNS = 5_000_000


@dataclass(frozen=True)
class Pairing:
    """`header` is its runs', without id and seed; `audited` is the contest whose verdict holds."""

    plan: Plan
    header: Header
    audited: Contest

    @property
    def audit(self) -> str:
        info = self.audited.game.info
        return audit_key(info.name, info.build_hash, self.audited.params, self.audited.fingerprint)


@dataclass(frozen=True)
class Suite:
    pairings: list[Pairing]
    games: list[Game]
    seeds: int


def load_suite(path: Path, out: Path, *, allow_unsafe: bool = False) -> Suite:
    return _Expander(path, out, allow_unsafe).expand()


class _Expander:
    def __init__(self, path: Path, out: Path, allow_unsafe: bool) -> None:
        self._document = read_document(path)
        self._spec = self._document.validate(SuiteSpec)
        self._base = path.absolute().parent
        self._out = out
        self._allow_unsafe = allow_unsafe
        self._find_game = cache(find_game)

    def expand(self) -> Suite:
        spec, games, tracks = self._spec, self._games(), self._tracks()
        cells = len(games) * len(tracks) * len(spec.agents)
        if cells > MAX_CELLS or cells * spec.seeds > MAX_RUNS:
            limit = f"{MAX_CELLS:,} games x tracks x agents, and {MAX_RUNS:,} runs"
            raise self._document.error([], f"a suite may have {limit}")
        agents = self._agents([folder for game, _ in games for folder in game.info.folders])
        pairings: dict[Identity, Pairing] = {}
        for (game, params), manifest in product(games, tracks):
            contests = {1: Contest(game, manifest, params)}
            for index, (agent, request) in enumerate(agents):
                contest = contests.setdefault(
                    request.games, replace(contests[1], games=request.games)
                )
                with self._at("agents", index):
                    plan = plan_for(contest, agent, request)
                header = contest.header(plan.agent, 0).model_copy(update={"run_id": "", "seed": ""})
                # Patterns may overlap, and two tracks may allow the same.
                pairings.setdefault(identify(header), Pairing(plan, header, contests[1]))
        distinct = {id(game): game for game, _ in games}
        return Suite(list(pairings.values()), list(distinct.values()), spec.seeds)

    def _games(self) -> list[tuple[Game, Params]]:
        found = []
        builds: dict[str, Game] = {}
        for index, entry in enumerate(self._spec.games):
            with self._at("games", index):
                for source in self._game_sources(entry.game.strip()):
                    game = self._find_game(source)
                    self._check_game(game, builds.setdefault(game.info.name, game))
                    found.append((game, game.check_params(entry.params)))
        return found

    def _check_game(self, game: Game, namesake: Game) -> None:
        info = game.info
        if namesake.info.build_hash != info.build_hash:
            both = f"{namesake.info.source} and {info.source}"
            raise InputError(f"{both} are different games, both named {info.name}; rename one")
        if any(self._out.resolve().is_relative_to(folder) for folder in info.folders):
            raise InputError(f"{self._out} is inside this game, whose page could read the seeds")

    def _game_sources(self, name: str) -> list[str | Path]:
        path = self._path(name)
        if name.lower() in (folder.name for folder in STOCK.iterdir()):
            return [name]
        if (path / "game.yaml").exists():
            return [path.resolve()]
        family, slash, member = name.partition("/")
        is_stock = slash and family.lower() in FAMILIES
        if glob.has_magic(name):
            stock = [each for each in stock_names() if fnmatchcase(each.lower(), name.lower())]
            pattern = f"{Path(name).expanduser()}/game.yaml"
            specs = sorted(glob.glob(pattern, root_dir=self._base))  # noqa: PTH207
            if matches := [*stock, *((self._base / each).parent.resolve() for each in specs)]:
                return matches
            if not is_stock:
                raise InputError(f"{name} matches no game; `fogbox games` lists the stock games")
        if is_stock and member:
            return [name]
        if not path.exists():
            raise InputError(f"No stock game or folder {path}{did_you_mean(name, stock_names())}")
        return [path]

    def _tracks(self) -> list[Manifest]:
        found = []
        for index, name in enumerate(map(str.strip, self._spec.tracks)):
            with self._at("tracks", index):
                if name.lower() not in STOCK_TRACKS and not self._path(name).exists():
                    hint = did_you_mean(name, STOCK_TRACKS)
                    raise InputError(f"No stock track or file {self._path(name)}{hint}")
                found.append(
                    load_manifest(name if name.lower() in STOCK_TRACKS else self._path(name))
                )
        return found

    def _agents(self, game_folders: list[Path]) -> list[tuple[Agent, Request]]:
        found = []
        for index, entry in enumerate(self._spec.agents):
            source, path = entry.agent.strip(), self._path(entry.agent.strip())
            with self._at("agents", index):
                if source.lower() not in stock_agents() and not source.lower().startswith("model:"):
                    if not path.exists():
                        hint = did_you_mean(source, stock_agents())
                        raise InputError(f"No stock agent or file {path}{hint}")
                    source = str(path)
                agent = load_agent(source, exclude=[*game_folders, self._out])
            found.append(
                (replace(agent, name=entry.name or agent.name), self._request(entry, agent))
            )
        return found

    def _request(self, entry: AgentSpec, agent: Agent) -> Request:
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

    def _path(self, name: str) -> Path:
        return self._base / Path(name).expanduser()

    @contextmanager
    def _at(self, *location: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._document.error(location, str(error)) from None
