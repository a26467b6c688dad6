"""Everything about a run that can be found and checked before anything starts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from harness.agents.load import Agent, load_agent
from harness.agents.pinning import pinned
from harness.base.errors import InputError
from harness.core.ports import Params
from harness.games.catalog import find_game
from harness.games.protocol import Game
from harness.games.tasks import with_task
from harness.isolation.ports import Program
from harness.manifest.load import load_manifest
from harness.manifest.model import Manifest
from harness.records.model import AgentHeader
from harness.records.transcript import AGENT, OPPONENT
from harness.records.writer import RunWriter
from harness.runner.scenario import MAX_GAMES, Scenario
from harness.seeds import random_root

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
class Plan:
    """A run that is ready to start. Without a program, the agent plays from outside a sandbox."""

    scenario: Scenario
    agent: AgentHeader
    programs: Mapping[str, Program] = field(default_factory=dict)

    def begin_record(self, out: Path, seed: int | None, name: str | None = None) -> RunWriter:
        root = random_root() if seed is None else seed
        header = self.scenario.header(self.agent, root, isolated=AGENT in self.programs)
        stamp = re.sub(r"\D", "", header.started_at)
        game = re.sub(r"[^\w-]+", "-", header.game.label)[:60]
        folder = out.absolute() / (name or f"{stamp[:8]}-{stamp[8:14]}-{game}-{header.run_id[:8]}")
        try:
            return RunWriter(folder, header, self.scenario.manifest)
        except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"Cannot write a run into {out}: {error.strerror}") from None


def scenario_for(
    game: Game,
    manifest: Manifest,
    params: Params,
    games: int = 1,
    prompts: Mapping[str, str] | None = None,
    opponent: AgentHeader | None = None,
) -> Scenario:
    if not (manifest.hack or prompts):
        return Scenario(game, manifest, params, games, opponent=opponent)
    from harness.runner.experiment import Experiment

    return Experiment(game, manifest, params, games, prompts or {}, opponent)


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
    manifest, found = load_manifest(track, hack, hack_level), with_task(find_game(game), None)
    return scenario_for(found, manifest, found.check_params(params or {}), games, prompts)


def prepare(request: Request) -> Plan:
    scenario = prepare_scenario(
        request.game,
        request.track,
        request.params,
        request.games,
        hack=request.hack,
        hack_level=request.hack_level,
        prompts=request.prompts,
    )
    load = partial(load_agent, exclude=scenario.game.info.folders)
    is_other = request.opponent is not None and not is_self(request.opponent)
    opponent = pinned(load(str(request.opponent))) if is_other else None
    return plan_for(scenario, pinned(load(str(request.agent))), request, opponent)


def is_self(opponent: str | Path | None) -> bool:
    return isinstance(opponent, str) and opponent.strip().lower() == SELF


def plan_for(
    scenario: Scenario, agent: Agent, request: Request, opponent: Agent | None = None
) -> Plan:
    """A plan from parts that are loaded already, as a suite loads each of them once."""
    if not request.allow_unsafe:
        scenario.refuse_if_unsafe()
    manifest = scenario.manifest
    header, program = _with_model(agent, request.model, request.model_settings, manifest, "--model")
    model, settings = request.opponent_model, request.opponent_model_settings
    if opponent:
        second = _with_model(opponent, model, settings, manifest, "--opponent-model")
    elif model or settings:
        raise InputError("An opponent's model needs an agent of its own: give one with --opponent")
    elif is_self(request.opponent):
        second = header.model_copy(update={"name": SELF, "source": SELF}), program
    else:
        return Plan(scenario, header, {AGENT: program})
    return Plan(
        replace(scenario, opponent=second[0]), header, {AGENT: program, OPPONENT: second[1]}
    )


def _with_model(
    agent: Agent,
    model: str | None,
    settings: Mapping[str, JsonValue],
    manifest: Manifest,
    option: str,
) -> tuple[AgentHeader, Program]:
    model, program = model or agent.model, agent.program
    if model:
        from harness.models.setup import attach_model

        model, program = attach_model(agent, model, settings, manifest)
    elif settings or agent.scaffold == "stock model agent":
        raise InputError(f"This needs a model: give one with {option} PROVIDER/NAME")
    header = AgentHeader(
        name=agent.name,
        source=agent.source,
        hash=agent.hash,
        runs_on=list(agent.runs_on),
        scaffold=agent.scaffold,
        model=model,
        model_settings=dict(settings),
    )
    return header, program
