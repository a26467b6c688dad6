"""Copies the files that a program left in /keep into its record, once the program is gone.

The program chose every name, size and link, so only plain files with plain names are copied.
"""

import os
import shutil
import stat
import tarfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from harness.isolation.layout import KEEP_FILES, KEEP_MB

_MAX_NAME = 200


@dataclass(frozen=True)
class Entry:
    """Something in /keep, by its path there. Only a plain file that can be read has `content`."""

    name: str
    is_folder: bool = False
    size: int = 0
    content: IO[bytes] | None = None


@dataclass
class Keep:
    """Where one sandbox's kept files go, once somebody has asked for them."""

    target: Path | None = None

    def collect(self, entries: Callable[[], Iterator[Entry]]) -> None:
        """Copy the files, and say in a log beside them what was left out."""
        if not self.target:
            return
        notes: list[str] = []
        try:
            notes.extend(_save(entries(), self.target))
        # Whatever a program left there, its run keeps its result.
        except Exception as error:
            notes.append(f"the rest, which could not be read ({error!a:.200})")
        if notes:
            text = "".join(f"Not kept: {note}\n" for note in notes)
            self.target.with_name(f"{self.target.name}.log").write_text(text, encoding="utf-8")


def entries_in_folder(folder: int, prefix: str = "") -> Iterator[Entry]:
    """What lies under an open folder. No link is followed."""
    with os.scandir(folder) as listing:
        found = sorted(islice(listing, KEEP_FILES + 1), key=lambda each: each.name)
    for each in found:
        name = prefix + each.name
        try:
            opened = os.open(each.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        except OSError:
            yield Entry(name)
            continue
        try:
            status = os.fstat(opened)
            if stat.S_ISREG(status.st_mode):
                with open(opened, "rb", closefd=False) as content:
                    yield Entry(name, size=status.st_size, content=content)
            else:
                yield Entry(name, is_folder := stat.S_ISDIR(status.st_mode))
                if is_folder and len(name) <= _MAX_NAME:
                    yield from entries_in_folder(opened, f"{name}/")
        finally:
            os.close(opened)


def entries_in_archive(stream: IO[bytes]) -> Iterator[Entry]:
    """What a tar of the folder holds. Nothing is extracted by the archive's own names."""
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if name := member.name.partition("/")[2]:
                content = archive.extractfile(member) if member.isreg() else None
                yield Entry(name, member.isdir(), member.size, content)


def _save(entries: Iterable[Entry], target: Path) -> Iterator[str]:
    """Copy the files into `target`, and yield what was left out and why."""
    room = KEEP_MB * 2**20
    for count, entry in enumerate(entries):
        # A sparse or hard-linked file is larger than the space that it took.
        if count == KEEP_FILES or (room := room - entry.size) < 0:
            limit = f"{KEEP_FILES} files and folders" if room >= 0 else f"{KEEP_MB} MB"
            yield f"{entry.name!a:.200} and all after it: past the limit of {limit}"
            return
        if cause := _copy(entry, target):
            yield f"{entry.name!a:.200}: {cause}"


def _copy(entry: Entry, target: Path) -> str | None:
    """Copy one file, or say why not."""
    is_plain = entry.name.isprintable() and {"", ".", ".."}.isdisjoint(entry.name.split("/"))
    if not is_plain or len(entry.name) > _MAX_NAME:
        return f"a name must be printable, and at most {_MAX_NAME} characters long"
    if entry.content is None:
        return None if entry.is_folder else "a link, or not a plain file that can be read"
    try:
        (path := target / entry.name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(entry.content, file)
    except OSError as error:
        return error.strerror
    return None
