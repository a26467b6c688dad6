"""The manifest's tools as a model is told of them, and its arguments as the broker wants them."""

import json
import re
import string
from typing import Any

from sandbox.describe import Json
from sandbox.player.keys import dom_keys
from sandbox.player.screen import Screen

_KEY_GROUPS = {
    "a letter": string.ascii_letters,
    "a digit": string.digits,
    "a punctuation mark": string.punctuation,
}
_PIXELS = ("x", "y", "dx", "dy")


def as_function(tool: Json, screen: Screen) -> Json:
    """A tool without the schema parts that some servers reject; the broker still checks."""
    schema, description = tool["inputSchema"], tool["description"]
    forms = {" and ".join(each["required"]) for each in schema.get("dependentSchemas", {}).values()}
    if "if" in schema:
        description += f" Give {', or else '.join(sorted(forms, reverse=True))}."
    if tool["name"] == "exec" and screen.scale < 1:
        description += " In code, frames and coordinates are {}x{}.".format(*screen.game_size)
    return {"name": tool["name"], "description": description, "parameters": _plain(schema, screen)}


def allowed_keys(schema: Json) -> list[str]:
    keys: list[str] = schema["anyOf"][0]["enum"]
    return keys


def _plain(schema: Json, screen: Screen, name: str = "") -> Json:
    if name in ("key", "hold") and "anyOf" in schema:
        return {"type": "string", "description": _key_help(schema)}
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


def _key_help(schema: Json) -> str:
    keys, groups = [key for key in allowed_keys(schema) if key != " "], []
    for group, members in _KEY_GROUPS.items():
        if set(members) <= set(keys):
            groups.append(group)
            keys = [key for key in keys if key not in set(members)]
    chords = "; join keys with + for a chord" if schema["anyOf"][-1]["maxItems"] > 1 else ""
    return f"One of: {', '.join(keys + groups)}{chords}"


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


def for_broker(value: Any, schema: Json, screen: Screen, name: str = "") -> Any:
    """The arguments with only their spelling mended: key names, quoted numbers, nulls."""
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {
            key: for_broker(each, fields.get(key, {}), screen, key)
            for key, each in value.items()
            if each not in (None, "", []) or key in schema.get("required", ())
        }
    if name in ("key", "hold") and "anyOf" in schema and isinstance(value, str | list):
        return "+".join(dom_keys(value))
    if isinstance(value, list):
        return [for_broker(each, schema.get("items", {}), screen) for each in value]
    if "minimum" in schema and isinstance(value, str) and re.fullmatch(r"-?\d{1,9}(\.\d+)?", value):
        value = float(value)
    if schema.get("type") == "string" and type(value) is int:
        return str(value)
    is_pixels = name in _PIXELS and type(value) in (int, float) and abs(value) < 1e9
    return screen.to_game(value) if is_pixels else value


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
