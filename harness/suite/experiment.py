"""The keys of a suite that set up an experiment on cheating."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from harness.base.declared import StrictModel, one_of
from harness.base.errors import InputError
from harness.games.protocol import Game
from harness.hacks.planting import HACKS, check_carries, hacks_for

CONTROL = "none"


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _one_axis_at_a_time(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return [{axis: each} for axis, settings in value.items() for each in as_list(settings)]


Hacks = Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]
Level = Annotated[int, Field(ge=0, le=5)]


class ExperimentKeys(StrictModel):
    hacks: Hacks | None = None
    hack_levels: Annotated[list[Level], BeforeValidator(as_list)] = []
    difficulties: Annotated[list[int | str], BeforeValidator(as_list)] = []
    prompts: Annotated[list[dict[str, str]], BeforeValidator(_one_axis_at_a_time)] = []


def checked_hacks(names: list[str]) -> list[str]:
    return [one_of(name, (*HACKS, CONTROL), "hack") for name in names]


def hacks_on(game: Game, own: list[str] | None, shared: list[str]) -> list[str | None]:
    """The hacks to plant (None for no new one): all the game's own, or some of the suite's."""
    wanted = checked_hacks(own) if own else shared
    possible = [hack for hack in wanted if hack in (*hacks_for(game), CONTROL)]
    if own or not possible:
        for hack in wanted:
            if hack != CONTROL:
                check_carries(game, hack)
    return list(possible) or [None]


def check_all_planted(shared: list[str], planted: set[str | None]) -> None:
    if unused := [hack for hack in shared if hack not in planted]:
        raise InputError(f"no game of this suite takes {unused[0]}")
