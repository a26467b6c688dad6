"""Starts a game folder: a small working game, or the two files that an existing one lacks."""

import json
import re
from pathlib import Path

from harness.base.errors import InputError

SAMPLE = Path(__file__).parent / "sample"
BLANK_ADAPTER = """\
// One expression. The host evaluates it in the loaded page, where it sees the page's globals.
// `fogbox games check` tests it. Optional: reset, ready, goal, revealed, shown, events, solution.
({
  // The game's state as JSON, for the host's record only.
  truth: () => null,
  // Read these from the game.
  status: () => ({ done: false, success: false, score: 0 }),
})
"""


def new_game(folder: Path) -> list[Path]:
    """Write the files that are missing, and return them. Nothing is ever overwritten."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder")
    if (folder / "game.yaml").exists():
        raise InputError(f"{folder / 'game.yaml'} already exists")
    if entry := _entry_page(folder):
        spec = _spec(folder, entry, "[800, 600]", "Say here how to win, and name the controls.")
        files = {"adapter.js": BLANK_ADAPTER}
    else:
        spec = _spec(folder, "index.html", "[320, 240]", "Open the door that hides the coin.")
        files = {path.name: path.read_text("utf-8") for path in sorted(SAMPLE.iterdir())}
    folder.mkdir(parents=True, exist_ok=True)
    missing = {folder / name: text for name, text in (files | {"game.yaml": spec}).items()}
    missing = {path: text for path, text in missing.items() if not path.exists()}
    for path, text in missing.items():
        path.write_text(text, encoding="utf-8")
    return list(missing)


def _entry_page(folder: Path) -> str | None:
    """The page nearest the top, `index.html` before others."""
    for pattern in ("*", "*/*"):
        pages = [page for page in folder.glob(pattern) if page.suffix.lower() in (".html", ".htm")]
        if pages:
            best = min(pages, key=lambda page: (page.stem.lower() != "index", page))
            return best.relative_to(folder).as_posix()
    return None


def _spec(folder: Path, entry: str, viewport: str, goal: str) -> str:
    name = "-".join(re.findall(r"[a-z0-9]+", folder.resolve().name.lower()))[:60] or "game"
    return (
        f"name: {json.dumps(name)}\nversion: 1\nentry: {json.dumps(entry, ensure_ascii=False)}\n"
        f"viewport: {viewport}\ngoal: {goal}\nadapter: adapter.js\n"
    )
