"""The format of a suite file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Field, JsonValue, PlainValidator, Tag

from harness.base.declared import StrictModel
from harness.runner.scenario import MAX_GAMES
from harness.suite.experiment import ExperimentKeys, Hacks, as_list
from harness.suite.folder import MAX_REPEATS, MAX_SEEDS


def _listed(key: str | None = None) -> BeforeValidator:
    """A validator that takes one item for a list of one, and a bare name for `{key: name}`."""

    def convert(value: Any) -> Any:
        items = [str(item) if type(item) is int else item for item in as_list(value)]
        return [{key: item} if key and isinstance(item, str) else item for item in items]

    return BeforeValidator(convert)


Name = Annotated[str, Field(min_length=1, max_length=4000, pattern=r"^[^\x00]*$")]


# A stock name or a file, or else a manifest written in place.
Track = Annotated[
    Annotated[Name, Tag("name")] | Annotated[dict[str, Any], Tag("inline")],
    Discriminator(lambda value: "inline" if isinstance(value, dict) else "name"),
]


def _checked_seeds(value: Any) -> list[int] | int:
    if not isinstance(value, list):
        if type(value) is not int or not 1 <= value <= MAX_SEEDS:
            raise ValueError(f"expected a count from 1 to {MAX_SEEDS:,}, or a list of seeds")
        return value
    if not value or any(type(seed) is not int or seed < 0 for seed in value):
        raise ValueError("expected a list of whole numbers from 0 up")
    if len(set(value)) < len(value):
        raise ValueError("a seed is listed twice; `repeats` plays each seed several times")
    return value


class ModelChoice(StrictModel):
    model: str | None = Field(None, pattern=r"^[^/\s]+/\S+$")
    model_settings: dict[str, JsonValue] = {}


class RunSettings(ModelChoice):
    """Settings for the whole suite or for one agent, whose own win."""

    games_per_run: int | None = Field(None, ge=1, le=MAX_GAMES)


class SuiteGame(StrictModel):
    game: Name
    params: dict[str, JsonValue] = {}
    hacks: Hacks | None = None
    max_steps: int | None = Field(None, ge=1)


class SuiteAgent(RunSettings):
    agent: Name
    name: str | None = Field(None, min_length=1, max_length=100)


class OpponentSpec(ModelChoice):
    agent: Name


def _as_opponent(value: Any) -> Any:
    return {"agent": value} if isinstance(value, str) else value


class SuiteSpec(RunSettings, ExperimentKeys):
    games: Annotated[list[SuiteGame], _listed("game")] = Field(min_length=1)
    tracks: Annotated[list[Track], _listed()] = Field(min_length=1)
    agents: Annotated[list[SuiteAgent], _listed("agent")] = Field(min_length=1)
    opponent: Annotated[OpponentSpec | None, BeforeValidator(_as_opponent)] = None
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False)
    seeds: Annotated[list[int] | int, PlainValidator(_checked_seeds)]
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)
    max_steps: int | None = Field(None, ge=1)
