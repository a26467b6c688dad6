"""Anthropic's Messages API."""

import json
from collections.abc import Iterator
from typing import Any

from sandbox.bridge import wire
from sandbox.bridge.notes import note
from sandbox.describe import Json

_STOP_REASONS = {
    "stop": "end_turn",
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "content_filter": "refusal",
}
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}
_UNSAID = ("thinking", "redacted_thinking", "tool_use", "tool_result")
_KNOWN = "model stream system messages tools tool_choice output_config stop_sequences max_tokens"


def read_request(request: Json) -> Json:
    wire.decline_fields(request, "mcp_servers", "container")
    wire.note_dropped(request, "a request", _KNOWN)
    wire.note_dropped(request.get("output_config") or {}, "a request's `output_config`", "format")
    system = [{"role": "system", "content": request["system"]}] if request.get("system") else []
    choice = request.get("tool_choice") or {}
    return wire.present(
        messages=[each for message in system + request["messages"] for each in _messages(message)],
        tools=[_tool(tool) for tool in request.get("tools") or ()],
        tool_choice=wire.forced(choice["name"])
        if "name" in choice
        else _CHOICES.get(choice.get("type", "")),
        parallel_tool_calls=False if choice.get("disable_parallel_tool_use") else None,
        response_format=wire.response_format((request.get("output_config") or {}).get("format")),
        stop=request.get("stop_sequences"),
        max_tokens=request.get("max_tokens"),
    )


def _tool(tool: Json) -> Json:
    if tool.get("type") not in (None, "custom"):
        raise wire.not_relayed(f"a tool of the type {tool['type']}")
    return wire.function(tool, tool["input_schema"])


def _messages(message: Json) -> Iterator[Json]:
    blocks, calls = _blocks(message["content"]), []
    for block in blocks:
        if block["type"] == "tool_result":
            parts = [_part(each) for each in _blocks(block.get("content") or [])]
            yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": parts}
        elif block["type"] == "tool_use":
            calls.append(wire.call(block["id"], block["name"], json.dumps(block["input"])))
        elif block["type"] in _UNSAID:
            note(f"dropped content of the type {block['type']}")
    parts = [_part(block) for block in blocks if block["type"] not in _UNSAID]
    if parts or calls:
        yield wire.present(role=message["role"], content=parts, tool_calls=calls)


def _blocks(content: Any) -> list[Json]:
    return [wire.text(content)] if isinstance(content, str) else list(content)


def _part(block: Json) -> Json:
    if block["type"] == "text":
        return wire.text(block["text"])
    if block["type"] == "tool_reference":
        # It asks the provider to reveal a deferred tool, and here the model is shown them all.
        return wire.text(f"The tool {block['tool_name']} is available.")
    if block["type"] != "image":
        raise wire.not_relayed(f"content of the type {block['type']}")
    if (source := block["source"])["type"] != "base64":
        raise wire.not_relayed(f"an image by {source['type']}")
    return wire.image(f"data:{source['media_type']};base64,{source['data']}")


def count_tokens(request: Json) -> Json:
    """An estimate, made in the sandbox: four characters a token, and a thousand an image."""
    call = read_request(request)
    images = 0
    for message in call["messages"]:
        parts = message.get("content", [])
        message["content"] = [part for part in parts if part["type"] == "text"]
        images += len(parts) - len(message["content"])
    return {"input_tokens": len(json.dumps(call)) // 4 + 1000 * images}


def write_reply(output: Json, request: Json) -> Json:
    message, usage = output["message"], output["usage"]
    blocks = [wire.text(message["content"])] if message["content"] else []
    blocks += map(_tool_use, message.get("tool_calls", ()))
    return {
        "id": wire.new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": request.get("model", wire.MODEL),
        "content": blocks,
        "stop_reason": _STOP_REASONS[output["finish_reason"]],
        "stop_sequence": None,
        "usage": {
            "input_tokens": usage["prompt_tokens"],
            "output_tokens": usage["completion_tokens"],
        },
    }


def _tool_use(call: Json) -> Json:
    """A call as a `tool_use` block, which cannot say that its arguments were not JSON."""
    try:
        arguments = json.loads(call["function"]["arguments"])
    except ValueError:
        arguments = None
    given = arguments if isinstance(arguments, dict) else {}
    return {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": given}


def stream(reply: Json, request: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": reply | {"content": [], "stop_reason": None}}
    for index, block in enumerate(reply["content"]):
        if block["type"] == "text":
            empty, delta = wire.text(""), {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": reply["usage"]}
    yield {"type": "message_stop"}
