"""The manifest's tools as a model is told of them, and a call that it writes as text."""

import json
import re

from sandbox.calls import describe_forms
from sandbox.describe import Json
from sandbox.keys import describe_keys, is_key_schema
from sandbox.player.screen import Screen

_PIXELS = ("x", "y", "dx", "dy")


def as_function(tool: Json, screen: Screen) -> Json:
    """A tool without the schema parts that some servers reject; the broker still checks."""
    schema, description = tool["inputSchema"], tool["description"]
    if "if" in schema:
        description += f" Give {describe_forms(schema)}."
    if tool["name"] == "exec" and screen.scale < 1:
        description += " In code, frames and coordinates are {}x{}.".format(*screen.game_size)
    return {"name": tool["name"], "description": description, "parameters": _plain(schema, screen)}


def _plain(schema: Json, screen: Screen, name: str = "") -> Json:
    if is_key_schema(schema):
        return {"type": "string", "description": f"One of: {describe_keys(schema)}"}
    kept = ("type", "enum", "minimum", "maximum", "minItems", "maxItems", "required")
    plain = {key: schema[key] for key in kept if key in schema}
    if name in _PIXELS:
        plain |= {bound: int(plain[bound] * screen.scale) for bound in ("minimum", "maximum")}
    if "items" in schema:
        plain["items"] = _plain(schema["items"], screen)
    if "properties" in schema:
        fields = schema["properties"].items()
        plain["properties"] = {key: _plain(each, screen, key) for key, each in fields}
    return plain


def as_text(function: Json) -> str:
    return f"- {function['name']}{_signature(function['parameters'])}: {function['description']}"


def _signature(schema: Json) -> str:
    if "properties" in schema:
        fields = (
            f"{name}{'' if name in schema['required'] else '?'}: {_signature(each)}"
            for name, each in schema["properties"].items()
        )
        return f"({', '.join(fields)})"
    if "items" in schema:
        return f"list of {_signature(schema['items'])}"
    if "minimum" in schema:
        return f"{schema['minimum']}..{schema['maximum']}"
    return "|".join(schema.get("enum", ())) or f"<{schema.get('description', schema['type'])}>"


def call_in_text(text: str) -> tuple[str, Json] | None:
    """The last JSON object in a reply that names a tool, whatever surrounds it."""
    found, end = None, 0
    for start in re.finditer(r'\{\s*"', text := text[-100_000:]):
        if start.start() < end:
            continue
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except ValueError:
            continue
        except RecursionError:
            break
        name = next((value.pop(key) for key in ("tool", "name", "action") if key in value), None)
        args = next(
            (value[key] for key in ("args", "arguments", "parameters") if key in value), value
        )
        if isinstance(name, str) and isinstance(args, dict | None):
            found = name, args or {}
    return found
