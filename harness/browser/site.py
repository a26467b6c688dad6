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


class Site:
    """The files that a game serves. No name, link or backup copy gives a `private` one."""

    def __init__(self, root: Path, private: Iterable[Path] = ()) -> None:
        self.root = root.resolve()
        # The names of folders that are no part of the game, and so neither served nor hashed.
        self.ignored: set[str] = set()
        files = [self.root / SPEC_FILE, *private]
        self._identities = {_identity(path) for path in files if path.exists()}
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
        path = self.root / unquote(url_path).lstrip("/")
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

    def _allows(self, path: Path) -> bool:
        return self._is_within(path) and not kind_of(path)

    def _is_within(self, path: Path) -> bool:
        real = path.resolve()
        return (
            real.is_relative_to(self.root)
            and not any(
                part.startswith(".") or part in self.ignored
                for part in real.relative_to(self.root).parts
            )
            and _identity(real) not in self._identities
            and not any(map(holds_results, takewhile(self.root.__ne__, (real, *real.parents))))
        )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
