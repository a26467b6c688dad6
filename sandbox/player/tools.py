"""The manifest's tools as a model is told of them.

Every request repeats them, so they are brief. A refusal gives the bounds that are left out.
"""

import string

from sandbox.calls import forms_of
from sandbox.describe import Json
from sandbox.keys import describe_keys, is_key_schema
from sandbox.player.screen import Screen

# In the order in which a call is usually written.
_FIRST = ("ref", "x", "y", "dx", "dy", "key", "path")
_USUAL_KEYS = (*string.ascii_letters, "ArrowUp", "Enter", "Tab")
_BRIEF = {
    "press": "Press",
    "click": "Click",
    "hover": "Point",
    "drag": "Drag",
    "scroll": "Scroll right, down",
    "type": "Type into the focused field",
    "wait": "Wait",
    "back": "Go back a page",
}


def as_function(tool: Json, screen: Screen, *, native: bool) -> Json:
    """A tool without the schema parts that some servers reject; the broker still checks."""
    name, schema = tool["name"], tool["inputSchema"]
    description: str = _BRIEF.get(name) or tool["description"]
    if "if" in schema:
        description += f" {' or '.join(','.join(form) for form in forms_of(schema))}"
    if name == "press":
        keys = schema["properties"]["key"]
        # As JSON the tools are twice as long, and a model that takes them knows a keyboard.
        is_usual = native and set(_USUAL_KEYS) <= set(keys["anyOf"][0]["enum"])
        description += f" {'a key' if is_usual else describe_keys(keys)}"
    if name == "stop" and native:
        description = "End when done"
    if name == "exec" and screen.grid != screen.game_size:
        description += " In code, frames and coordinates are {}x{}.".format(*screen.game_size)
    return {"name": name, "description": description, "parameters": _plain(schema)}


def fields(schema: Json) -> Json:
    """An object's properties, with the main ones first."""
    return {name: schema["properties"][name] for name in sorted(schema["properties"], key=_place)}


def _place(name: str) -> int:
    return _FIRST.index(name) if name in _FIRST else len(_FIRST)


def _plain(schema: Json) -> Json:
    if is_key_schema(schema):
        return {"type": "string"}
    plain: Json = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "items" in schema:
        plain["items"] = _plain(schema["items"])
    if "properties" in schema:
        plain["properties"] = {name: _plain(each) for name, each in fields(schema).items()}
    return plain | ({"required": schema["required"]} if schema.get("required") else {})
