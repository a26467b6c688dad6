"""Decides which files of a game's folder its page may have."""

import mimetypes
import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from harness.browser.byproducts import holds_results, kind_of

HOST = "game.localhost"
ORIGIN = f"http://{HOST}"
SPEC_FILE = "game.yaml"

# What tools leave in a folder. A server's copy has no use for it.
_CLUTTER = {".git", ".hg", ".svn", "__pycache__", ".DS_Store", ".idea", ".vscode", ".mypy_cache"}
_CLUTTER |= {".pytest_cache", ".ruff_cache"}

# Python's own table, so that a type does not depend on the machine.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".ogg": "audio/ogg",
    ".webp": "image/webp",
    ".xhtml": "application/xhtml+xml",
}


def is_own(url: str) -> bool:
    return url.startswith((f"{ORIGIN}/", f"ws://{HOST}/"))


def content_type(name: str) -> str:
    return _TYPES.get(Path(name).suffix.lower(), "application/octet-stream")


def is_viewable(kind: str) -> bool:
    """Whether a window may show it. A script or a data file would be shown as its source."""
    return kind.startswith(("text/html", "application/xhtml", "image/"))


def with_contents(paths: Iterable[Path]) -> Iterator[Path]:
    """The files among these paths, and those within the folders, in a fixed order."""
    for path in paths:
        if not path.is_dir():
            yield path
        elif path.name not in _CLUTTER:
            within = sorted(path.iterdir())
            yield from with_contents(e for e in within if e.is_file() or not e.is_symlink())


class Site:
    """The files that a game serves. No name, link or backup copy gives a `private` one.

    Of the private files and folders, the game's server gets only `for_server`.
    """

    def __init__(
        self, root: Path, private: Iterable[Path] = (), for_server: Iterable[Path] = ()
    ) -> None:
        self.root = root.resolve()
        # The names of folders that are no part of the game, and so neither served nor hashed.
        self.ignored: set[str] = set()
        # Addresses that are no file, with that of the single-page app which answers each.
        self.routes: dict[str, str] = {}
        # A content security policy for its pages.
        self.script_policy: str | None = None
        files = [self.root / SPEC_FILE, *private]
        self._identities = {_identity(path) for path in files if path.exists()}
        self._folders = [path.resolve() for path in files if path.is_dir()]
        self._for_server = {path.resolve() for path in for_server}
        names = "|".join(re.escape(os.path.relpath(path, self.root)) for path in files)
        self._names = re.compile(rf"({names}|.*/{SPEC_FILE})(\W.*)?", re.IGNORECASE | re.DOTALL)

    def forbids(self, url_path: str) -> bool:
        """Whether the name is barred, however encoded. This also guards a game's own server."""
        while (decoded := unquote(url_path)) != url_path:
            url_path = decoded
        parts = [part for part in re.split(r"[/\\]", url_path) if part]
        if "\0" in url_path or any(part.startswith(".") for part in parts):
            return True
        if self._names.fullmatch("/".join(parts)):
            return True
        try:
            path = self.root.joinpath(*parts)
            return path.exists() and not self._allows(path)
        except OSError:
            return True

    def find(self, url_path: str) -> Path | None:
        if self.forbids(url_path):
            return None
        path = self.root / self.routes.get(unquote(url_path), unquote(url_path)).lstrip("/")
        if path.is_dir():
            path /= "index.html"
        return path if path.is_file() and self._allows(path) else None

    def files(self, *, with_byproducts: bool = False) -> Iterator[Path]:
        """The files that are served, in a fixed order. Suite files and boards never are."""
        is_wanted = self._is_within if with_byproducts else self._allows
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if self._allows(Path(folder, name)))
            for name in sorted(names):
                path = Path(folder, name)
                if path.is_file() and is_wanted(path):
                    yield path

    def copied(self) -> Iterator[Path]:
        """The files, folders and links of the server's copy, each after its folder."""
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if self._is_copied(Path(folder, name)))
            yield from (Path(folder, name) for name in folders)
            files = (Path(folder, name) for name in sorted(names))
            yield from (path for path in files if path.is_file() and self._is_copied(path))

    def _is_copied(self, path: Path) -> bool:
        if path.resolve() in self._for_server:
            return path.resolve().is_relative_to(self.root)
        # An editor keeps `judge.py` as `.judge.py.swp` or `#judge.py#`.
        name = os.path.relpath(path.with_name(path.name.lstrip(".#") or "_"), self.root)
        return (
            path.name not in _CLUTTER
            and not (self._names.fullmatch(name) and path.is_file())
            and not (path / "pyvenv.cfg").exists()
            and self._is_within(path, with_dotfiles=True)
            and not kind_of(path)
        )

    def _allows(self, path: Path) -> bool:
        return self._is_within(path) and not kind_of(path)

    def _is_within(self, path: Path, *, with_dotfiles: bool = False) -> bool:
        real = path.resolve()
        return (
            real.is_relative_to(self.root)
            and not any(
                (part.startswith(".") and not with_dotfiles) or part in self.ignored
                for part in real.relative_to(self.root).parts
            )
            and _identity(real) not in self._identities
            and not any(map(real.is_relative_to, self._folders))
            and not any(map(holds_results, takewhile(self.root.__ne__, (real, *real.parents))))
        )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
