"""The reply that a framework gets once its game is over, made to end its loop without an error.

It comes from the bridge. No model is asked, and the host does not hear of it.
"""

import json
from typing import Any

from sandbox.bridge import smolagents, wire
from sandbox.describe import Json

OVER = "The game is over."
# Some frameworks go on until the model calls a tool of theirs that ends the task.
_FINAL_TOOLS = ("final_answer", "final_result", "submit", "StructuredOutput")
_BLANKS = {"string": OVER, "boolean": False, "null": None}
_MAX_DEPTH = 8


def closing_output(request: Json) -> Json:
    functions = {tool["function"]["name"]: tool["function"] for tool in request.get("tools", ())}
    choice = request.get("tool_choice")
    wanted = [choice["function"]["name"]] if isinstance(choice, dict) else _FINAL_TOOLS
    message: Json = {"role": "assistant", "content": OVER}
    if name := next((each for each in wanted if each in functions and choice != "none"), None):
        arguments = _filled_in(functions[name].get("parameters", {}))
        message["tool_calls"] = [wire.call(wire.new_id("over_"), name, arguments)]
    elif (form := request.get("response_format", {})).get("type", "text") != "text":
        message["content"] = _filled_in(form.get("json_schema", {}).get("schema", {}))
    elif smolagents.is_its_request(request):
        message["content"] = f"<code>\nfinal_answer({OVER!r})\n</code>"
    return {
        "message": message,
        "finish_reason": "tool_calls" if name else "stop",
        "usage": dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), 0),
    }


def _filled_in(schema: Json) -> str:
    return json.dumps(_least(schema, schema, _MAX_DEPTH))


def _least(schema: Json, root: Json, depth: int) -> Any:
    """The least value that has the schema's shape."""
    if not depth:
        return None
    if "$ref" in schema:
        named = root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {})
        return _least(named, root, depth - 1)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _least(options[-1], root, depth - 1)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        fields = schema.get("properties", {})
        required = schema.get("required", ())
        return {name: _least(fields.get(name, {}), root, depth - 1) for name in required}
    return [] if kind == "array" else _BLANKS.get(kind, schema.get("minimum", 0))
