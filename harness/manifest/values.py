"""Bounds on a value. One declaration gives both the check and the schema that the agent sees."""

import json
import math
import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from harness.base.declared import StrictModel
from harness.manifest.keys import SPACE, expand_keys, key_pattern, split_chord
from harness.manifest.patterns import linear_matcher, matcher

Schema = dict[str, Any]
Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
MAX_COORDINATE = 8191


class OutOfBounds(Exception):
    """Why a value was not admitted. The text stays on the host."""


class Bounds(StrictModel):
    optional: bool = False
    description: str = Field("", description="For reviewers; it never reaches the agent.")

    def check(self, value: Any) -> Any:
        """A fresh copy of the value in its one normal spelling, or `OutOfBounds`."""
        raise NotImplementedError

    def json_schema(self) -> Schema:
        raise NotImplementedError

    def pick(self, value: Any) -> Any:
        """The value without the keys that are not declared."""
        return value


class Number(Bounds):
    type: Literal["integer", "number"]
    min: int | float
    max: int | float

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError("min is greater than max")
        return self

    def check(self, value: Any) -> int | float:
        if type(value) not in (int, float) or not self.min <= value <= self.max:
            raise OutOfBounds(f"expected a number from {self.min} to {self.max}")
        if value == math.floor(value):
            return int(value)
        if self.type == "integer":
            raise OutOfBounds("expected a whole number")
        return float(value)

    def json_schema(self) -> Schema:
        return {"type": self.type, "minimum": self.min, "maximum": self.max}


class Coordinate(Bounds):
    """A position in the screenshot. The game's viewport narrows `max`."""

    type: Literal["x", "y"]
    min: int = Field(0, ge=0, le=MAX_COORDINATE)
    max: int = Field(MAX_COORDINATE, ge=0, le=MAX_COORDINATE)

    @cached_property
    def _number(self) -> Number:
        return Number.model_construct(type="number", min=self.min, max=self.max)

    def check(self, value: Any) -> int | float:
        return self._number.check(value)

    def json_schema(self) -> Schema:
        return self._number.json_schema()


class Boolean(Bounds):
    type: Literal["boolean"]

    def check(self, value: Any) -> bool:
        if type(value) is not bool:
            raise OutOfBounds("expected true or false")
        return value

    def json_schema(self) -> Schema:
        return {"type": "boolean"}


class Null(Bounds):
    type: Literal["nothing"]

    def check(self, value: Any) -> None:
        if value is not None:
            raise OutOfBounds("expected null")

    def json_schema(self) -> Schema:
        return {"type": "null"}


class Text(Bounds):
    type: Literal["string"]
    max_length: int = Field(ge=0)
    min_length: int = Field(0, ge=0)
    pattern: str | None = Field(None, description="Must match the whole string.")

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None, info: ValidationInfo) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from None
        # JSON is a stored run's manifest, which must open whatever it holds.
        if pattern and info.mode != "json":
            linear_matcher(pattern)
        return pattern

    def check(self, value: Any) -> str:
        if type(value) is not str or not self.min_length <= len(value) <= self.max_length:
            raise OutOfBounds(f"expected {self.min_length} to {self.max_length} characters")
        if self.pattern is not None and not matcher(self.pattern)(value):
            raise OutOfBounds(f"expected text that matches {self.pattern}")
        return value

    def json_schema(self) -> Schema:
        schema: Schema = {"type": "string", "maxLength": self.max_length}
        if self.min_length:
            schema["minLength"] = self.min_length
        if self.pattern is not None:
            schema["pattern"] = f"^(?:{self.pattern})$"
        return schema


class Choice(Bounds):
    type: Literal["choice"]
    values: list[str] = Field(min_length=1)

    @field_validator("values")
    @classmethod
    def _as_set(cls, values: list[str]) -> list[str]:
        return sorted(set(values))

    def check(self, value: Any) -> str:
        if type(value) is not str or value not in self.values:
            raise OutOfBounds(f"expected one of {', '.join(self.values)}")
        return value

    def json_schema(self) -> Schema:
        return {"type": "string", "enum": list(self.values)}


class Keys(Bounds):
    """One key, a chord such as `Control+a`, or a list of keys."""

    type: Literal["key"]
    keys: list[str | int] = Field(min_length=1, description="DOM key names, or groups of them.")
    max_chord: int = Field(1, ge=1, le=8)

    @field_validator("keys")
    @classmethod
    def _expand(cls, names: list[str | int]) -> list[str]:
        return expand_keys(names)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        spellings = {str(key): str(key) for key in self.keys}
        return spellings | ({SPACE: " "} if " " in spellings else {})

    def check(self, value: Any) -> tuple[str, ...]:
        if type(value) is str:
            names = (len(value) <= 16 * self.max_chord and split_chord(value)) or [value]
        else:
            names = value
        if type(names) is not list or not (not self.optional) <= len(names) <= self.max_chord:
            raise OutOfBounds(f"expected a key, or a chord of up to {self.max_chord}")
        if not all(type(name) is str and name in self._spellings for name in names):
            raise OutOfBounds("a key is not allowed")
        return tuple(dict.fromkeys(self._spellings[name] for name in names))

    def json_schema(self) -> Schema:
        names = list(self._spellings)
        key = key_pattern(names)
        listed = {
            "type": "array",
            "items": {"type": "string", "pattern": f"^{key}$"},
            "minItems": int(not self.optional),
            "maxItems": self.max_chord,
        }
        chord = {"type": "string", "pattern": f"^{key}(?:\\+{key}){{1,{self.max_chord - 1}}}$"}
        single = {"type": "string", "enum": names}
        return {"anyOf": [single, *[chord] * (self.max_chord > 1), listed]}


class Array(Bounds):
    type: Literal["array"]
    items: "Value"
    max_items: int = Field(ge=0)
    min_items: int = Field(0, ge=0)

    def check(self, value: Any) -> list[Any]:
        if type(value) is not list or not self.min_items <= len(value) <= self.max_items:
            raise OutOfBounds(f"expected a list of {self.min_items} to {self.max_items} items")
        return [self.items.check(item) for item in value]

    def pick(self, value: Any) -> Any:
        return [self.items.pick(item) for item in value] if type(value) is list else value

    def json_schema(self) -> Schema:
        return {
            "type": "array",
            "items": self.items.json_schema(),
            "minItems": self.min_items,
            "maxItems": self.max_items,
        }


class Object(Bounds):
    type: Literal["object"]
    fields: dict[Name, "Value"] = {}
    forms: list[list[str]] = Field(
        [], description="Groups of optional fields, of which exactly one is given, whole."
    )

    @model_validator(mode="after")
    def _forms_are_distinct_optional_fields(self) -> Self:
        check_forms(self.forms, self.fields)
        return self

    def check(self, value: Any) -> dict[str, Any]:
        if type(value) is not dict:
            raise OutOfBounds("expected an object")
        if extra := value.keys() - self.fields.keys():
            raise OutOfBounds(f"{min(extra)!r:.60} is not declared")
        checked = {}
        for name, bounds in self._sorted_fields:
            if name in value:
                try:
                    checked[name] = bounds.check(value[name])
                except OutOfBounds as error:
                    raise OutOfBounds(f"{name}: {error}") from None
            elif not bounds.optional:
                raise OutOfBounds(f"{name} is missing")
        if self.forms:
            given = [name for form in self.forms for name in form if name in value]
            if given not in self.forms:
                raise OutOfBounds(f"expected exactly one of {self.forms}")
        return checked

    @cached_property
    def _sorted_fields(self) -> list[tuple[str, "Value"]]:
        return sorted(self.fields.items())

    def pick(self, value: Any) -> Any:
        if type(value) is not dict:
            return value
        return {name: each.pick(value[name]) for name, each in self.fields.items() if name in value}

    def json_schema(self) -> Schema:
        schema: Schema = {
            "type": "object",
            "properties": {name: each.json_schema() for name, each in self._sorted_fields},
            "required": [name for name, each in self._sorted_fields if not each.optional],
            "additionalProperties": False,
        }
        # Model providers refuse a top-level oneOf, so the forms are said with conditionals.
        grouped = sorted(name for form in self.forms for name in form)
        if grouped:
            schema["dependentSchemas"] = {
                name: {
                    "required": sorted(form),
                    "properties": {other: False for other in grouped if other not in form},
                }
                for name in grouped
                for form in self.forms
                if name in form
            }
        if grouped and [] not in self.forms:
            schema |= {"if": {"properties": dict.fromkeys(grouped, False)}, "then": False}
        return schema


def check_forms(forms: list[list[str]], fields: dict[str, "Value"]) -> None:
    grouped = [name for form in forms for name in form]
    if len(set(grouped)) < len(grouped):
        raise ValueError("a name is in more than one of the forms")
    for name in grouped:
        if name not in fields or not fields[name].optional:
            raise ValueError(f"forms name `{name}`, which must be declared with `optional: true`")


class AnyOf(Bounds):
    type: Literal["any_of"]
    options: list["Value"] = Field(min_length=1)

    def check(self, value: Any) -> Any:
        causes = []
        for option in self.options:
            try:
                return option.check(value)
            except OutOfBounds as error:
                causes.append(str(error))
        raise OutOfBounds(", or ".join(causes))

    def json_schema(self) -> Schema:
        return {"anyOf": [option.json_schema() for option in self.options]}


class OpaqueJson(Bounds):
    """Any JSON object, for data that Fogbox only carries, such as a model tool's schema."""

    type: Literal["json"]
    max_bytes: int = Field(ge=2)

    def check(self, value: Any) -> Any:
        if type(value) is not dict or len(text := json.dumps(value)) > self.max_bytes:
            raise OutOfBounds(f"expected an object of at most {self.max_bytes} bytes")
        return json.loads(text)

    def json_schema(self) -> Schema:
        return {"type": "object", "description": f"At most {self.max_bytes} bytes of JSON."}


Value = Annotated[
    Number
    | Coordinate
    | Boolean
    | Null
    | Text
    | Choice
    | Keys
    | Array
    | Object
    | AnyOf
    | OpaqueJson,
    Field(discriminator="type"),
]
