"""A loopback server that answers in each vendor's format, from a script."""

import json
from dataclasses import dataclass, field

from aiohttp import web

from harness.models.controls import PROMPT

KEY = "sk-test-4f9a1c77e2b05d3866aa"
PROVIDERS = ("openai", "anthropic", "gemini", "openai-compatible")


@dataclass
class Say:
    """A reply of 100 input tokens (60 cached) and 20 output tokens (5 of them reasoning)."""

    text: str = ""
    calls: list = field(default_factory=list)
    computer: list = field(default_factory=list)


@dataclass
class Raw:
    """`cut` promises more than it sends, and drops the connection."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False


def fail(status, message="It failed.", **headers):
    names = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw({"error": {"code": status, "message": message}}, status, names)


def call(name, /, **args):
    return Say(calls=[(name, args)])


def _text(args):
    return args if isinstance(args, str) else json.dumps(args)


def _chat(say, n):
    calls = [
        {"id": f"vendor{n}x{i}", "type": "function", "function": {"name": f, "arguments": _text(a)}}
        for i, (f, a) in enumerate(say.calls)
    ]
    message = {"role": "assistant", "content": say.text or None, "reasoning": f"SIGNED{n}"}
    return {
        "id": f"vendor{n}",
        "created": 1700000000,
        "choices": [{"message": message | {"tool_calls": calls or None}, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": 20,
            "prompt_tokens_details": {"cached_tokens": 60},
            "completion_tokens_details": {"reasoning_tokens": 5},
        },
    }


def _responses(say, n):
    items = [
        {"type": "reasoning", "id": "vendor", "summary": [], "encrypted_content": f"SIGNED{n}"}
    ]
    done = {"id": f"vendor{n}", "status": "completed"}
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        items.append({"type": "message", "role": "assistant", "content": content, **done})
    for i, (name, args) in enumerate(say.calls):
        function = {"name": name, "arguments": _text(args), "call_id": f"vendor{n}x{i}"}
        items.append({"type": "function_call", **function, **done})
    if say.computer:
        actions = [{"type": name, **args} for name, args in say.computer]
        fields = {"call_id": f"vendor{n}c", "actions": actions, "pending_safety_checks": []}
        items.append({"type": "computer_call", **fields, **done})
    usage = {
        "input_tokens": 100,
        "output_tokens": 20,
        "input_tokens_details": {"cached_tokens": 60},
        "output_tokens_details": {"reasoning_tokens": 5},
    }
    return {"output": items, "usage": usage, "error": None, **done}


def _messages(say, n):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": f"SIGNED{n}"}]
    blocks += [{"type": "text", "text": say.text}] * bool(say.text)
    for i, (name, args) in enumerate(say.calls + say.computer):
        toolset = {"toolset_name": "computer"} if i >= len(say.calls) else {}
        use = {"type": "tool_use", "id": f"vendor{n}x{i}", "name": name, "input": args}
        blocks.append(use | toolset)
    usage = {
        "input_tokens": 10,
        "cache_creation_input_tokens": 30,
        "cache_read_input_tokens": 60,
        "output_tokens": 20,
        "output_tokens_details": {"thinking_tokens": 5},
    }
    return {"id": f"vendor{n}", "content": blocks, "stop_reason": "end_turn", "usage": usage}


def _gemini(say, n):
    parts = [{"text": say.text}] * bool(say.text)
    for i, (name, args) in enumerate(say.calls + say.computer):
        function = {"name": name, "args": args, "id": f"vendor{n}x{i}"}
        parts.append({"functionCall": function, "thoughtSignature": f"SIGNED{n % 10}A"})
    usage = {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 60,
        "candidatesTokenCount": 15,
        "thoughtsTokenCount": 5,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"responseId": f"vendor{n}", "candidates": [candidate], "usageMetadata": usage}


_FORMATS = {
    "/v1/chat/completions": _chat,
    "/v1/responses": _responses,
    "/v1/messages": _messages,
    ":generateContent": _gemini,
}


class Provider:
    """The script's last entry repeats. An entry may be an async function of the request.

    The host's control requests are kept apart, and get `control`; with None they follow the script.
    """

    def __init__(self):
        self.script = [Say("Hello.")]
        self.control, self.controls = Say("OK"), []
        self.requests, self.headers, self.paths = [], [], []

    async def handle(self, request):
        body = await request.json()
        if is_control := PROMPT in json.dumps(body):
            self.controls.append(body)
        else:
            self.requests.append(body)
            self.headers.append(request.headers)
            self.paths.append(request.path)
        if not (entry := is_control and self.control):
            entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        entry = await entry(body) if callable(entry) else entry
        if isinstance(entry, Say):
            [write] = [each for end, each in _FORMATS.items() if request.path.endswith(end)]
            return web.json_response(write(entry, len(self.requests)))
        text = _text(entry.body)
        headers = {"Content-Type": "application/json", **entry.headers}
        if not entry.cut:
            return web.Response(text=text, status=entry.status, headers=headers)
        response = web.StreamResponse(headers=headers | {"Content-Length": str(len(text) + 99)})
        await response.prepare(request)
        await response.write(text.encode())
        request.transport.close()
        return response
