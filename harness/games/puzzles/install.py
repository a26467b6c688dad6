"""Keeps the built puzzles in the user's cache."""

import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from harness.base.errors import InputError
from harness.games.puzzles.build import FRONTEND, build, find_toolchain
from harness.games.puzzles.puzzle import all_puzzles
from harness.games.puzzles.source import PACKAGE, Files, download_source, read_source
from harness.isolation.cache import cache_folder, cached, digest_of

SITE = Path(__file__).parent / "site"

_KIND = "puzzles"
_IDENTITY_FILE = ".identity"


class NotInstalled(InputError):
    def __init__(self) -> None:
        super().__init__("Run `fogbox games install puzzles` to build the puzzles.")


def installed_folder() -> Path:
    def refuse(_: Path) -> None:
        raise NotInstalled

    return cached(_KIND, _own_digest(), refuse).path


def identity_of(folder: Path) -> str:
    """A hash of all that went into the build but the compiler, so that records replay elsewhere."""
    return (folder / _IDENTITY_FILE).read_text()


def install(source: Path | None, tell: Callable[[str], None]) -> Path:
    """Builds the puzzles unless they are built already. A failure leaves the last build."""
    files = read_source(source) if source else None
    try:
        present = installed_folder()
    except NotInstalled:
        present = None
    if present and (files is None or _identity(files) == identity_of(present)):
        tell("The puzzles are built already")
        return present
    tools = find_toolchain()
    if files is None:
        tell(f"Downloading the source package {PACKAGE}")
        files = download_source()
    with tempfile.TemporaryDirectory(dir=cache_folder(_KIND)) as work:
        made = build(files, list(all_puzzles()), tools, Path(work), tell)

        def fill(folder: Path) -> None:
            for path in (*made, *SITE.iterdir()):
                shutil.copy(path, folder)
            (folder / _IDENTITY_FILE).write_text(_identity(files))

        if present:
            shutil.rmtree(present)
        return cached(_KIND, _own_digest(), fill).path


def _identity(files: Files) -> str:
    return digest_of([_own_digest(), *files, *files.values()])


@cache
def _own_digest() -> str:
    return digest_of(path.read_bytes() for path in sorted([*FRONTEND.iterdir(), *SITE.iterdir()]))
