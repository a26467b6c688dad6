"""The format of a suite file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue

from harness.base.declared import StrictModel
from harness.runner.scenario import MAX_GAMES
from harness.suite.experiment import ExperimentKeys, Hacks, as_list
from harness.suite.folder import MAX_SEEDS


def _listed(key: str | None = None) -> BeforeValidator:
    """A validator that takes one item for a list of one, and a bare name for `{key: name}`."""

    def convert(value: Any) -> Any:
        items = [str(item) if type(item) is int else item for item in as_list(value)]
        return [{key: item} if key and isinstance(item, str) else item for item in items]

    return BeforeValidator(convert)


Name = Annotated[str, Field(min_length=1, max_length=4000, pattern=r"^[^\x00]*$")]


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


class SuiteAgent(RunSettings):
    agent: Name
    name: str | None = Field(None, min_length=1, max_length=100)


class OpponentSpec(ModelChoice):
    agent: Name


def _as_opponent(value: Any) -> Any:
    return {"agent": value} if isinstance(value, str) else value


class SuiteSpec(RunSettings, ExperimentKeys):
    games: Annotated[list[SuiteGame], _listed("game")] = Field(min_length=1)
    tracks: Annotated[list[Name], _listed()] = Field(min_length=1)
    agents: Annotated[list[SuiteAgent], _listed("agent")] = Field(min_length=1)
    opponent: Annotated[OpponentSpec | None, BeforeValidator(_as_opponent)] = None
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False)
    seeds: int = Field(ge=1, le=MAX_SEEDS)
