"""Knows Fogbox's own files by their content. Inside a game's folder they are no part of it."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from harness.base.errors import InputError
from harness.base.yamlfile import MAX_BYTES, read_document

Kind = Literal["suite", "board"]

# A run, an audit and a suite. `fogbox run .` leaves them in the game's folder, seeds and all.
_RESULTS = (("run.json", "truth.jsonl"), ("audit.json", "report.txt"), ("suite.json", "tracks"))
_SUITE_KEYS = ("games", "tracks", "agents", "seeds")
# How a board begins as a page, as JSON, as CSV, and as Markdown or text.
_BOARD = re.compile(
    rb"<!doctype html>.*<title>Fogbox leaderboard</title>"
    rb'|\{\s*"format": ?\d+,\s*"by": ?"\w+",\s*"only":'
    rb"|fingerprint,track,seed_set_hash,"
    rb"|[^\n]* \(fingerprint [0-9a-f]{32}\)\r?\n",
    re.DOTALL,
)
_HEAD_BYTES = 1024


def is_byproduct(path: Path) -> bool:
    """Whether this is a folder of results, a suite file or a board."""
    return holds_results(path) if path.is_dir() else kind_of(path) is not None


def holds_results(folder: Path) -> bool:
    return any(all((folder / name).exists() for name in names) for names in _RESULTS)


def kind_of(path: Path) -> Kind | None:
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return _kind_of(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return None


@lru_cache(maxsize=65_536)
def _kind_of(path: Path, size: int, *_version: int) -> Kind | None:
    with path.open("rb") as file:
        content = file.read(size if size <= MAX_BYTES else _HEAD_BYTES)
    # Without its zeros, UTF-16 spells these words as UTF-8 does.
    content = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if _BOARD.match(content[:_HEAD_BYTES]):
        return "board"
    if all(key.encode() in content for key in _SUITE_KEYS):
        with suppress(InputError):
            return "suite" if read_document(path).data.keys() >= set(_SUITE_KEYS) else None
    return None
