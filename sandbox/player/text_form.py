"""Tool calls as text, for models and servers that have no tool calls of their own."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from sandbox.calls import forms_of
from sandbox.describe import Json
from sandbox.keys import is_key_schema
from sandbox.player.screen import Screen
from sandbox.player.tools import fields

MAX_READ_CHARACTERS = 100_000
# Unclosed brackets make the search below take the square of the length.
MAX_PYTHON_CHARACTERS = 5000
_PYTHON_CALL = re.compile(
    r"""\b(\w+)\((?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^()'"])*+\)""", re.DOTALL
)


def as_text(function: Json) -> str:
    return f"{function['name']}({_signature(function['parameters'])}): {function['description']}"


def _signature(schema: Json) -> str:
    return ", ".join(
        name + "?" * (name not in schema.get("required", ())) + _kind(each)
        for name, each in schema["properties"].items()
    )


def _kind(schema: Json) -> str:
    if "properties" in schema.get("items", {}):
        return f": [{{{_signature(schema['items'])}}}]"
    return f": {'|'.join(schema['enum'])}" if "enum" in schema else ""


def reply_schema(tools: Collection[Json], refs: list[str], screen: Screen) -> Json:
    """The replies that are one allowed call, for a server that can hold a model to a schema."""
    replies = []
    for tool in tools:
        for args in _each_form(tool["inputSchema"], refs, screen):
            call = {"tool": {"enum": [tool["name"]]}, "args": args}
            # Servers write optional properties last, and a note is of use only before the call.
            replies += [_object(call), _object({"note": {"type": "string"}, **call})]
    return {"anyOf": replies}


def _each_form(schema: Json, refs: list[str], screen: Screen) -> Iterator[Json]:
    forms = forms_of(schema)
    for form in forms if "if" in schema else [*forms, []]:
        others = {name for other in forms for name in other} - set(form)
        kept = {
            name: {"enum": refs} if name == "ref" else _strict(each, screen, name)
            for name, each in fields(schema).items()
            if name not in others
        }
        if refs or "ref" not in form:
            yield _object(kept, [*form, *schema["required"]])


def _strict(schema: Json, screen: Screen, name: str = "") -> Json:
    """Patterns and lengths are left out: servers' grammars fail on them, or grow huge."""
    if is_key_schema(schema):
        return {"type": "string"}
    if "properties" in schema:
        inner = {key: _strict(each, screen, key) for key, each in fields(schema).items()}
        return _object(inner, schema["required"])
    if "items" in schema:
        items = _strict(schema["items"], screen)
        return {"type": "array", "items": items, "minItems": schema["minItems"]}
    if "minimum" in schema:
        scale = screen.scale[name.endswith("y")] if name in ("x", "y", "dx", "dy") else 1
        # Servers enforce the bounds of whole numbers only.
        bounds = {key: int(schema[key] * scale) for key in ("minimum", "maximum")}
        return {"type": "integer", **bounds}
    return {key: schema[key] for key in ("type", "enum") if key in schema}


def _object(properties: Json, required: list[str] | None = None) -> Json:
    needed = list(properties) if required is None else required
    closed = {"required": needed, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def call_in_text(text: str, names: Collection[str] = ()) -> tuple[str, Json] | None:
    """A reply's last JSON call, whatever surrounds it, or else a call such as `stop()`."""
    text, end = text[-MAX_READ_CHARACTERS:], text[-MAX_PYTHON_CHARACTERS:]
    written = [*json_calls(text)] or [call for call in python_calls(end) if call[0] in names]
    return written[-1] if written else None


def json_calls(text: str) -> Iterator[tuple[str, Json]]:
    end = 0
    for start in re.finditer(r'\{\s*"', text):
        if start.start() < end:
            continue
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except ValueError:
            continue
        except RecursionError:
            return
        name = next((value.pop(key) for key in ("tool", "name", "action") if key in value), None)
        value.pop("note", None)
        args = next(
            (value[key] for key in ("args", "arguments", "parameters") if key in value), value
        )
        if isinstance(name, str) and isinstance(args, dict | None):
            yield name, args or {}


def python_calls(text: str) -> Iterator[tuple[str, Json]]:
    """The calls that have only named, literal arguments. Nothing is evaluated."""
    for found in _PYTHON_CALL.finditer(text):
        try:
            call: Any = ast.parse(found[0], mode="eval").body
            args = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
            json.dumps(args, allow_nan=False)
        except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
            continue
        if not call.args and None not in args:
            yield found[1], args
