"""Short ways to write recordings."""

import json
from pathlib import Path

from harness.recording.check import check_bytes

SAMPLES = Path(__file__).with_name("samples")
START = {"type": "RUN_STARTED", "threadId": "t", "runId": "r"}
FINISH = {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}
ERROR = {"type": "RUN_ERROR", "message": "it broke"}


def event(kind, **fields):
    return {"type": kind, **fields}


def message(key, text=""):
    return [
        event("TEXT_MESSAGE_START", messageId=key),
        event("TEXT_MESSAGE_CONTENT", messageId=key, delta=text),
        event("TEXT_MESSAGE_END", messageId=key),
    ]


def call(key):
    return [
        event("TOOL_CALL_START", toolCallId=key, toolCallName="press"),
        event("TOOL_CALL_ARGS", toolCallId=key, delta="{not json"),
        event("TOOL_CALL_END", toolCallId=key),
    ]


def result(key, message_id="m", **fields):
    return event("TOOL_CALL_RESULT", messageId=message_id, toolCallId=key, content="", **fields)


def snapshot(state):
    return event("STATE_SNAPSHOT", snapshot=state)


def delta(*operations):
    return event("STATE_DELTA", delta=list(operations))


def op(name, path, *value):
    return {"op": name, "path": path} | ({"value": value[0]} if value else {})


def interrupted(*interrupts):
    return FINISH | {"outcome": {"type": "interrupt", "interrupts": list(interrupts)}}


def nested(depth):
    return [nested(depth - 1)] if depth else 0


def spell(events, form="json"):
    lines = [json.dumps(each, ensure_ascii=False) for each in events]
    forms = {
        "json": f"[{','.join(lines)}]",
        "jsonl": "\n".join(lines),
        "sse": "".join(f"data: {line}\n\n" for line in lines),
    }
    return forms[form].encode()


def checked(events, form="json"):
    return check_bytes(f"a.{form}", spell(events, form))


def answer(verdict):
    """The broken rule, or else the ending."""
    summary = verdict.to_json()
    return summary.get("rule") or summary["ending"]
