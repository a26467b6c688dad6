"""Simon Tatham's Portable Puzzle Collection, once `fogbox games install puzzles` has built it."""

import hashlib
import json
import re
from pathlib import Path

from harness.base.declared import StrictModel, did_you_mean
from harness.base.errors import InputError
from harness.browser.game import BrowserGame
from harness.browser.spec import GameSpec
from harness.games.protocol import Game
from harness.games.puzzles.build import PRESETS_FILE
from harness.games.puzzles.install import identity_of, installed_folder
from harness.games.puzzles.puzzle import PuzzleSpec, all_puzzles

HERE = Path(__file__).parent
VIEWPORT = [640, 664]


class Preset(StrictModel):
    """An entry of a puzzle's own menu of sizes and difficulties."""

    title: str
    code: str
    is_default: bool

    @property
    def name(self) -> str:
        return "-".join(re.findall(r"[a-z0-9]+", self.title.lower().replace(" x ", "x")))


def names() -> list[str]:
    installed_folder()
    return list(all_puzzles())


def load(name: str) -> Game:
    if (puzzle := all_puzzles().get(name.lower())) is None:
        hint = did_you_mean(name.lower(), list(all_puzzles())) or ". `fogbox games` lists them"
        raise InputError(f"No puzzle {name!r}{hint}")
    name, folder = name.lower(), installed_folder()
    listed = json.loads((folder / PRESETS_FILE).read_text("utf-8"))[name]
    presets = [each for each in map(Preset.model_validate, listed) if puzzle.presets in each.name]
    default = max(presets, key=lambda each: (each.name == puzzle.default, each.is_default))
    spec = GameSpec.model_validate(
        {
            "name": f"puzzles/{name}",
            "summary": f"{puzzle.title}: {puzzle.summary}",
            "entry": f"index.html?{name}",
            "viewport": VIEWPORT,
            "score_range": [0, 1],
            # The hardest presets are found by trial and error, which can take long.
            "load_timeout": 300,
            "params": {
                "preset": {
                    "default": default.name,
                    "choices": [each.name for each in presets],
                    "description": "The size and difficulty.",
                }
            },
        }
    )
    adapter = _adapter(name, puzzle, presets)
    settings = spec.model_dump_json(exclude_defaults=True)
    build = hashlib.sha256(f"{identity_of(folder)}{settings}{adapter}".encode()).hexdigest()
    return BrowserGame(folder, spec, adapter, source=spec.name, build_hash=build)


def _adapter(name: str, puzzle: PuzzleSpec, presets: list[Preset]) -> str:
    settings = {
        "goal": puzzle.goal,
        "keys": puzzle.live_keys,
        "keypad": puzzle.keypad,
        "hides": puzzle.hides,
        "presets": {each.name: {"title": each.title, "code": each.code} for each in presets},
    }
    parts = [("adapter.js", settings), *([("solutions.js", name)] if puzzle.scripted else [])]
    calls = (f"({(HERE / file).read_text('utf-8')})({json.dumps(given)})" for file, given in parts)
    return f"Object.assign({', '.join(calls)})"
