"""OpenAI's Chat Completions. The user fixes the model and the sampling; a client cannot."""

import json
from collections.abc import Iterator

from sandbox.bridge import wire
from sandbox.describe import Json

_KNOWN = """model stream stream_options n messages tools tool_choice parallel_tool_calls
    response_format stop max_completion_tokens max_tokens"""


def read_request(request: Json) -> Json:
    wire.decline_fields(request, "web_search_options", "functions", "audio")
    if request.get("n") not in (None, 1):
        raise wire.not_relayed("`n` above 1")
    wire.note_dropped(request, "a request", _KNOWN)
    stop = request.get("stop")
    return wire.present(
        messages=[_message(message) for message in request["messages"]],
        tools=[_tool(tool) for tool in request.get("tools") or ()],
        tool_choice=request.get("tool_choice"),
        parallel_tool_calls=request.get("parallel_tool_calls"),
        response_format=wire.response_format(request.get("response_format")),
        stop=[stop] if isinstance(stop, str) else stop,
        max_tokens=request.get("max_completion_tokens") or request.get("max_tokens"),
    )


def _tool(tool: Json) -> Json:
    if tool["type"] != "function":
        raise wire.not_relayed(f"a tool of the type {tool['type']}")
    return wire.function(tool["function"], tool["function"].get("parameters"))


def _message(message: Json) -> Json:
    content = message.get("content")
    return wire.present(
        role=message["role"],
        content=[_part(part) for part in content] if isinstance(content, list) else content,
        tool_calls=[
            wire.call(call["id"], call["function"]["name"], call["function"]["arguments"])
            for call in message.get("tool_calls") or ()
        ],
        tool_call_id=message.get("tool_call_id"),
    )


def _part(part: Json) -> Json:
    if part["type"] == "image_url":
        return wire.image(part["image_url"]["url"], part["image_url"].get("detail"))
    if part["type"] not in ("text", "refusal"):
        raise wire.not_relayed(f"content of the type {part['type']}")
    return wire.text(part[part["type"]])


def write_reply(output: Json, request: Json) -> Json:
    message = dict(output["message"])
    if "tool_calls" in message:
        message["content"] = message["content"] or None
    return {
        "id": wire.new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": 0,
        "model": request.get("model", wire.MODEL),
        "choices": [{"index": 0, "message": message, "finish_reason": output["finish_reason"]}],
        "usage": output["usage"],
    }


def stream(reply: Json, request: Json) -> Iterator[str]:
    head = {name: reply[name] for name in ("id", "created", "model")}
    head["object"] = "chat.completion.chunk"
    [choice] = reply["choices"]
    message = choice["message"]
    deltas = [{"role": "assistant", "content": message["content"]}]
    for index, call in enumerate(message.get("tool_calls", ())):
        deltas.append({"tool_calls": [{"index": index, **call}]})
    for delta in [*deltas, {}]:
        finish = None if delta else choice["finish_reason"]
        yield json.dumps(
            head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        )
    if (request.get("stream_options") or {}).get("include_usage"):
        yield json.dumps(head | {"choices": [], "usage": reply["usage"]})
    yield "[DONE]"
