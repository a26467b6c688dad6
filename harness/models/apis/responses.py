"""OpenAI's Responses API, with nothing stored at the provider."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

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

SETTINGS = frozenset({"temperature", "top_p", "reasoning_effort"})
COMPUTER_VERSIONS = {"computer_use_preview": "computer-use-preview", "computer": ""}
MIN_OUTPUT_TOKENS = 16
# The result of a computer call must be a screenshot, also once the agent has dropped it.
_BLANK = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
# These models find a cached prefix only where a request marks its end. Older ones reject the mark.
_HAS_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9]|[1-9]\d\b)")
_FINISH: dict[str, Finish] = {"max_output_tokens": "length", "content_filter": "content_filter"}


def write_request(chat: Chat, model: str, settings: ModelSettings, limit: int) -> Json:
    items = list(_items(_with_one_image(chat) if chat.computer else chat))
    if marks := bool(_HAS_BREAKPOINTS.match(model.removeprefix("ft:"))):
        _mark_lasting_prefixes(items)
    request = present(
        model=model,
        input=items,
        prompt_cache_options={"mode": "implicit"} if marks else None,
        max_output_tokens=max(limit, MIN_OUTPUT_TOKENS),
        store=False,
        temperature=settings.temperature,
        top_p=settings.top_p,
        reasoning=settings.reasoning_effort and {"effort": settings.reasoning_effort},
    )
    # Models that do not reason reject the request for their reasoning.
    if not model.removeprefix("ft:").startswith(("gpt-3", "gpt-4", "chatgpt-")):
        request["include"] = ["reasoning.encrypted_content"]
    tools = [{"type": "function", **function, "strict": False} for function in chat.functions]
    if chat.computer:
        tools.append(_computer_tool(chat.computer))
        if chat.computer.version == "computer_use_preview":
            request["truncation"] = "auto"
    if tools:
        forced = {"type": "function", "name": chat.forced_function}
        request |= present(
            tools=tools,
            tool_choice=forced if chat.forced_function else chat.tool_choice,
            parallel_tool_calls=chat.parallel_calls,
        )
    if chat.json_schema is not None:
        form = {"type": "json_schema", "name": "reply", "schema": chat.json_schema, "strict": False}
        request["text"] = {"format": form}
    elif chat.wants_json:
        request["text"] = {"format": {"type": "json_object"}}
    return request


def _computer_tool(computer: Computer) -> Json:
    if computer.version == "computer":
        return {"type": "computer"}
    size = {"display_width": computer.width, "display_height": computer.height}
    return {"type": computer.version, "environment": "browser", **size}


def _with_one_image(chat: Chat) -> Chat:
    """Beside the computer tool's own screenshots, a request may hold only one image."""
    turns, room = [], 1
    for turn in reversed(chat.turns):
        if turn.images and not (turn.answers and chat.is_computer(turn.answers)):
            kept: list[Part] = [turn.text or "(An image is left out.)", *turn.images[-1:] * room]
            turn, room = replace(turn, parts=tuple(kept)), 0
        turns.append(turn)
    return replace(chat, turns=tuple(reversed(turns)))


def _mark_lasting_prefixes(items: list[Json]) -> None:
    """Agents drop old images, so what precedes the first one is what later requests repeat.

    A prefix is found only at a mark, so each keeps its own. The newest four are written.
    """
    for item in items:
        field = "output" if "output" in item else "content"
        if item.get("type") == "computer_call_output":
            if item["output"]["image_url"] != _BLANK:
                return
        elif item.get("role") in ("system", "user") or field == "output":
            if not isinstance(item[field], str):
                return
            if item[field]:
                [text] = item[field] = _content([item[field]])
                text["prompt_cache_breakpoint"] = {"mode": "explicit"}


def _items(chat: Chat) -> Iterator[Json]:
    remarks: list[Part] = []
    for turn in chat.turns:
        if remarks and not turn.answers:
            yield {"role": "user", "content": _content(remarks)}
            remarks = []
        if turn.answers and chat.is_computer(turn.answers):
            url = turn.images[-1].url if turn.images else _BLANK
            output = {"type": "computer_screenshot", "image_url": url}
            yield {"type": "computer_call_output", "call_id": turn.answers.id, "output": output}
            remarks += [turn.text] if turn.text else []
        elif turn.answers:
            result = _content(turn.parts) if turn.images else turn.text
            yield {"type": "function_call_output", "call_id": turn.answers.id, "output": result}
        elif turn.role == "assistant":
            yield from turn.native or _assistant_items(turn, chat)
        else:
            yield {"role": turn.role, "content": _content(turn.parts) if turn.images else turn.text}
    if remarks:
        yield {"role": "user", "content": _content(remarks)}


def _assistant_items(turn: Turn, chat: Chat) -> Iterator[Json]:
    if turn.text:
        yield {"role": "assistant", "content": turn.text}
    for call in turn.calls:
        if chat.is_computer(call):
            actions = call.parsed().get("actions", [])
            fields = {"type": "computer_call", "actions": actions, "status": "completed"}
        else:
            fields = {"type": "function_call", "name": call.name, "arguments": call.arguments}
        yield fields | {"call_id": call.id}


def _content(parts: Sequence[Part]) -> list[Json]:
    return [
        {"type": "input_text", "text": part}
        if isinstance(part, str)
        else {"type": "input_image", "image_url": part.url, "detail": part.detail or "auto"}
        for part in parts
    ]


def read_reply(response: Json, chat: Chat) -> Completion:
    texts, calls, native = [], [], []
    for item in response["output"]:
        if item["type"] == "message":
            texts += [part.get("text") or part.get("refusal") or "" for part in item["content"]]
        elif item["type"] == "function_call":
            calls.append(ToolCall(item["call_id"], item["name"], item["arguments"]))
        elif item["type"] == "computer_call":
            arguments = present(
                actions=item.get("actions") or [item["action"]],
                needs_confirmation=True if item.get("pending_safety_checks") else None,
            )
            calls.append(ToolCall(item["call_id"], COMPUTER, json.dumps(arguments)))
        elif item["type"] != "reasoning" or not item.get("encrypted_content"):
            continue
        native.append(present(**item))
    usage = response.get("usage")
    return Completion(
        text="\n".join(texts),
        calls=tuple(calls),
        finish=_FINISH.get((response.get("incomplete_details") or {}).get("reason", ""), "stop"),
        usage=Usage(
            input=count(usage, "input_tokens"),
            output=count(usage, "output_tokens"),
            cached=count(usage, "input_tokens_details", "cached_tokens"),
            cache_written=count(usage, "input_tokens_details", "cache_write_tokens"),
            reasoning=count(usage, "output_tokens_details", "reasoning_tokens"),
        ),
        # Reasoning is taken back only with the item that followed it.
        native=native if texts or calls else None,
    )
