"""A reply from the host as text for a model. The stock agent and the bridge share it."""

import json
from typing import Any

Json = dict[str, Any]
_ERRORS = {
    "exec_failed": "The code passed a limit, and its variables are gone.",
    "timeout": "The run is over.",
}


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def describe_reply(reply: Json, fault: str = "") -> str:
    """What a call did, apart from the observation. `fault` says what was wrong with it."""
    lines = []
    if fault or reply["error"]:
        lines.append(fault or _ERRORS.get(reply["error"]["code"], reply["error"]["code"]))
    if isinstance(reply["output"], str):
        lines.append(reply["output"] or "(no output)")
    if reply["events"]:
        lines.append(f"Events: {compact(reply['events'])}")
    if reply["type"] == "end":
        outcome = reply["observation"].get("outcome")
        lines.append("The game is over." + (f" Outcome: {compact(outcome)}" if outcome else ""))
    return "\n".join(lines) or "Done."


def _describe_node(node: Json, box: list[int]) -> str:
    parts = [node["ref"], node["role"], compact(node["text"]), compact(box)]
    if node.get("name", node["text"]) != node["text"]:
        parts.append(f"name={compact(node['name'])}")
    return " ".join([*parts, *node.get("marks", ()), node.get("color", "")]).rstrip()


def describe_view(observation: Json, scale: tuple[float, float] = (1, 1)) -> str:
    """All that an observation holds beside its screenshot, its text and the outcome."""
    lines = []
    if "dom" in observation:
        lines.append("On screen, as ref, role, text and [left,top,width,height]:")
        for node in observation["dom"]:
            box = [round(each * by) for each, by in zip(node["box"], scale * 2, strict=True)]
            lines.append(_describe_node(node, box))
    for name, value in observation.items():
        if name not in ("screenshot", "text", "dom", "outcome"):
            lines.append(f"{name}: {compact(value)}")
    return "\n".join(lines)
