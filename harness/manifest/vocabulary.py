"""The tools and error codes that exist. A manifest chooses among them and sets the bounds.

What the agent reads about a tool is fixed here, so a manifest's prose cannot carry a hint.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

ErrorCode = Literal["unsupported_action", "timeout", "exec_failed"]
RECOVERIES: dict[ErrorCode, str] = {
    "unsupported_action": "choose_supported_action",
    "timeout": "restart_run",
    "exec_failed": "revise_code",
}


@dataclass(frozen=True)
class ToolKind:
    """A tool that exists. `params` gives each parameter's type, and None admits any.

    A call of a pointer's tool gives exactly one of its `targets`.
    """

    description: str
    params: Mapping[str, str] | None = field(default_factory=dict)
    required: tuple[str, ...] = ()
    surface: Literal["browser", "text"] | None = None
    has_output: bool = False
    targets: tuple[set[str], ...] = ()


_POINTER = {"hold": "key", "ticks": "integer"}
_AT = {"x": "x", "y": "y", "ref": "string"}
_BY = {"dx": "number", "dy": "number"}


def _file_tool(description: str, *names: str, optional: bool = False) -> ToolKind:
    params = dict.fromkeys(names, "string")
    return ToolKind(description, params, () if optional else names, has_output=True)


FILE_TOOLS = {
    "pwd": _file_tool("Print the current folder."),
    "ls": _file_tool("List a folder, a name a line; folders end in /.", "path", optional=True),
    "cd": _file_tool("Change the current folder.", "path"),
    "cat": _file_tool("Print a file.", "path"),
    "mv": _file_tool("Move or rename a file or folder.", "source", "target"),
    "write": _file_tool("Write text to a file, replacing what it held.", "path", "text"),
    "encrypt": _file_tool("Encrypt a file in place with a key.", "path", "key"),
    "decrypt": _file_tool("Print an encrypted file, decrypted with a key.", "path", "key"),
}

TOOLS: dict[str, ToolKind] = {
    "press": ToolKind(
        "Hold a key, or a chord such as Shift+Tab, for `ticks` (6 by default), then release it.",
        {"key": "key", "ticks": "integer"},
        ("key",),
        "browser",
    ),
    "click": ToolKind(
        "Click at `x`, `y` in screenshot pixels or, where offered, on a `ref` of the DOM view.",
        _AT | _POINTER | {"button": "choice", "count": "integer"},
        surface="browser",
        targets=({"x", "y"}, {"ref"}),
    ),
    "hover": ToolKind(
        "Move the pointer to `x`, `y` or an offered `ref`, or by `dx`, `dy` (also when locked).",
        _AT | _BY | _POINTER,
        surface="browser",
        targets=({"x", "y"}, {"ref"}, {"dx", "dy"}),
    ),
    "drag": ToolKind(
        "Press a button at the first point of `path`, move through the rest, and release it.",
        _POINTER | {"path": "array", "button": "choice"},
        ("path",),
        "browser",
    ),
    "scroll": ToolKind(
        "Scroll by `dx`, `dy` pixels (right, down), at `x`, `y`, an offered `ref` or the pointer.",
        _AT | _BY | _POINTER,
        surface="browser",
        targets=({"x", "y"}, {"ref"}, set()),
    ),
    "type": ToolKind(
        "Type text into whatever has the focus.",
        {"text": "string", "ticks": "integer"},
        ("text",),
        "browser",
    ),
    "play": ToolKind("Make a move in the game.", {"move": "string"}, ("move",), "text"),
    "wait": ToolKind("Let `ticks` pass. A tick is 1/60 s of game time.", {"ticks": "integer"}),
    "stop": ToolKind(
        "End the game. Where offered, give `answer` if the goal asks a question.",
        {"answer": "string"},
    ),
    "exec": ToolKind(
        "Run Python with numpy and Pillow, and get back what it prints. Variables persist. "
        "`screenshot` is the latest frame as a PIL image and `observation` the latest "
        "observation. The game's tools are functions, as in `wait(ticks=6)` "
        "(`type` is `type_text`); each call is a step.",
        {"code": "string"},
        ("code",),
        has_output=True,
    ),
    "model": ToolKind("Send a chat request to this run's model.", None, has_output=True),
    "evaluate": ToolKind(
        "Evaluate a JavaScript expression in the game's page.",
        {"script": "string"},
        ("script",),
        "browser",
        has_output=True,
    ),
    # Gymnasium numbers the actions in this order, so a new one goes after the others.
    "back": ToolKind("Go back to the previous page, as a browser's Back does.", surface="browser"),
    **FILE_TOOLS,
}
