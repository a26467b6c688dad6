"""Collects an agent's files, and keeps out whatever could hold an answer or a secret."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from harness.base.errors import InputError
from harness.isolation.snapshot import Listed

MAX_FILES = 50_000
MAX_BYTES = 2 * 2**30
MAX_ENTRIES = 200_000

_MARKERS = {
    "game.yaml": "a game's folder",
    "real-tasks.json": "a game's folder",
    "run.json": "a results folder",
    "suite.json": "a results folder",
    "audit.json": "a results folder",
}


class RefusedError(InputError):
    """A file that an agent may not have: an error where it is named, and skipped in a folder."""


@dataclass
class Collector:
    """Lists files from within `root`, which is the folder of the agent.yaml or the .py file."""

    root: Path
    exclude: Sequence[Path]
    files: dict[str, Listed] = field(default_factory=dict)
    originals: dict[str, Path] = field(default_factory=dict)
    _bytes: int = 0
    _entries: int = 0
    _folders: dict[Path, str | None] = field(default_factory=dict)

    def add(self, name: str) -> None:
        """Add a file, or a folder with all in it that an agent may have."""
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts:
            raise InputError(f"{name} is outside the agent's folder")
        try:
            self._add(relative, ())
        except OSError as error:
            raise InputError(f"{error.filename or name}: {error.strerror}") from None
        except RuntimeError:
            raise InputError(f"{name}: its links or folders nest too deeply") from None

    def _add(self, name: PurePosixPath, above: tuple[Path, ...]) -> None:
        self._count_entry()
        real = (self.root / name).resolve(strict=not above)
        self._check_place(name, real)
        if not real.is_dir():
            self._read(str(name), real)
        elif real not in above:
            for child in sorted(path.name for path in real.iterdir()):
                try:
                    if child != "__pycache__":
                        self._add(name / child, (*above, real))
                except RefusedError:
                    continue

    def _check_place(self, name: PurePosixPath, real: Path) -> None:
        if not real.is_relative_to(self.root):
            raise RefusedError(f"{name} is a link to outside the agent's folder")
        if any(part[0] == "." for part in (*name.parts, *real.relative_to(self.root).parts)):
            raise RefusedError(f"{name} is a dotfile or within one, which an agent never gets")
        for folder in (real, *real.parents) if real.is_dir() else real.parents:
            if kind := self._kind_of(folder):
                raise RefusedError(
                    f"{name} is within {kind} ({folder}), which an agent never gets; "
                    "keep the agent in a folder of its own"
                )
        if real in self._excluded:
            raise RefusedError(f"{name} is part of the game or the results")

    def _kind_of(self, folder: Path) -> str | None:
        if folder not in self._folders:
            kinds = [kind for name, kind in _MARKERS.items() if os.path.lexists(folder / name)]
            if folder in self._excluded:
                kinds.append("the game's or the results' folder")
            self._folders[folder] = kinds[0] if kinds else None
        return self._folders[folder]

    def _read(self, name: str, real: Path) -> None:
        if name in self.files:
            return
        if not real.is_file():
            raise RefusedError(f"{name} is not a regular file")
        with real.open("rb") as file:
            found = os.fstat(file.fileno())
            # A hard link does not say what its other names are, so all must be accounted for.
            if found.st_nlink > 1 and found.st_nlink > self._own_names.get(_identity(found), 0):
                raise RefusedError(
                    f"{name} is a hard link to a file that may not be the agent's; copy it instead"
                )
            self._bytes += found.st_size
            if self._bytes > MAX_BYTES or len(self.files) == MAX_FILES:
                raise InputError(
                    f"an agent may have {MAX_FILES} files and {MAX_BYTES // 2**30} GB; "
                    "put larger things in an image"
                )
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            self.files[name] = Listed(file.tell(), digest, bool(found.st_mode & stat.S_IXUSR))
        self.originals[name] = real

    @cached_property
    def _excluded(self) -> set[Path]:
        return {path.resolve() for path in self.exclude}

    @cached_property
    def _own_names(self) -> dict[tuple[int, int], int]:
        """How many names each file has in places that the agent may have."""
        counts: dict[tuple[int, int], int] = {}
        for entry in self._allowed_entries(self.root):
            identity = _identity(entry.stat(follow_symlinks=False))
            counts[identity] = counts.get(identity, 0) + 1
        return counts

    def _allowed_entries(self, folder: Path) -> Iterator[os.DirEntry[str]]:
        for entry in list(os.scandir(folder)):
            self._count_entry()
            if entry.name[0] == "." or Path(entry) in self._excluded:
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif not self._kind_of(Path(entry)):
                yield from self._allowed_entries(Path(entry))

    def _count_entry(self) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise InputError(f"the agent's folder has more than {MAX_ENTRIES} entries")


def _identity(found: os.stat_result) -> tuple[int, int]:
    return found.st_dev, found.st_ino
