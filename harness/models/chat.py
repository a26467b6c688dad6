"""A chat request and its reply, in a form that belongs to no provider."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from harness.models.failures import BadRequest

Json = dict[str, Any]
Finish = Literal["stop", "length", "tool_calls", "content_filter"]
# Every vendor's computer-use action reaches the agent as a call of this function.
COMPUTER = "computer"
CHARACTERS_PER_TOKEN = 4
TOKENS_PER_IMAGE = 1000

_DATA_URL = re.compile(r"data:(image/\w+);base64,")


@dataclass(frozen=True)
class Image:
    media_type: str
    data: str
    url: str
    detail: str | None = None


Part = str | Image


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str

    def as_json(self) -> Json:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}

    def parsed(self) -> Json:
        try:
            value = json.loads(self.arguments or "{}")
            # Refuses what no SDK could send: NaN, infinities and lone surrogates.
            json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise BadRequest(f"the arguments of the call {self.id!r} are not a JSON object")
        return value


@dataclass(frozen=True)
class Turn:
    """One message of a chat. `answers` is the call that a tool turn replies to.

    `native` is an assistant turn as the provider gave it, and `same_past` says that nothing
    before it has been edited since.
    """

    role: Literal["system", "user", "assistant", "tool"]
    parts: tuple[Part, ...]
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    native: Any = None
    same_past: bool = False

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self) -> list[Image]:
        return [part for part in self.parts if isinstance(part, Image)]


@dataclass(frozen=True)
class Computer:
    version: str
    width: int
    height: int
    exclude: list[str]


@dataclass(frozen=True)
class Chat:
    turns: tuple[Turn, ...]
    functions: tuple[Json, ...]
    tool_choice: str | None
    forced_function: str | None
    parallel_calls: bool | None
    wants_json: bool
    json_schema: Json | None
    stop: tuple[str, ...]
    max_tokens: int | None
    computer: Computer | None

    @property
    def system(self) -> str:
        return "\n\n".join(turn.text for turn in self.turns if turn.role == "system")

    def sides(self) -> Iterator[tuple[bool, list[Turn]]]:
        """Runs of turns by one side, without the system's; true for the assistant's."""
        spoken = (turn for turn in self.turns if turn.role != "system")
        for by_assistant, turns in groupby(spoken, lambda turn: turn.role == "assistant"):
            yield by_assistant, list(turns)

    def is_computer(self, call: ToolCall) -> bool:
        return self.computer is not None and call.name == COMPUTER

    def estimated_tokens(self) -> int:
        characters = len(json.dumps([self.functions, self.json_schema]))
        for turn in self.turns:
            characters += len(turn.text) + sum(len(call.arguments) for call in turn.calls)
        images = sum(len(turn.images) for turn in self.turns)
        return characters // CHARACTERS_PER_TOKEN + images * TOKENS_PER_IMAGE


@dataclass(frozen=True)
class Usage:
    """A request's token counts. `input` includes `cached`, and `output` includes `reasoning`.

    `cache_written` is also part of `input`, and matters only for the price.
    """

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0
    cache_written: int = 0

    def as_json(self) -> Json:
        return {name: getattr(self, name) for name in ("input", "output", "cached", "reasoning")}


@dataclass(frozen=True)
class Completion:
    text: str
    calls: tuple[ToolCall, ...]
    finish: Finish
    usage: Usage
    native: Any = None


def count(fields: Any, *path: str) -> int:
    """A token count from a provider's reply, where any level may be missing or null."""
    for name in path:
        fields = fields.get(name) if isinstance(fields, dict) else None
    return int(fields) if type(fields) in (int, float) and 0 <= fields < 1e9 else 0


def present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(name): map_strings(each, change) for name, each in value.items()}
    return [map_strings(each, change) for each in value] if isinstance(value, list) else value


def read_chat(args: Mapping[str, Any], first: tuple[Turn, ...] = ()) -> Chat:
    """The chat in a call's arguments. Only known fields are read, whatever a manifest declares.

    `first` holds its first messages, where they have been read before.
    """
    try:
        return _read_chat(args, first)
    except (LookupError, TypeError, AttributeError) as error:
        raise BadRequest(f"not a chat request ({type(error).__name__}: {error})") from None


def _read_chat(args: Mapping[str, Any], first: tuple[Turn, ...]) -> Chat:
    choice, form = args.get("tool_choice"), args.get("response_format", {})
    forced = choice["function"]["name"] if isinstance(choice, dict) else None
    functions = tuple(_function(tool["function"]) for tool in args.get("tools", ()))
    schema = form["json_schema"]["schema"] if form.get("type") == "json_schema" else None
    _refuse_remote_references([schema, *functions])
    return Chat(
        turns=(*first, *_turns(args["messages"][len(first) :], first)),
        functions=functions,
        tool_choice="required" if forced else choice,
        forced_function=forced,
        parallel_calls=args.get("parallel_tool_calls"),
        wants_json=form.get("type", "text") != "text",
        json_schema=schema,
        stop=tuple(args.get("stop", ())),
        max_tokens=args.get("max_tokens"),
        computer=Computer(**args["computer"]) if "computer" in args else None,
    )


def _function(function: Json) -> Json:
    return present(
        name=function["name"],
        description=function.get("description"),
        parameters=function.get("parameters") or {"type": "object", "properties": {}},
    )


def _turns(messages: list[Json], earlier: tuple[Turn, ...]) -> Iterator[Turn]:
    made = {call.id: call for turn in earlier for call in turn.calls}
    for message in messages:
        role: Any = "system" if message["role"] == "developer" else message["role"]
        content = message.get("content") or []
        parts = [content] if isinstance(content, str) else map(_part, content)
        calls = tuple(
            ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"])
            for call in message.get("tool_calls", ())
        )
        made |= {call.id: call for call in calls}
        answers = made.get(message.get("tool_call_id", "")) if role == "tool" else None
        turn = Turn(role, tuple(part for part in parts if part), calls, answers)
        if role == "tool" and not answers:
            raise BadRequest("a tool message answers no earlier call")
        if (calls and role != "assistant") or (turn.images and role not in ("user", "tool")):
            raise BadRequest(f"a {role} message cannot hold that")
        yield turn


def _part(part: Json) -> Part:
    if part["type"] == "text":
        return str(part["text"])
    url = part["image_url"]["url"]
    if not (head := _DATA_URL.match(url)):
        raise BadRequest("an image must be a base64 data URL")
    return Image(head[1], url[head.end() :], url, part["image_url"].get("detail"))


def _refuse_remote_references(value: Any) -> None:
    """Refuses a schema that refers outside itself, as a server may fetch what it names."""
    if isinstance(value, dict):
        for name in ("$ref", "$dynamicRef", "$recursiveRef"):
            if isinstance(target := value.get(name), str) and not target.startswith("#"):
                raise BadRequest(f"a schema refers outside itself, to {target!r:.100}")
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            _refuse_remote_references(each)
