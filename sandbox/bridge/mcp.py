"""The track's tools as a stateless MCP server."""

import json
import re
from typing import Any

from sandbox.bridge import wire
from sandbox.bridge.shared_run import SharedRun
from sandbox.describe import Json, describe_view
from sandbox.sdk import Game

# Newer clients ask for `server/discover` first, and fall back to these when it is unknown.
VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
# Validators take `nullable` only beside a type, which a key's schema lacks.
_KEY = ["string", "array"]
OBSERVE = {
    "name": "observe",
    "description": "Show the goal and the game as it is now. Takes no step and no game time. "
    "Once a game is over, it begins the next one, if there is one.",
    "inputSchema": {"type": "object", "properties": {}},
}


def answer(body: bytes, shared_run: SharedRun) -> Any:
    """The JSON-RPC response, or None where none is due."""
    try:
        message = json.loads(body)
    except ValueError:
        return _error(None, PARSE_ERROR, "Not JSON")
    if isinstance(message, list):
        return [each for item in message if (each := _respond(item, shared_run))] or None
    return _respond(message, shared_run)


def _respond(message: Any, shared_run: SharedRun) -> Json | None:
    if not isinstance(message, dict):
        return _error(None, INVALID_REQUEST, "Expected an object")
    if "id" not in message or "method" not in message:
        return None
    try:
        with shared_run.lock:
            result = _result(message["method"], message.get("params") or {}, shared_run)
    except (LookupError, TypeError, AttributeError) as error:
        return _error(message["id"], INVALID_PARAMS, f"Invalid params ({error})")
    if result is None:
        return _error(message["id"], UNKNOWN_METHOD, "Method not found")
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def _error(request_id: Any, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}


def _result(method: str, params: Json, shared_run: SharedRun) -> Json | None:
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in VERSIONS else VERSIONS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "fogbox", "version": "1"},
            "instructions": f"Play the game with these tools. Goal: {shared_run.game.goal}",
        }
    if method == "tools/list":
        tools = [tool for name, tool in shared_run.game.tools.items() if name != "model"]
        return {"tools": [OBSERVE, *map(_for_clients, tools)]}
    if method == "tools/call":
        return _call(params["name"], params.get("arguments") or {}, shared_run)
    return {} if method == "ping" else None


def _for_clients(tool: Json) -> Json:
    """The tool with what is optional marked `nullable`, which is all that smolagents goes by."""
    schema = json.loads(json.dumps(tool["inputSchema"]), object_hook=_with_plain_escapes)
    fields = {
        name: each if name in schema["required"] else {"type": _KEY, **each, "nullable": True}
        for name, each in schema["properties"].items()
    }
    return tool | {"inputSchema": schema | {"properties": fields}}


def _with_plain_escapes(schema: Json) -> Json:
    """llama.cpp makes a grammar of each pattern, and cannot read an escaped `-` or `^`."""
    if isinstance(pattern := schema.get("pattern"), str):
        codes = {r"\-": r"\x2d", r"\^": r"\x5e"}
        schema["pattern"] = re.sub(r"\\.", lambda found: codes.get(found[0], found[0]), pattern)
    return schema


def _call(name: str, args: Json, shared_run: SharedRun) -> Json:
    if name == "observe":
        news = f"Goal: {shared_run.game.goal}" if shared_run.advance() else "The game is over."
        return _shown(news, shared_run.game, failed=False)
    if name == "model":
        news = "The model is at OPENAI_BASE_URL and ANTHROPIC_BASE_URL."
        return _shown(news, shared_run.game, failed=True)
    told = shared_run.play(name, args)
    return _shown(told.text, shared_run.game, told.failed)


def _shown(news: str, game: Game, failed: bool) -> Json:
    lines = (news, game.text, describe_view(game.observation))
    content = [wire.text("\n".join(filter(None, lines)))]
    if screenshot := game.observation.get("screenshot"):
        content.append({"type": "image", "mimeType": "image/png", "data": screenshot})
    # Not as structuredContent, which some clients would show to the model in place of the image.
    return {"content": content, "isError": failed, "_meta": {"fogbox/over": game.over}}
