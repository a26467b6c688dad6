"""A folder in WebArena-Infinity's layout as a game, with no file added to it."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from harness.base.errors import InputError
from harness.base.yamlfile import read_bounded
from harness.browser.backstage import Judge
from harness.browser.game import BrowserGame
from harness.browser.spec import GameSpec
from harness.games.infinity import TASK_LIST
from harness.games.infinity.scripts import OwnScripts

HERE = Path(__file__).parent
MAX_LIST_BYTES = 32 * 2**20
# The size that the benchmark gives its own vision agents.
VIEWPORT = [1440, 900]
# The day on which each app's data ends, or that its pages or verifiers take for today.
USUAL_START = "2026-03-07T10:00Z"
STARTS = {
    "elation-clinical-records": "2026-03-08T10:00Z",
    "elation-patient-communication": "2026-03-02T10:00Z",
    "elation-prescriptions": "2026-03-02T10:00Z",
    "gitlab-plan-and-track": "2026-02-28T10:00Z",
    "gmail": "2026-02-24T10:00Z",
    "linear-account-settings": "2026-03-06T10:00Z",
    "xero-invoicing": "2026-03-06T10:00Z",
}
ICON_FONT = "https://fonts.googleapis.com/icon?family=Material+Icons"
# The benchmark's own harness writes its verdicts into `results`.
IGNORED = {"results", "__pycache__"}
_BESIDE_THE_APP = re.compile(r".*\.md|.+-tasks(\.json)?|Dockerfile", re.IGNORECASE)


class InfinityTask(BaseModel):
    """An entry of the task list, which may hold more than this."""

    id: str
    instruction: str = Field(min_length=1)
    verify: str


def load_app(folder: Path, source: str | None = None) -> BrowserGame:
    root = folder.resolve()
    source = source or str(root)
    tasks = _read_tasks(root)
    verifiers = [_verifier(root, task) for task in tasks]
    if not (root / "index.html").is_file():
        raise InputError(f"{root}: an app in WebArena-Infinity's layout needs an index.html")
    # A verifier may use the files beside it.
    beside = (path if path.parent == root else path.parent for path in verifiers)
    for_judge = [root / TASK_LIST, *dict.fromkeys(beside)]
    private = sorted(_private_files(root) - {*for_judge, root / "server.py"})
    judge = Judge((HERE / "judge.py").read_text("utf-8"), for_judge)
    spec = _spec(root, Path(source).name, tasks)

    def build(adapter: str) -> BrowserGame:
        game = BrowserGame(root, spec, adapter, source, private=private, judge=judge)
        game.site.ignored |= IGNORED
        return game

    scripts = OwnScripts.of(build("").site.files())
    game = build(scripts.adapter)
    game.site.script_policy = scripts.policy
    if ICON_FONT.encode() in (root / "index.html").read_bytes():
        game.vendored[ICON_FONT] = HERE / "icons.css"
    # That adapter tells nothing of the game, so the record's truth is the judge's.
    game.has_adapter = False
    ignores_secret = b"FOGBOX_SECRET" not in (root / "server.py").read_bytes()
    game.info = replace(game.info, ignores_secret=ignores_secret)
    return game


def _spec(root: Path, name: str, tasks: list[InfinityTask]) -> GameSpec:
    settings = {
        "name": name,
        "summary": f"WebArena-Infinity: {name}.",
        "viewport": VIEWPORT,
        "score_range": [0, 1],
        "params": {},
        "start_time": STARTS.get(name, USUAL_START),
        "server": {
            "command": ["python", "server.py", "--port", "{port}"],
            "requirements": ["requests"],
            # Left to itself, the server would hand out every file of the folder.
            "paths": ["/api/"],
            "private": ["GET /api/state", "/api/reset"],
        },
        "tasks": {task.id: {"goal": task.instruction} for task in tasks},
    }
    try:
        return GameSpec.model_validate(settings)
    except ValidationError as error:
        raise _mistake(root, error) from None


def _read_tasks(root: Path) -> list[InfinityTask]:
    path = root / TASK_LIST
    try:
        listed = json.loads(read_bounded(path, MAX_LIST_BYTES))
        tasks = TypeAdapter(list[InfinityTask]).validate_python(listed)
    except ValidationError as error:
        raise _mistake(root, error) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON ({error})") from None
    seen = set()
    for task in tasks:
        if task.id in seen:
            raise InputError(f"{path}: two tasks have the id {task.id!r:.80}")
        seen.add(task.id)
    return tasks


def _verifier(root: Path, task: InfinityTask) -> Path:
    path = Path(os.path.normpath(root / task.verify))
    if not (path.suffix == ".py" and path.is_file() and path.resolve().is_relative_to(root)):
        cause = f"{task.verify!r:.200} is no .py file within the app's folder"
        raise InputError(f"{root / TASK_LIST}: {task.id:.80}: {cause}")
    return path


def _private_files(root: Path) -> set[Path]:
    """Other task lists, scripts that solve the tasks, and notes on the app's data."""
    found: list[Path] = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in IGNORED and name[0] != "."]
        barred = [name for name in (*folders, *names) if _is_private(Path(folder, name), root)]
        folders[:] = [name for name in folders if name not in barred]
        found += (Path(folder, name) for name in barred)
    return set(found)


def _is_private(path: Path, root: Path) -> bool:
    if path.suffix.lower() in (".py", ".pyc"):
        return path.exists()
    return path.parent == root and path.exists() and bool(_BESIDE_THE_APP.fullmatch(path.name))


def _mistake(root: Path, error: ValidationError) -> InputError:
    first = error.errors()[0]
    place = "".join(f"{f'entry {p + 1}' if type(p) is int else p}: " for p in first["loc"])
    return InputError(f"{root / TASK_LIST}: {place}{first['msg'].removeprefix('Value error, ')}")
