"""The host's own requests, which show whether a provider works. An agent has no say in them."""

import io
from base64 import b64decode, b64encode
from dataclasses import replace

from harness.models.chat import Chat, Image, Part, ToolCall, Turn, read_chat

PROMPT = "Reply with the one word OK."


def plain_control() -> Chat:
    return read_chat({"messages": [{"role": "user", "content": PROMPT}]})


def form_of(chat: Chat) -> Chat:
    """The stock agent's chat with its tools, turns and images, but nothing said or seen."""

    def blank_call(call: ToolCall) -> ToolCall:
        if chat.is_computer(call) or not chat.functions:
            return call
        return ToolCall(call.id, chat.functions[0]["name"], "{}")

    def blank(turn: Turn) -> Turn:
        if turn.role == "system":
            return turn
        calls, answers = tuple(map(blank_call, turn.calls)), turn.answers
        return Turn(
            turn.role, tuple(map(_blank, turn.parts)), calls, answers and blank_call(answers)
        )

    return replace(chat, turns=tuple(map(blank, chat.turns)))


def _blank(part: Part) -> Part:
    if isinstance(part, str):
        return PROMPT
    import PIL.Image

    size = PIL.Image.open(io.BytesIO(b64decode(part.data))).size
    PIL.Image.new("RGB", size).save(file := io.BytesIO(), part.media_type.removeprefix("image/"))
    data = b64encode(file.getvalue()).decode()
    return Image(part.media_type, data, part.url.removesuffix(part.data) + data, part.detail)
