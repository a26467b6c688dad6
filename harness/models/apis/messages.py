"""Anthropic's Messages API, with prompt caching."""

import json
from collections.abc import Sequence

from harness.models.chat import (
    COMPUTER,
    Chat,
    Completion,
    Computer,
    Finish,
    Json,
    Part,
    ToolCall,
    Turn,
    Usage,
    count,
    present,
)
from harness.models.settings import ModelSettings

SETTINGS = frozenset({"temperature", "top_p", "top_k", "reasoning_effort", "thinking_budget"})
TOOLSET = "computer_toolset_20260801"
COMPUTER_VERSIONS = {
    "computer_20251124": r"claude-(opus-4-[5-9]|sonnet-4-[6-9])\b",
    "computer_20250124": r"claude-(3|\w+-4)\b",
    TOOLSET: "",
}
_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
}
MIN_THINKING = 1024
# A longer reply may take over ten minutes, in which an idle connection is dropped.
MAX_UNSTREAMED_TOKENS = 21_333
_BINDING_BETA = "thinking-binding-controls-2026-08-01"
_THINKING = ("thinking", "redacted_thinking")
_FINISH: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}


def write_request(chat: Chat, model: str, settings: ModelSettings, limit: int) -> Json:
    budget = settings.thinking_budget
    thinks = bool(settings.reasoning_effort if budget is None else budget)
    request: Json = {"model": model, "max_tokens": limit, "messages": _messages(chat, thinks)}
    request |= settings.model_dump(include={"temperature", "top_p", "top_k"}, exclude_none=True)
    system = chat.system
    if chat.wants_json and chat.json_schema is None:
        system += "\n\nReply with one JSON object and nothing else."
    if system.strip():
        request["system"] = [_cached({"type": "text", "text": system})]
    if budget:
        request["thinking"] = {"type": "enabled", "budget_tokens": budget}
        request["max_tokens"] = max(limit, budget + 1)
    elif budget == 0:
        request["thinking"] = {"type": "disabled"}
    elif settings.reasoning_effort:
        request["thinking"] = {"type": "adaptive"}
    betas = (
        [_BETAS[chat.computer.version]] if chat.computer and chat.computer.version in _BETAS else []
    )
    if thinks:
        request["thinking"]["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
        betas.append(_BINDING_BETA)
    form = None if chat.json_schema is None else {"type": "json_schema", "schema": chat.json_schema}
    return request | present(
        output_config=present(effort=settings.reasoning_effort, format=form) or None,
        stop_sequences=[stop for stop in chat.stop if stop.strip()] or None,
        betas=betas or None,
        stream=request["max_tokens"] > MAX_UNSTREAMED_TOKENS or None,
        **_tools(chat),
    )


def _tools(chat: Chat) -> Json:
    tools = [
        present(
            name=each["name"], description=each.get("description"), input_schema=each["parameters"]
        )
        for each in chat.functions
    ]
    if chat.computer:
        tools.append(_computer_tool(chat.computer))
    if not tools:
        return {}
    kind = {"required": "any", "none": "none"}.get(chat.tool_choice or "", "auto")
    choice = present(
        type="tool" if chat.forced_function else kind,
        name=chat.forced_function,
        disable_parallel_tool_use=(chat.parallel_calls is False and kind != "none") or None,
    )
    return {"tools": tools, "tool_choice": choice}


def _computer_tool(computer: Computer) -> Json:
    if computer.version == TOOLSET:
        return {"type": TOOLSET, "configs": {name: {"enabled": False} for name in computer.exclude}}
    return {
        "type": computer.version,
        "name": COMPUTER,
        "display_width_px": computer.width,
        "display_height_px": computer.height,
    }


def _messages(chat: Chat, thinks: bool) -> list[Json]:
    messages: list[Json] = []
    before_images = None
    for by_assistant, turns in chat.sides():
        if before_images is None and any(turn.images for turn in turns):
            before_images = len(messages) - 1
        if blocks := [block for turn in turns for block in _blocks(turn, chat, thinks)]:
            messages.append({"role": "assistant" if by_assistant else "user", "content": blocks})
    # Agents drop old images, so what precedes the first one is the prefix that will last.
    for index in {len(messages) - 1, -1 if before_images is None else before_images} - {-1}:
        blocks = messages[index]["content"]
        if blocks[-1]["type"] not in _THINKING:
            blocks[-1] = _cached(blocks[-1])
    return messages


def _cached(block: Json) -> Json:
    return block | {"cache_control": {"type": "ephemeral"}}


def _blocks(turn: Turn, chat: Chat, thinks: bool) -> list[Json]:
    if turn.answers:
        result = present(
            type="tool_result",
            tool_use_id=turn.answers.id,
            content=_content(turn.parts) or None,
            toolset_name=_toolset_of(turn.answers, chat),
        )
        return [result]
    # Some models sign thinking together with what came before it, and reject it once that is
    # edited. Only a request that turns thinking on can ask them to drop it instead.
    if turn.native and (turn.same_past or thinks):
        return list(turn.native)
    return _content(turn.parts) + [_tool_use(call, chat) for call in turn.calls]


def _toolset_of(call: ToolCall, chat: Chat) -> str | None:
    is_toolset = chat.computer is not None and chat.computer.version == TOOLSET
    return COMPUTER if is_toolset and call.name == COMPUTER else None


def _tool_use(call: ToolCall, chat: Chat) -> Json:
    arguments, toolset = call.parsed(), _toolset_of(call, chat)
    name = arguments.pop("action", "") if toolset else call.name
    return present(type="tool_use", id=call.id, name=name, input=arguments, toolset_name=toolset)


def _content(parts: Sequence[Part]) -> list[Json]:
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {
            "type": "image",
            "source": {"type": "base64", "media_type": part.media_type, "data": part.data},
        }
        for part in parts
        if not isinstance(part, str) or part.strip()
    ]


def read_reply(response: Json, chat: Chat) -> Completion:
    blocks, usage = response["content"], response.get("usage")
    cached = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    return Completion(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        calls=tuple(_call(block) for block in blocks if block["type"] == "tool_use"),
        finish=_FINISH.get(response.get("stop_reason", ""), "stop"),
        usage=Usage(
            input=count(usage, "input_tokens") + written + cached,
            output=count(usage, "output_tokens"),
            cached=cached,
            cache_written=written,
            reasoning=count(usage, "output_tokens_details", "thinking_tokens"),
        ),
        native=[present(**block) for block in blocks if block.get("text", ".").strip()],
    )


def _call(block: Json) -> ToolCall:
    if block.get("toolset_name") == COMPUTER:
        arguments = {"action": block["name"], **block["input"]}
        return ToolCall(block["id"], COMPUTER, json.dumps(arguments))
    return ToolCall(block["id"], block["name"], json.dumps(block["input"]))
