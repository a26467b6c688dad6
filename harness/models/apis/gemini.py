"""Gemini's generateContent."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence

from harness.models.chat import (
    COMPUTER,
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
from harness.models.settings import ModelSettings

SETTINGS = frozenset(
    {"temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty"}
    | {"reasoning_effort", "thinking_budget"}
)
# The request is the same for both; the model decides which names its actions have.
COMPUTER_VERSIONS = {"gemini_2.5": r"gemini-(2\.5|3-|3\.1-)", "gemini_3.5": ""}
# Gemini wants a signature on each function call, and takes this one for calls that it did not make.
_UNSIGNED = b64encode(b"skip_thought_signature_validator").decode()
# From Gemini 3, a function's images belong inside its response. Before, only the computer's did.
_BEFORE_3 = re.compile(r"gemini-[12]\b|gemma")
_FILTERED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR")
_FINISH: dict[str, Finish] = {"MAX_TOKENS": "length", **dict.fromkeys(_FILTERED, "content_filter")}


def write_request(chat: Chat, model: str, settings: ModelSettings, limit: int) -> Json:
    thinking = present(
        thinkingBudget=settings.thinking_budget,
        thinkingLevel=settings.reasoning_effort and settings.reasoning_effort.upper(),
    )
    generation = present(
        maxOutputTokens=limit,
        temperature=settings.temperature,
        topP=settings.top_p,
        topK=settings.top_k,
        seed=settings.seed,
        frequencyPenalty=settings.frequency_penalty,
        presencePenalty=settings.presence_penalty,
        thinkingConfig=thinking or None,
        stopSequences=list(chat.stop[:5]) or None,
        responseMimeType="application/json" if chat.wants_json else None,
        responseJsonSchema=chat.json_schema,
    )
    return present(
        model=model,
        systemInstruction={"parts": [{"text": chat.system}]} if chat.system else None,
        contents=_contents(chat, nests=not _BEFORE_3.search(model)),
        generationConfig=generation,
        tools=_tools(chat) or None,
        toolConfig=_tool_config(chat),
    )


def _tools(chat: Chat) -> list[Json]:
    declarations = [
        present(
            name=each["name"],
            description=each.get("description"),
            parametersJsonSchema=each["parameters"],
        )
        for each in chat.functions
    ]
    tools: list[Json] = [{"functionDeclarations": declarations}] if declarations else []
    if chat.computer:
        excluded = chat.computer.exclude
        use = {"environment": "ENVIRONMENT_BROWSER", "excludedPredefinedFunctions": excluded}
        tools.append({"computerUse": use})
    return tools


def _tool_config(chat: Chat) -> Json | None:
    mode = {"required": "ANY", "none": "NONE"}.get(chat.tool_choice or "")
    if not mode or not chat.functions:
        return None
    allowed = [chat.forced_function] if chat.forced_function else None
    return {"functionCallingConfig": present(mode=mode, allowedFunctionNames=allowed)}


def _contents(chat: Chat, *, nests: bool) -> list[Json]:
    contents = []
    # A response repeats its call's id only where Gemini gave one.
    given_ids = {
        part["functionCall"].get("id")
        for turn in chat.turns
        for part in turn.native or ()
        if "functionCall" in part
    }
    for by_assistant, turns in chat.sides():
        parts, loose = [], []
        for turn in turns:
            if not turn.answers:
                loose += _parts(turn, chat)
                continue
            result, images = _result(turn, turn.answers, chat, given_ids), _content(turn.images)
            if nests or chat.is_computer(turn.answers):
                result |= present(parts=images or None)
            else:
                loose += images
            parts.append({"functionResponse": result})
        if parts or loose:
            contents.append({"role": "model" if by_assistant else "user", "parts": parts + loose})
    return contents


def _parts(turn: Turn, chat: Chat) -> list[Json]:
    calls = [
        {"functionCall": _function_call(call, chat), "thoughtSignature": _UNSIGNED}
        for call in turn.calls
    ]
    return list(turn.native or _content(turn.parts) + calls)


def _function_call(call: ToolCall, chat: Chat) -> Json:
    arguments = call.parsed()
    name = arguments.pop("action", "") if chat.is_computer(call) else call.name
    return {"name": name, "args": arguments}


def _result(turn: Turn, call: ToolCall, chat: Chat, given_ids: set[str]) -> Json:
    result = present(
        id=call.id if call.id in given_ids else None,
        name=_function_call(call, chat)["name"],
        response={"output": turn.text},
    )
    if chat.is_computer(call):
        # The browser environment expects an address. The page's own is not the agent's to see.
        result["response"]["url"] = "about:blank"
    return result


def _content(parts: Sequence[Part]) -> list[Json]:
    return [
        {"text": part}
        if isinstance(part, str)
        else {"inlineData": {"mimeType": part.media_type, "data": part.data}}
        for part in parts
    ]


def read_reply(response: Json, chat: Chat) -> Completion:
    counts = response.get("usageMetadata")
    thoughts = count(counts, "thoughtsTokenCount")
    usage = Usage(
        input=count(counts, "promptTokenCount") + count(counts, "toolUsePromptTokenCount"),
        output=count(counts, "candidatesTokenCount") + thoughts,
        cached=count(counts, "cachedContentTokenCount"),
        reasoning=thoughts,
    )
    if response.get("promptFeedback", {}).get("blockReason"):
        return Completion("", (), "content_filter", usage)
    candidate = response["candidates"][0]
    parts = candidate.get("content", {}).get("parts", [])
    kept = ("text", "thought", "thoughtSignature", "functionCall")
    return Completion(
        text="".join(part.get("text", "") for part in parts if not part.get("thought")),
        calls=tuple(_call(part["functionCall"], chat) for part in parts if "functionCall" in part),
        finish=_FINISH.get(candidate.get("finishReason"), "stop"),
        usage=usage,
        native=[
            picked for part in parts if (picked := {key: part[key] for key in kept if key in part})
        ],
    )


def _call(call: Json, chat: Chat) -> ToolCall:
    name, arguments = call["name"], dict(call.get("args") or {})
    if chat.computer and all(name != function["name"] for function in chat.functions):
        decision = arguments.pop("safety_decision", {}).get("decision")
        confirm = present(needs_confirmation=decision == "require_confirmation" or None)
        name, arguments = COMPUTER, {"action": name, **arguments, **confirm}
    return ToolCall(call.get("id", ""), name, json.dumps(arguments))
