"""A model's call on its way to the broker, and what the model is told of it afterwards.

The stock agent and the bridge share this. It uses only the schemas and the observation that the
agent already holds, since a refusal on the wire gives no reason.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from sandbox.describe import Json, compact, describe_reply
from sandbox.keys import describe_keys, dom_keys, is_key_schema

if TYPE_CHECKING:
    # Importing the SDK takes over the standard streams.
    from sandbox.sdk import Game

# The model's units for each of the game's pixels, across and down.
Scale = tuple[float, float]
UNSCALED: Scale = (1, 1)
_AXES = {"x": 0, "dx": 0, "y": 1, "dy": 1}
_MAX_FAULTS = 4
_MAX_REFS = 40


class Told(NamedTuple):
    """What came of a call, in words for the model. It `failed` if the reply held an error."""

    text: str
    failed: bool


def make_call(game: "Game", tool: str, args: Json, scale: Scale = UNSCALED) -> Told:
    """Mend a call and make it. A wrong one is sent too: only the broker decides, and it counts."""
    args, refs = mend(game, tool, args, scale), _refs(game)
    reply = game.call(tool, **args)
    if reply["error"] and reply["error"]["code"] == "unsupported_action":
        return Told(describe_reply(reply, explain_refusal(game, tool, args, scale)), True)
    if game.accepted and "ref" in args and args["ref"] not in refs:
        miss = f"The ref {_quoted(args['ref'])} is not listed, so only time passed."
        return Told(describe_reply(reply, f"{miss} {_describe_refs(game)}"), False)
    return Told(describe_reply(reply), reply["error"] is not None)


def mend(game: "Game", tool: str, args: Json, scale: Scale = UNSCALED) -> Json:
    """The arguments in the game's pixels and the broker's spelling. Their meaning is kept."""
    schema = game.tools[tool]["inputSchema"] if tool in game.tools else {}
    mended: Json = _respelled(args, schema, scale)
    refs = _refs(game)
    if isinstance(mended.get("ref"), str) and mended["ref"] not in refs:
        mended["ref"] = _ref_meant(mended["ref"], game.dom)
    # Some frameworks make the model fill in every argument, and so several forms at once.
    given = [form for form in forms_of(schema) if mended.keys() & form]
    meant = [form for form in given if form != ["ref"] and any(map(mended.get, form))]
    if ["ref"] in given and (mended["ref"] in refs or not meant):
        meant = [["ref"]]
    unmeant = {name for form in given if len(meant) == 1 and form not in meant for name in form}
    return {name: value for name, value in mended.items() if name not in unmeant}


def _ref_meant(written: str, dom: list[Json]) -> str:
    """The ref that a label or a misspelled ref stands for, unless it could mean several."""
    number = re.fullmatch(r"\W*[eE]?(\d+)\W*", written)
    found = [node["ref"] for node in dom if node["text"] == written]
    found += [node["ref"] for node in dom if number and node["ref"] == f"e{number[1]}"]
    return found[0] if len(set(found)) == 1 else written


def forms_of(schema: Json) -> list[list[str]]:
    """The groups of arguments that exclude each other, such as `x, y` and `ref`."""
    forms = {tuple(each["required"]) for each in schema.get("dependentSchemas", {}).values()}
    return [list(form) for form in sorted(forms, reverse=True)]


def describe_forms(schema: Json) -> str:
    return ", or else ".join(" and ".join(form) for form in forms_of(schema))


def _respelled(value: Any, schema: Json, scale: Scale, name: str = "") -> Any:
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {
            key: _respelled(each, fields.get(key, {}), scale, key)
            for key, each in value.items()
            if each not in (None, "", []) or key in schema.get("required", ())
        }
    if is_key_schema(schema) and isinstance(value, str | list):
        return "+".join(dom_keys(value))
    if isinstance(value, list):
        return [_respelled(each, schema.get("items", {}), scale) for each in value]
    if isinstance(value, str) and value not in schema.get("enum", [value]):
        return next((each for each in schema["enum"] if each.lower() == value.lower()), value)
    if schema.get("type") == "string" and type(value) is int:
        return str(value)
    if "minimum" in schema and isinstance(value, str) and re.fullmatch(r"-?\d{1,9}(\.\d+)?", value):
        value = float(value)
    is_number = type(value) in (int, float) and abs(value) < 1e9
    if name in _AXES and scale[_AXES[name]] != 1 and is_number:
        pixels = round(value / scale[_AXES[name]], 6)
        # The far edge, such as 1000 in thousandths, belongs to the last pixel.
        return int(pixels) - (pixels - 1 == schema.get("maximum"))
    return value


def explain_refusal(game: "Game", tool: str, args: Json, scale: Scale = UNSCALED) -> str:
    """What was wrong with a call as it was sent, and what is allowed."""
    if tool not in game.tools:
        names = ", ".join(name for name in game.tools if name != "model")
        faults = [f"there is no tool {_quoted(tool)}; the tools are {names}"]
    else:
        faults = list(_faults(args, game.tools[tool]["inputSchema"], scale, tool))
    cause = ". Also, ".join(faults[:_MAX_FAULTS]) or "this call is not allowed now"
    is_unlisted = "ref" in args and args["ref"] not in _refs(game) and game.dom
    return f"Refused: {cause}. Nothing changed." + f" {_describe_refs(game)}" * bool(is_unlisted)


def _faults(value: Any, schema: Json, scale: Scale, path: str) -> Iterator[str]:
    if "properties" in schema and isinstance(value, dict):
        yield from _object_faults(value, schema, scale, path)
    elif not _fits(value, schema):
        # A scaled position is no longer the number that the model wrote.
        is_scaled = path.rpartition(".")[2] in _AXES and scale != UNSCALED
        given = "" if is_scaled else f" cannot be {_quoted(value)}; it"
        yield f"`{path}`{given} must be {_allowed(schema, scale, path)}"
    elif "items" in schema:
        for index, item in enumerate(value):
            yield from _faults(item, schema["items"], scale, f"{path}[{index}]")


def _object_faults(value: Json, schema: Json, scale: Scale, path: str) -> Iterator[str]:
    fields = schema["properties"]
    if unknown := [_quoted(name) for name in value if name not in fields]:
        takes = ", ".join(fields) or "none"
        yield f"`{path}` has no argument {', '.join(unknown[:_MAX_FAULTS])}; it takes {takes}"
    for name, each in fields.items():
        if name in value:
            yield from _faults(value[name], each, scale, f"{path}.{name}")
        elif name in schema["required"]:
            yield f"`{path}.{name}` is missing; it must be {_allowed(each, scale, name)}"
    given = [name for form in forms_of(schema) for name in form if name in value]
    if given not in forms_of(schema) and (given or "if" in schema):
        yield f"`{path}` takes {describe_forms(schema)}{'' if 'if' in schema else ', or none'}"


def _fits(value: Any, schema: Json) -> bool:
    """Whether a value is within its own bounds. A list's items are judged apart."""
    if "anyOf" in schema:
        return any(not any(_faults(value, each, UNSCALED, "")) for each in schema["anyOf"])
    if "enum" in schema:
        return value in schema["enum"]
    if "minimum" in schema:
        within = type(value) in (int, float) and schema["minimum"] <= value <= schema["maximum"]
        return within and (schema["type"] == "number" or value == int(value))
    if schema["type"] == "array":
        return isinstance(value, list) and schema["minItems"] <= len(value) <= schema["maxItems"]
    if schema["type"] == "string":
        return (
            isinstance(value, str)
            and schema.get("minLength", 0) <= len(value) <= schema.get("maxLength", len(value))
            and ("pattern" not in schema or bool(re.fullmatch(schema["pattern"], value)))
        )
    return isinstance(value, {"boolean": bool, "object": dict}.get(schema["type"], type(None)))


def _allowed(schema: Json, scale: Scale, path: str) -> str:
    if is_key_schema(schema):
        return f"one of {describe_keys(schema)}"
    if "anyOf" in schema:
        return ", or ".join(_allowed(each, scale, path) for each in schema["anyOf"])
    if "enum" in schema:
        return f"one of {', '.join(schema['enum'])}"
    if "minimum" in schema:
        low, high = schema["minimum"], schema["maximum"]
        if (axis := _AXES.get(path.rpartition(".")[2])) is not None:
            low, high = int(low * scale[axis]), int(high * scale[axis])
        return f"a {'whole ' * (schema['type'] == 'integer')}number from {low} to {high}"
    if "items" in schema:
        item = _allowed(schema["items"], scale, "")
        return f"a list of {schema['minItems']} to {schema['maxItems']} items, each {item}"
    if "maxLength" in schema:
        matching = f" that matches {schema['pattern']}" if "pattern" in schema else ""
        return f"text of {schema.get('minLength', 0)} to {schema['maxLength']} characters{matching}"
    if "properties" in schema:
        return f"an object with {' and '.join(schema['properties'])}"
    return {"boolean": "true or false", "object": "an object"}.get(schema["type"], "null")


def _refs(game: "Game") -> list[str]:
    return [node["ref"] for node in game.dom]


def _describe_refs(game: "Game") -> str:
    refs = _refs(game)
    more = " and more" * (len(refs) > _MAX_REFS)
    return f"The refs are now: {', '.join(refs[:_MAX_REFS]) or 'none'}{more}."


def _quoted(value: Any) -> str:
    text = compact(value).encode(errors="replace").decode()
    return text if len(text) <= 60 else f"{text[:57]}..."
