"""The model of game.yaml."""

import re
import shlex
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from harness.base.declared import StrictModel, did_you_mean
from harness.base.errors import InputError
from harness.browser.keys import find_key
from harness.core.actions import ACTIONS

Side = Annotated[int, Field(ge=16, le=4096)]
Text = Annotated[str, Field(min_length=1)]
Url = Annotated[str, Field(pattern=r"^https?://[^/\s]+")]

PrivatePath = Annotated[str, Field(pattern=r"^((?i:GET|POST|PUT|PATCH|DELETE) +)?/[^?#]*$")]

# Each server has a network of its own, so all can have the same port.
_SANDBOX_PORT = 8000
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class GameParam(StrictModel):
    """A value must be of the default's type; a whole number will do for a fraction."""

    default: JsonValue
    min: float | None = None
    max: float | None = None
    choices: Annotated[list[JsonValue], Field(min_length=1)] | None = None
    description: str = ""

    @model_validator(mode="after")
    def _default_is_allowed(self) -> Self:
        if (self.min, self.max) != (None, None) and type(self.default) not in (int, float):
            raise ValueError("`min` and `max` need a number as the default")
        if cause := self.objection(self.default):
            raise ValueError(f"the default {cause}")
        return self

    def objection(self, value: JsonValue) -> str | None:
        if self.choices is not None:
            if any(value == each and _is_like(value, each) for each in self.choices):
                return None
            return f"must be one of {', '.join(map(str, self.choices))}"
        if self.default is not None and not _is_like(value, self.default):
            return f"must be {_KINDS.get(type(self.default), 'of the same kind as the default')}"
        if isinstance(value, int | float):
            if self.min is not None and not value >= self.min:
                return f"must be at least {self.min:g}"
            if self.max is not None and not value <= self.max:
                return f"must be at most {self.max:g}"
        return None


class ServerSpec(StrictModel):
    command: Annotated[list[str | int], Field(min_length=1)] | None = None
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    paths: list[Annotated[str, Field(pattern="^/")]] = Field(default_factory=lambda: ["/"])
    private: list[PrivatePath] = []
    requirements: list[Text] = []
    image: Annotated[str, Field(pattern=r"^[A-Za-z0-9]+([._:/@-]+[A-Za-z0-9]+)*$")] | None = None

    @field_validator("command", "private", "requirements", mode="before")
    @classmethod
    def _may_be_one_line(cls, value: object, info: ValidationInfo) -> object:
        if not isinstance(value, str):
            return value
        return shlex.split(value) if info.field_name == "command" else [value]

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.command is None and self.port is None:
            raise ValueError("give `command` to start the server, or the `port` at which it runs")
        if self.command is None and (self.requirements or self.image):
            raise ValueError("`requirements` and `image` are for a server with a `command`")
        if self.requirements and self.image:
            raise ValueError("a server with its own `image` has its requirements in that image")
        return self

    @property
    def own_port(self) -> int:
        return self.port or _SANDBOX_PORT


class TaskSpec(StrictModel):
    """For a game with `window.gameAPI`: take a field of its state from `start` to `target`."""

    field: Text
    start: float = 0
    target: float

    @model_validator(mode="after")
    def _has_a_way_to_go(self) -> Self:
        if self.start == self.target:
            raise ValueError("`start` and `target` must differ")
        return self


class ListedTask(StrictModel):
    """An entry of `tasks`. `solution` is the path of an agent that wins it."""

    goal: str = ""
    params: dict[str, JsonValue] = {}
    solution: Text | None = None


class GameSpec(StrictModel):
    name: Annotated[str, Field(min_length=1, max_length=100)]
    version: int | float | str = 1
    entry: Text = "index.html"
    viewport: Annotated[list[Side], Field(min_length=2, max_length=2)]
    goal: str = ""
    adapter: Text | None = None
    summary: str = ""
    score_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    params: dict[str, GameParam] | None = None
    tools: list[str] | None = None
    keys: list[str] | None = None
    load_timeout: Annotated[float, Field(gt=0, le=600)] = 30
    server: ServerSpec | None = None
    vendor: list[Url] = Field(default_factory=list)
    task: TaskSpec | None = None
    tasks: Annotated[dict[str, ListedTask], Field(min_length=1)] | None = None
    varies_by_seed: bool | None = None
    judge: Text | None = None
    start_time: datetime | None = None

    @field_validator("start_time", mode="before")
    @classmethod
    def _is_a_moment(cls, given: object) -> datetime:
        try:
            moment = datetime.fromisoformat(str(given).strip().upper())
        except ValueError:
            raise ValueError("give a date and time, such as 2026-03-01T09:00:00Z") from None
        if not 1971 <= moment.year <= 2200:
            raise ValueError("the year must be from 1971 to 2200")
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    @field_validator("tasks")
    @classmethod
    def _have_plain_names(cls, tasks: dict[str, ListedTask] | None) -> dict[str, ListedTask] | None:
        seen: dict[str, str] = {}
        for name in tasks or ():
            if not re.fullmatch(r"\w[\w.-]{0,99}", name):
                raise ValueError(f"{name!r:.80}: a name has up to 100 letters, digits, _ . and -")
            if seen.setdefault(name.lower(), name) != name:
                raise ValueError(f"`{seen[name.lower()]}` and `{name}` differ only in letter case")
        return tasks

    @field_validator("score_range")
    @classmethod
    def _rises(cls, bounds: list[float] | None) -> list[float] | None:
        if bounds and bounds[0] >= bounds[1]:
            raise ValueError("give the lowest score and then the highest")
        return bounds

    @field_validator("tools")
    @classmethod
    def _are_tools(cls, tools: list[str] | None) -> list[str] | None:
        for tool in tools or ():
            if tool not in (*ACTIONS, "stop"):
                raise ValueError(f"`{tool}` is not a tool{did_you_mean(tool, list(ACTIONS))}")
        return tools

    @field_validator("keys", mode="before")
    @classmethod
    def _are_keys(cls, keys: object) -> object:
        if not isinstance(keys, list):
            return keys
        return [find_key(str(key)).key if type(key) in (str, int) else key for key in keys]

    @model_validator(mode="after")
    def _has_one_adapter(self) -> Self:
        if self.task and self.adapter:
            raise ValueError("give `task` or `adapter`, not both")
        return self

    @property
    def default_params(self) -> dict[str, JsonValue]:
        return {name: param.default for name, param in (self.params or {}).items()}

    def check_params(self, given: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
        if (declared := self.params) is None:
            return dict(given)
        for name, value in given.items():
            if name not in declared:
                known = f"; it has {', '.join(declared) or 'none'}"
                hint = did_you_mean(name, list(declared)) or known
                raise InputError(f"{self.name} has no parameter `{name}`{hint}")
            if cause := declared[name].objection(value):
                raise InputError(f"{self.name}: `{name}` {cause}, not {value!r:.80}")
        return self.default_params | dict(given)


def _is_like(value: JsonValue, example: JsonValue) -> bool:
    return type(value) is type(example) or (type(value), type(example)) == (int, float)
