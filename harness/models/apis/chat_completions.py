"""Chat Completions, as vLLM, Ollama, llama.cpp and OpenRouter serve it."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from harness.models.chat import (
    Chat,
    Completion,
    Finish,
    Json,
    Part,
    ToolCall,
    Turn,
    Usage,
    count,
    present,
)
from harness.models.failures import Outage
from harness.models.settings import ModelSettings

SETTINGS = frozenset(
    {"temperature", "top_p", "top_k", "min_p", "seed", "reasoning_effort"}
    | {"frequency_penalty", "presence_penalty", "repetition_penalty"}
)
COMPUTER_VERSIONS: dict[str, str] = {}
_REASONING = ("reasoning", "reasoning_content", "reasoning_details")
_FINISH: dict[str, Finish] = {"length": "length", "content_filter": "content_filter"}


def write_request(chat: Chat, model: str, settings: ModelSettings, limit: int) -> Json:
    request = {"model": model, "messages": list(_messages(chat)), "max_tokens": limit}
    request |= settings.model_dump(include=set(SETTINGS), exclude_none=True)
    if chat.functions:
        forced = {"type": "function", "function": {"name": chat.forced_function}}
        request |= present(
            tools=[{"type": "function", "function": function} for function in chat.functions],
            tool_choice=forced if chat.forced_function else chat.tool_choice,
            parallel_tool_calls=chat.parallel_calls,
        )
    if chat.json_schema is not None:
        schema = {"name": "reply", "schema": chat.json_schema}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif chat.wants_json:
        request["response_format"] = {"type": "json_object"}
    # OpenRouter caches for Anthropic's models only when asked to.
    if model.startswith("anthropic/"):
        request["cache_control"] = {"type": "ephemeral"}
    return request | present(stop=list(chat.stop[:4]) or None)


def _messages(chat: Chat) -> Iterator[Json]:
    for are_results, group in groupby(chat.turns, lambda turn: turn.role == "tool"):
        turns = list(group)
        yield from map(_message, turns)
        # A tool message cannot hold an image here.
        if are_results and (images := [image for turn in turns for image in turn.images]):
            yield {"role": "user", "content": _content(images)}


def _message(turn: Turn) -> Json:
    if turn.answers:
        return {"role": "tool", "tool_call_id": turn.answers.id, "content": turn.text}
    message: Json = {
        "role": turn.role,
        "content": _content(turn.parts) if turn.images else turn.text,
    }
    no_extras: list[Json] = [{}] * len(turn.calls)
    reasoning, call_extras = turn.native or ({}, no_extras)
    if turn.calls:
        message["tool_calls"] = [
            call.as_json() | extra for call, extra in zip(turn.calls, call_extras, strict=True)
        ]
    message.update(reasoning)
    return message


def _content(parts: Sequence[Part]) -> list[Json]:
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": present(url=part.url, detail=part.detail)}
        for part in parts
    ]


def read_reply(response: Json, chat: Chat) -> Completion:
    choice = response["choices"][0]
    if choice.get("finish_reason") == "error":
        raise Outage(f"the reply broke off: {json.dumps(choice.get('error'))}")
    message, usage = choice["message"], response.get("usage")
    content = message.get("content") or message.get("refusal") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    calls = message.get("tool_calls") or []
    prompt = count(usage, "prompt_tokens")
    return Completion(
        text=content,
        calls=tuple(map(_call, calls)),
        finish=_FINISH.get(choice.get("finish_reason"), "stop"),
        usage=Usage(
            input=prompt,
            # Some servers count reasoning in the total alone.
            output=max(count(usage, "completion_tokens"), count(usage, "total_tokens") - prompt),
            cached=count(usage, "prompt_tokens_details", "cached_tokens"),
            cache_written=count(usage, "prompt_tokens_details", "cache_write_tokens"),
            reasoning=count(usage, "completion_tokens_details", "reasoning_tokens"),
        ),
        native=(
            {name: message[name] for name in _REASONING if message.get(name)},
            [present(extra_content=call.get("extra_content")) for call in calls],
        ),
    )


def _call(call: Json) -> ToolCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or "{}"
    return ToolCall(
        str(call.get("id") or ""),
        str(function.get("name") or ""),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
    )
