"""The track's tools as a stateless MCP server."""

import json
from typing import Any

from sandbox.bridge import wire
from sandbox.bridge.seat import Declined, Seat
from sandbox.describe import Json, describe_reply, describe_view
from sandbox.sdk import Game

# Newer clients ask for `server/discover` first, and fall back to these when it is unknown.
VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
OBSERVE = {
    "name": "observe",
    "description": "Show the goal and the game as it is now. Takes no step and no game time. "
    "Once a game is over, it begins the next one, if there is one.",
    "inputSchema": {"type": "object", "properties": {}},
}


def answer(body: bytes, seat: Seat) -> Any:
    """The JSON-RPC response, or None where none is due."""
    try:
        message = json.loads(body)
    except ValueError:
        return _error(None, PARSE_ERROR, "Not JSON")
    if isinstance(message, list):
        return [each for item in message if (each := _respond(item, seat))] or None
    return _respond(message, seat)


def _respond(message: Any, seat: Seat) -> Json | None:
    if not isinstance(message, dict):
        return _error(None, INVALID_REQUEST, "Expected an object")
    if "id" not in message or "method" not in message:
        return None
    try:
        with seat.lock:
            result = _result(message["method"], message.get("params") or {}, seat)
    except (LookupError, TypeError, AttributeError) as error:
        return _error(message["id"], INVALID_PARAMS, f"Invalid params ({error})")
    if result is None:
        return _error(message["id"], UNKNOWN_METHOD, "Method not found")
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def _error(request_id: Any, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}


def _result(method: str, params: Json, seat: Seat) -> Json | None:
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in VERSIONS else VERSIONS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "fogbox", "version": "1"},
            "instructions": f"Play the game with these tools. Goal: {seat.game.goal}",
        }
    if method == "tools/list":
        tools = [tool for name, tool in seat.game.tools.items() if name != "model"]
        return {"tools": [OBSERVE, *tools]}
    if method == "tools/call":
        return _call(params["name"], params.get("arguments") or {}, seat)
    return {} if method == "ping" else None


def _call(name: str, args: Json, seat: Seat) -> Json:
    if name == "observe":
        news = f"Goal: {seat.game.goal}" if seat.advance() else "The game is over."
        return _shown(news, seat.game, failed=False)
    try:
        if name == "model":
            raise Declined("The model is at OPENAI_BASE_URL and ANTHROPIC_BASE_URL.")
        reply = seat.call(name, args)
    except Declined as error:
        return _shown(str(error), seat.game, failed=True)
    return _shown(describe_reply(reply), seat.game, failed=reply["error"] is not None)


def _shown(news: str, game: Game, failed: bool) -> Json:
    lines = (news, game.text, describe_view(game.observation))
    content = [wire.text("\n".join(filter(None, lines)))]
    if screenshot := game.observation.get("screenshot"):
        content.append({"type": "image", "mimeType": "image/png", "data": screenshot})
    # Not as structuredContent, which some clients would show to the model in place of the image.
    return {"content": content, "isError": failed, "_meta": {"fogbox/over": game.over}}
