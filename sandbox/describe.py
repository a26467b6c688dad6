"""A reply from the host as text for a model. The stock agent and the bridge share it."""

import json
import re
from typing import Any

Json = dict[str, Any]
_ERRORS = {
    "exec_failed": "The code passed a limit, and its variables are gone.",
    "timeout": "The run is over.",
}
# A list this long, on a screen this wide, is an application's page and no game's board.
_MANY_NODES, _WIDE_SCREEN = 20, 800
_BADGE = 4  # Times the height of its words; a taller picture is one in its own right.
_GREY = 32  # Of 255 between channels; most icons are grey, which tells a model nothing.
# A page's words go in quotes wherever they could pass for a ref, a role, a name or a mark.
_LOOKS_LIKE_A_NODE = re.compile(
    r'\be\d+\b|"|name=|#\w{6}\b|\((checked|mixed|selected|dim|focused)'
    r"|^(text|link|radio|image|line|switch|tab|option|slider|[a-z]*(box|item|button)[a-z]*)\b"
)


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


def describe_view(observation: Json, scale: tuple[float, float] = (1, 1)) -> str:
    """All that an observation holds beside its screenshot, its text and the outcome."""
    lines = []
    if "dom" in observation:
        lines += _describe_dom(observation["dom"], scale)
    for name, value in observation.items():
        if name not in ("screenshot", "text", "dom", "outcome"):
            lines.append(f"{name}: {compact(value)}")
    return "\n".join(lines)


def _describe_dom(dom: list[Json], scale: tuple[float, float]) -> list[str]:
    boxes = [
        compact([round(each * by) for each, by in zip(node["box"], scale * 2, strict=True)])
        for node in dom
    ]
    if len(dom) < _MANY_NODES or all(sum(node["box"][::2]) < _WIDE_SCREEN for node in dom):
        return ["On screen, as ref, role, text and [left,top,width,height]:"] + [
            " ".join([node["ref"], node["role"], compact(node["text"]), box, *_extras(node)])
            for node, box in zip(dom, boxes, strict=True)
        ]
    rows: list[list[str]] = []
    level = -1
    for node, box, after in zip(dom, boxes, [*dom[1:], None], strict=True):
        if after and _is_badge(node, after):
            continue
        _, top, _, height = node["box"]
        if not top <= level <= top + height:
            rows.append([])
        level = top + height // 2
        rows[-1] += _briefly(node, box)
    return ["On screen, row by row, each thing after its ref:", *map(" ".join, rows)]


def _briefly(node: Json, box: str) -> list[str]:
    """A node of an application's page, where boxes would take more tokens than all else."""
    ref, role, text, color = node["ref"], node["role"], node["text"], node.get("color", "")
    if text and text.isprintable() and not _LOOKS_LIKE_A_NODE.search(text):
        return [ref, *[role] * (role != "text"), text, *_extras(node)]
    if role == "image" and color and _is_grey(color):
        node = {name: value for name, value in node.items() if name != "color"}
    # An empty box is known only by its place.
    return [ref, role, *[compact(text)] * bool(text), *[box] * (role == "box"), *_extras(node)]


def _is_badge(node: Json, after: Json) -> bool:
    """A disc or pill around the words that follow it, which a click on them reaches too."""
    (left, top, width, height), (x, y, across, down) = node["box"], after["box"]
    is_around = left <= x <= left + width - across and top <= y <= top + height - down
    is_bare = node["role"] == "image" and not {"name", "marks"} & node.keys()
    return bool(is_bare and after["text"] and is_around and height <= _BADGE * down)


def _extras(node: Json) -> list[str]:
    name = node.get("name", node["text"])
    extras = [f"name={compact(name)}"] * (name != node["text"])
    extras += [f"({','.join(node['marks'])})"] if "marks" in node else []
    return extras + ([node["color"]] if "color" in node else [])


def _is_grey(color: str) -> bool:
    channels = bytes.fromhex(color[1:])
    return max(channels) - min(channels) <= _GREY
