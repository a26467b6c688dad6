"""WebArena-Infinity's apps. Only the test for their layout is here, as every game is put to it."""

from pathlib import Path

TASK_LIST = "real-tasks.json"


def is_app(folder: Path) -> bool:
    has_layout = (folder / TASK_LIST).is_file() and (folder / "server.py").is_file()
    return has_layout and not (folder / "game.yaml").exists()
