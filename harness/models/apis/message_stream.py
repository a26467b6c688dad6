"""Puts a streamed reply of Anthropic's together as the message that it stands for."""

import json

from harness.models.chat import Json
from harness.models.failures import Outage


def whole_message(body: bytes) -> bytes:
    """A body that is no stream of events is returned as it is: a gateway may not stream."""
    if not (events := [line[5:] for line in body.splitlines() if line.startswith(b"data:")]):
        return body
    try:
        return json.dumps(_joined(events)).encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Outage(f"the streamed reply is broken ({type(error).__name__}: {error})") from None


def _joined(events: list[bytes]) -> Json:
    message: Json = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    for event in map(json.loads, events):
        kind = event["type"]
        if kind == "error":
            return {"error": event["error"]}
        if kind == "message_start":
            message = event["message"]
        elif kind == "content_block_start":
            message["content"].append(event["content_block"])
        elif kind == "content_block_delta":
            for name in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                pieces.setdefault((event["index"], name), []).append(event["delta"][name])
        elif kind == "message_delta":
            counts = {name: each for name, each in event["usage"].items() if each is not None}
            message |= event["delta"] | {"usage": message["usage"] | counts}
        elif kind == "message_stop":
            return _filled(message, pieces)
    raise ValueError("it ends before its message does")


def _filled(message: Json, pieces: dict[tuple[int, str], list[str]]) -> Json:
    for (index, name), parts in pieces.items():
        block, text = message["content"][index], "".join(parts)
        if name != "partial_json":
            block[name] = (block.get(name) or "") + text
        # Where the output ran out, the last call's arguments are cut, and stay empty.
        elif text and (
            message["stop_reason"] != "max_tokens" or block is not message["content"][-1]
        ):
            block["input"] = json.loads(text)
    return message
