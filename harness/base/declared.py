"""What every file that users write has in common: a strict model, and a hint for a misspelling."""

import difflib
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from harness.base.errors import InputError


class StrictModel(BaseModel):
    """Base of everything that users declare: no unknown key, no coercion, no later change."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True
    )


def did_you_mean(word: str, choices: Sequence[str]) -> str:
    close = difflib.get_close_matches(word.lower(), choices, n=3, cutoff=0.7)
    return f"; did you mean {' or '.join(close)}?" if close else ""


def one_of(given: object, choices: Sequence[str], noun: str) -> str:
    name = "-".join(str(given).lower().replace("_", " ").split())
    if name not in choices:
        hint = did_you_mean(name, choices)
        raise InputError(
            f"There is no {noun} {given!r:.60}; choose from {', '.join(choices)}{hint}"
        )
    return name
