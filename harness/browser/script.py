"""The JavaScript that the host puts into a game's pages."""

import functools
import json
from pathlib import Path

from harness.browser.spec import TaskSpec

_FOLDER = Path(__file__).with_name("page")
_PARTS = (
    *("world", "random", "date", "timers", "transfers", "server", "animations"),
    *(
        "confine",
        "history",
        "clipboard",
        "pickers",
        "pointerlock",
        "stepper",
        "memory",
        "glance",
        "jobs",
    ),
)


def page_script(**config: object) -> str:
    # A frame's first document can take over the window of the blank one before it.
    return f"if (!window.__fogbox) ((config) => {{\n{_runtime()}\n}})({json.dumps(config)});"


def game_api_adapter(task: TaskSpec) -> str:
    return f"({_read('game-api')})({task.model_dump_json()})"


@functools.cache
def _runtime() -> str:
    return "\n".join(map(_read, _PARTS))


def _read(name: str) -> str:
    return (_FOLDER / f"{name}.js").read_text(encoding="utf-8")
