"""Keeps the built puzzles in the user's cache."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from harness.base.errors import InfraError, InputError
from harness.games.puzzles.build import FRONTEND, build, find_toolchain
from harness.games.puzzles.puzzle import all_puzzles
from harness.games.puzzles.source import PACKAGE, Files, download_source, read_source

SITE = Path(__file__).parent / "site"

_IDENTITY_FILE = ".identity"


def installed_folder() -> Path:
    if identity_of(folder := _folder()) is None:
        raise InputError("Run `fogbox games install puzzles` to build the puzzles.")
    return folder


def identity_of(folder: Path) -> str | None:
    """A hash of all that went into the build but the compiler, so that records replay elsewhere."""
    try:
        return (folder / _IDENTITY_FILE).read_text()
    except OSError:
        return None


def install(source: Path | None, tell: Callable[[str], None]) -> Path:
    """Builds the puzzles unless they are built already. A failure leaves the last build."""
    from filelock import FileLock

    files, folder = read_source(source) if source else None, _folder()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if (present := identity_of(folder)) and (not files or _identity(files) == present):
                tell("The puzzles are built already")
            else:
                _build_into(folder, files, tell)
    except OSError as error:
        raise InfraError(f"Cannot build the puzzles in {folder.parent}: {error}") from None
    return folder


def _build_into(folder: Path, files: Files | None, tell: Callable[[str], None]) -> None:
    tools = find_toolchain()
    if files is None:
        tell(f"Downloading the source package {PACKAGE}")
        files = download_source()
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        made = build(files, list(all_puzzles()), tools, work := Path(name), tell)
        fresh = shutil.copytree(SITE, work / "fresh")
        for path in made:
            shutil.copy(path, fresh)
        (fresh / _IDENTITY_FILE).write_text(_identity(files))
        if folder.exists():
            folder.rename(work / "former")
        fresh.rename(folder)


def _folder() -> Path:
    """Each version of the front end has its own, as a build works with no other."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("FOGBOX_CACHE") or user_cache / "fogbox")
    return root.absolute() / "puzzles" / _own_digest()[:24]


def _identity(files: Files) -> str:
    return _digest([_own_digest().encode(), *map(os.fsencode, files), *files.values()])


@cache
def _own_digest() -> str:
    return _digest(path.read_bytes() for path in sorted([*FRONTEND.iterdir(), *SITE.iterdir()]))


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
