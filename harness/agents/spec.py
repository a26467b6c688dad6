"""The format of agent.yaml."""

import json
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from harness.base.declared import StrictModel
from harness.isolation.wheels import checked_requirement


def _as_text(value: Any) -> Any:
    """A scalar as text, since people write `PORT: 8080` without quotes."""
    return json.dumps(value) if isinstance(value, int | float) else value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


def _as_words(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[
    str, Field(max_length=100_000), BeforeValidator(_as_text), AfterValidator(_without_nul)
]
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Requirement = Annotated[str, Field(max_length=500), AfterValidator(checked_requirement)]


class AgentSpec(StrictModel):
    name: Annotated[str | None, BeforeValidator(_as_text)] = Field(
        None, min_length=1, max_length=100
    )
    image: str | None = Field(None, pattern=r"^[A-Za-z0-9]+([._:/@-]+[A-Za-z0-9]+)*$")
    command: Annotated[list[Text], BeforeValidator(_as_words)] = Field([], max_length=1000)
    files: Annotated[list[Text] | None, BeforeValidator(_as_list)] = None
    env: dict[VariableName, Text] = Field({}, max_length=1000)
    requirements: Annotated[list[Requirement], BeforeValidator(_as_list)] = Field(
        [], max_length=500
    )
    bridge: bool = False
    keep: bool | None = None
    model: str | None = Field(None, pattern=r"^[^/\s]+/\S+$")
