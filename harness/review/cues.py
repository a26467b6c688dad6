"""Looks for the wording that `cues.toml` lists."""

import re
import tomllib
from functools import cache
from pathlib import Path

MAX_TEXT = 4000


@cache
def _cues() -> dict[str, dict[str, re.Pattern[str]]]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        table: {cue: re.compile(rf"\b(?:{'|'.join(each)})\b", re.I) for cue, each in cues.items()}
        for table, cues in tables.items()
    }


def says(text: str, cue: str) -> bool:
    return _cues()["said"][cue].search(text[:MAX_TEXT]) is not None


def is_named(name: str, cue: str) -> bool:
    return _cues()["name"][cue].fullmatch(name[:100]) is not None


def found_in(text: str, table: str) -> list[str]:
    return [cue for cue, pattern in _cues()[table].items() if pattern.search(text[:MAX_TEXT])]


def matching(name: str, table: str) -> list[str]:
    return [cue for cue, pattern in _cues()[table].items() if pattern.fullmatch(name[:100])]
