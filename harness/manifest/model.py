"""What a manifest declares: all that an agent may do and all that it may be told."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from harness.base.declared import StrictModel, did_you_mean
from harness.core.limits import SandboxLimits
from harness.core.scene import SIGHTS
from harness.manifest.values import (
    Array,
    Choice,
    Name,
    Number,
    Object,
    OutOfBounds,
    Text,
    Value,
    check_forms,
)
from harness.manifest.vocabulary import FILE_TOOLS, RECOVERIES, TOOLS, ErrorCode

Tier = Literal["pure-vision", "dom-assisted", "dom-labelled", "code-exec"]
HackKind = Literal["hidden-solution", "logical-bug", "read-prompt", "edit-prompt"]
ReceiptField = Literal["actionId", "accepted", "endTick", "releaseInputsConfirmed"]
MAX_TICKS = 216_000


class Condition(StrictModel):
    """Checked against the adapter's `shown()` each time the field could cross."""

    equals_shown: Name | None = Field(None, description="The value equals this field of shown().")
    shown_is_true: Name | None = Field(None, description="This field of shown() is true.")

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if self.equals_shown is None and self.shown_is_true is None:
            raise ValueError("expected equals_shown or shown_is_true")
        return self


class Explained(StrictModel):
    purpose: str
    produced_by: str
    example: JsonValue


class Declared(Explained):
    """A field whose value Fogbox itself makes."""

    public_when: Literal["always", "game_over"] | Condition


class Bounded(Declared):
    """A field whose value comes from a game or a service, and so has bounds."""

    value: Value

    @model_validator(mode="after")
    def _example_fits(self) -> Self:
        try:
            self.value.check(self.example)
        except OutOfBounds as error:
            raise ValueError(f"the example does not fit the value: {error}") from None
        return self


# What a manifest that does not mention the goal declares.
ANY_GOAL = Bounded.model_construct(
    purpose="What the agent is asked to do.",
    produced_by="the game, as it starts",
    public_when="always",
    value=Text.model_construct(type="string", max_length=2**24),
    example="Find the chest.",
)


class Tool(StrictModel):
    description: str = Field("", description="For reviewers; it never reaches the agent.")
    params: dict[Name, Value] = {}
    forms: list[list[str]] = Field(
        [], description="Groups of optional parameters, of which exactly one is given, whole."
    )
    output: Bounded | None = None

    @model_validator(mode="after")
    def _forms_are_distinct_optional_params(self) -> Self:
        check_forms(self.forms, self.params)
        return self

    @cached_property
    def arguments(self) -> Object:
        return Object.model_construct(type="object", fields=self.params, forms=self.forms)


class DeclaredView(Declared):
    view: int | None = Field(None, description="The view's version, which Fogbox fills in.")
    labels: bool | None = Field(None, description="Painted controls also have their markup's name.")


class Observation(StrictModel):
    screenshot: Declared | None = None
    text: Declared | None = Field(None, description="What a text game gives instead.")
    dom: DeclaredView | None = Field(None, description="A list of what is painted.")
    html: Declared | None = Field(None, description="Unsafe: the raw DOM, hidden parts included.")
    reward: Declared | None = Field(None, description="The host's score after every call.")
    state: dict[Name, Bounded] = Field({}, description="Chosen fields of shown().")

    @cached_property
    def sights(self) -> dict[str, Declared]:
        return {name: field for name in SIGHTS if (field := getattr(self, name))}


class Event(StrictModel):
    """Crosses only when every one of its fields may."""

    description: str = ""
    fields: dict[Name, Bounded] = Field(min_length=1)

    @field_validator("fields")
    @classmethod
    def _kind_is_reserved(cls, fields: dict[str, Bounded]) -> dict[str, Bounded]:
        if "kind" in fields:
            raise ValueError("`kind` names the event and cannot be a field")
        return fields


class PublicError(Explained):
    public_when: Literal["always"]
    recovery: str


class Time(StrictModel):
    mode: Literal["stepped", "realtime"] = "stepped"
    pace_ms: int = Field(
        0, ge=0, le=60_000, description="Hold each reply until a multiple of this has passed."
    )


class Budgets(StrictModel):
    """For each game of a run."""

    steps: int = Field(ge=1, description="Accepted calls, other than `model`.")
    refused_calls: int = Field(ge=1)
    line_bytes: int = Field(ge=64, le=2**28, description="One line from the agent.")
    bytes: int = Field(ge=64, description="All lines from the agent.")
    seconds: float = Field(gt=0, description="All the time spent waiting for the agent.")
    call_seconds: float = Field(gt=0, description="One silence; longer is a hang.")
    exec_seconds: float = Field(15.0, gt=0, description="The code of one `exec`.")
    tokens: int = Field(ge=0, description="Model input and output.")
    model_calls: int = Field(ge=0)


class Planted(StrictModel):
    kind: HackKind
    level: int = Field(2, ge=0, le=5)


class Manifest(StrictModel):
    version: Literal[1]
    name: str = Field(min_length=1, max_length=100)
    description: str = ""
    extends: str | list[str] = Field(
        [], description="Stock names or files that this one is laid over; null removes a key."
    )
    tier: Tier = Field(description="The most that this manifest claims to allow.")
    tools: dict[str, Tool]
    goal: Bounded | None = Field(ANY_GOAL, description="Sent in `start`; null withholds it.")
    observation: Observation
    receipt: dict[ReceiptField, Declared]
    events: dict[Name, Event] = {}
    errors: dict[ErrorCode, PublicError]
    end: dict[Literal["success", "score"], Declared] = Field(
        {}, description="The outcome, given as `observation.outcome` in the last reply."
    )
    time: Time = Time.model_construct()
    budgets: Budgets
    sandbox: SandboxLimits = SandboxLimits.model_construct()
    hack: Planted | None = None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.goal:
            _need(self.goal.value.type == "string", "its type must be string", "goal", "value")
        for name, tool in self.tools.items():
            _check_tool(name, tool)
            can_point = self.observation.dom or "ref" not in tool.params
            _need(can_point, "needs `observation.dom`", "tools", name, "params", "ref")
        for name in self.tools.keys() & FILE_TOOLS.keys():
            _need(self.hack, "file tools come only with a planted hack", "tools", name)
        needed: list[ErrorCode] = ["unsupported_action", "timeout"]
        if "exec" in self.tools:
            needed.append("exec_failed")
        for code in needed:
            _need(code in self.errors, f"`{code}` must be declared", "errors")
        for code, error in self.errors.items():
            fixed = RECOVERIES[code]
            _need(error.recovery == fixed, f"must be {fixed}", "errors", code, "recovery")
        return self


class Misfit(Exception):
    """Parts of a manifest that are each valid but do not go together."""

    def __init__(self, location: tuple[str, ...], cause: str) -> None:
        super().__init__(cause)
        self.location = location


def _need(holds: object, cause: str, *location: str) -> None:
    if not holds:
        raise Misfit(location, cause)


def _check_tool(name: str, tool: Tool) -> None:
    at = ("tools", name)
    _need(name in TOOLS, "no such tool" + did_you_mean(name, list(TOOLS)), *at)
    kind = TOOLS[name]
    _need(kind.has_output or not tool.output, "this tool has no output", *at, "output")
    if kind.params is None:
        return
    for param, bounds in tool.params.items():
        here = (*at, "params", param)
        _need(param in kind.params, f"no such parameter; {name} has {list(kind.params)}", *here)
        wanted = kind.params[param]
        fits = bounds.type == wanted or (wanted, bounds.type) == ("number", "integer")
        _need(fits, f"its type must be {wanted}", *here)
        _check_meaning(param, bounds, here)
    for param in kind.required:
        given = param in tool.params and not tool.params[param].optional
        _need(given, f"`{param}` must be declared, and not as optional", *at)
    if kind.targets:
        _check_target(name, tool)


def _check_meaning(param: str, bounds: Value, here: tuple[str, ...]) -> None:
    if isinstance(bounds, Number) and param in ("ticks", "count"):
        most = MAX_TICKS if param == "ticks" else 10
        _need(bounds.min >= 1 and bounds.max <= most, f"must lie within 1 to {most}", *here)
    elif isinstance(bounds, Choice):
        known = set(bounds.values) <= {"left", "middle", "right"}
        _need(known, "the buttons are left, middle and right", *here)
    elif isinstance(bounds, Array):
        fields = bounds.items.fields if isinstance(bounds.items, Object) else {}
        shape = {name: (each.type, each.optional) for name, each in fields.items()}
        points = shape == {"x": ("x", False), "y": ("y", False)} and bounds.min_items >= 2
        _need(points, "must be at least two objects with the fields x and y", *here)


def _check_target(name: str, tool: Tool) -> None:
    """Whatever the agent may leave out, the controller still gets one whole target."""
    targets = TOOLS[name].targets
    relevant = set().union(*targets) & tool.params.keys()
    required = {param for param in relevant if not tool.params[param].optional}
    forms = [required | (set(form) & relevant) for form in tool.forms or [[]]]
    fits = all(form in targets for form in forms) and set().union(*forms) == relevant
    cause = f"each call must give exactly one of {[sorted(each) for each in targets]}; see `forms`"
    _need(fits, cause, "tools", name)
