"""OpenAI's Responses API, without stored conversations."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sandbox.bridge import wire
from sandbox.bridge.notes import note
from sandbox.describe import Json

_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
_KNOWN = """model stream instructions input tools tool_choice parallel_tool_calls text
    max_output_tokens"""
# A `custom` tool takes free text. Not every provider has those, so it travels as a function.
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


def read_request(request: Json) -> Json:
    wire.decline_fields(request, "previous_response_id", "conversation", "prompt", "background")
    wire.note_dropped(request, "a request", _KNOWN)
    wire.note_dropped(request.get("text") or {}, "a request's `text`", "format")
    items, choice = request["input"], request.get("tool_choice")
    messages = []
    if instructions := request.get("instructions"):
        messages.append({"role": "system", "content": instructions})
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        _add(item, messages)
    return wire.present(
        messages=messages,
        tools=[function for tool in request.get("tools") or () if (function := _tool(tool))],
        tool_choice=wire.forced(choice["name"]) if isinstance(choice, dict) else choice,
        parallel_tool_calls=request.get("parallel_tool_calls"),
        response_format=wire.response_format((request.get("text") or {}).get("format")),
        max_tokens=request.get("max_output_tokens"),
    )


def _tool(tool: Json) -> Json | None:
    if tool["type"] == "function":
        return wire.function(tool, tool.get("parameters"))
    if tool["type"] == "custom":
        words = [tool.get("description"), "Give the text as `input`."]
        if grammar := (tool.get("format") or {}).get("definition"):
            words.append(f"It must follow this grammar:\n{grammar}")
        return wire.function(tool | {"description": " ".join(filter(None, words))}, _FREE_TEXT)
    if tool["type"] == "web_search" and "external_web_access" in tool:
        # Codex offers its search in this form unasked, and would stop at a refusal.
        note("dropped the tool `web_search`, which would reach outside")
        return None
    raise wire.not_relayed(f"a tool of the type {tool['type']}")


def _add(item: Json, messages: list[Json]) -> None:
    kind = item.get("type", "message")
    if kind == "message":
        messages.append({"role": item["role"], "content": _content(item["content"])})
    elif kind in ("function_call", "custom_tool_call"):
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant"})
        given = item["arguments"] if "arguments" in item else json.dumps({"input": item["input"]})
        call = wire.call(item["call_id"], item["name"], given)
        messages[-1].setdefault("tool_calls", []).append(call)
    elif kind in ("function_call_output", "custom_tool_call_output"):
        content = _content(item["output"])
        messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": content})
    elif kind == "reasoning":
        note("dropped an item of the type reasoning")
    else:
        raise wire.not_relayed(f"an item of the type {kind}")


def _content(content: Any) -> Any:
    return content if isinstance(content, str) else [_part(part) for part in content]


def _part(part: Json) -> Json:
    if part["type"] == "input_image":
        return wire.image(part.get("image_url") or "", part.get("detail"))
    if part["type"] not in ("input_text", "output_text"):
        raise wire.not_relayed(f"content of the type {part['type']}")
    return wire.text(part["text"])


def write_reply(output: Json, request: Json) -> Json:
    message, usage = output["message"], output["usage"]
    items: list[Json] = []
    if message["content"]:
        part = {"type": "output_text", "text": message["content"], "annotations": []}
        items.append({"type": "message", "role": "assistant", "content": [part]})
    custom = [tool["name"] for tool in request.get("tools") or () if tool["type"] == "custom"]
    items += (_call_item(call, custom) for call in message.get("tool_calls", ()))
    reason = _INCOMPLETE.get(output["finish_reason"])
    return {
        "id": wire.new_id("resp_"),
        "object": "response",
        "created_at": 0,
        "model": request.get("model", wire.MODEL),
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": [item | {"id": wire.new_id("item_"), "status": "completed"} for item in items],
        "parallel_tool_calls": request.get("parallel_tool_calls", True),
        "tool_choice": request.get("tool_choice", "auto"),
        "tools": request.get("tools", []),
        "usage": {
            "input_tokens": usage["prompt_tokens"],
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": usage["completion_tokens"],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": usage["total_tokens"],
        },
    }


def _call_item(call: Json, custom_tools: list[str]) -> Json:
    name, text = call["function"]["name"], call["function"]["arguments"]
    if name not in custom_tools:
        return {"type": "function_call", "call_id": call["id"], "name": name, "arguments": text}
    with suppress(ValueError, LookupError, TypeError):
        text = str(json.loads(text)["input"])
    return {"type": "custom_tool_call", "call_id": call["id"], "name": name, "input": text}


def stream(reply: Json, request: Json) -> Iterator[Json]:
    for number, (kind, fields) in enumerate(_events(reply)):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _events(reply: Json) -> Iterator[tuple[str, Json]]:
    begun: Json = {"response": reply | {"status": "in_progress", "output": [], "usage": None}}
    yield "created", begun
    yield "in_progress", begun
    for index, item in enumerate(reply["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        field = "input" if "input" in item else "arguments"
        empty: Json = {"content": []} if "content" in item else {field: ""}
        opened = item | empty | {"status": "in_progress"}
        yield "output_item.added", {"output_index": index, "item": opened}
        if "content" in item:
            [part] = item["content"]
            at["content_index"] = 0
            yield "content_part.added", at | {"part": part | {"text": ""}}
            yield "output_text.delta", at | {"delta": part["text"], "logprobs": []}
            yield "output_text.done", at | {"text": part["text"], "logprobs": []}
            yield "content_part.done", at | {"part": part}
        else:
            yield f"{item['type']}_{field}.delta", at | {"delta": item[field]}
            yield f"{item['type']}_{field}.done", at | {"name": item["name"], field: item[field]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield reply["status"], {"response": reply}
