"""The JavaScript that the host puts into a game's pages."""

import functools
import json
from pathlib import Path

from harness.browser.spec import TaskSpec

_FOLDER = Path(__file__).with_name("page")
_IN_EVERY_THREAD = "wrapping random date timers transfers server ports workers stepper"
_WORKER_PARTS = f"worker-world {_IN_EVERY_THREAD} in-worker".split()
_PARTS = (
    f"world {_IN_EVERY_THREAD} document audio media animations confine history clipboard pickers "
    "calendar suggestions bubbles pointerlock memory glance restart jobs"
).split()


def page_script(**config: object) -> str:
    # A frame's first document can take over the window of the blank one before it.
    return f"if (!window.__fogbox) ((config) => {{\n{_runtime()}\n}})({json.dumps(config)});"


@functools.cache
def worker_script() -> str:
    parts = "\n".join(map(_read, _WORKER_PARTS))
    return f"((config) => {{\n{parts}\n}})(JSON.parse(self.name));"


def game_api_adapter(task: TaskSpec) -> str:
    return f"({_read('game-api')})({task.model_dump_json()})"


@functools.cache
def _runtime() -> str:
    return "\n".join(map(_read, _PARTS))


def _read(name: str) -> str:
    return (_FOLDER / f"{name}.js").read_text(encoding="utf-8")
