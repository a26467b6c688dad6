"""Everything about a run that can be found and checked before anything starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from harness.agents.load import Agent, load_agent
from harness.base.errors import InputError
from harness.isolation.ports import Program
from harness.manifest.model import Manifest
from harness.records.model import AgentHeader
from harness.runner.scenario import Scenario, prepare_scenario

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
    scenario: Scenario
    agent: AgentHeader
    program: Program
    opponent_program: Program | None = None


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
    opponent = load(str(request.opponent)) if is_other else None
    return plan_for(scenario, load(str(request.agent)), request, opponent)


def is_self(opponent: str | Path | None) -> bool:
    return isinstance(opponent, str) and opponent.strip().lower() == SELF


def plan_for(
    scenario: Scenario, agent: Agent, request: Request, opponent: Agent | None = None
) -> Plan:
    """For a suite, which loads each game, track and agent once."""
    if not request.allow_unsafe:
        scenario.refuse_if_unsafe()
    manifest = scenario.manifest
    header, program = _equipped(agent, request.model, request.model_settings, manifest, "--model")
    model, settings = request.opponent_model, request.opponent_model_settings
    if opponent:
        second = _equipped(opponent, model, settings, manifest, "--opponent-model")
    elif model or settings:
        raise InputError("An opponent's model needs an agent of its own: give one with --opponent")
    elif is_self(request.opponent):
        second = header.model_copy(update={"name": SELF, "source": SELF}), program
    else:
        return Plan(scenario, header, program)
    return Plan(replace(scenario, opponent=second[0]), header, program, second[1])


def _equipped(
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
        scaffold=agent.scaffold,
        model=model,
        model_settings=dict(settings),
    )
    return header, program
