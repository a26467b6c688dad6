"""A program's files, copied into the cache once. Every run of them mounts that one copy.

A copy is named by its content and never changes, so an edit to the originals reaches no run.
"""

import fcntl
import hashlib
import os
import shutil
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from harness.base.errors import InfraError, InputError
from harness.isolation import layout
from harness.isolation.cache import Built, cache_folder, digest_of, locked
from harness.isolation.payload import make_folders

T = TypeVar("T")
# Copies that nobody uses are kept for the next command, up to these totals.
KEPT_COPIES = 32
KEPT_BYTES = 4 * 2**30


class Listed(NamedTuple):
    """A file as it was when it was read."""

    size: int
    digest: str
    is_executable: bool


class Snapshot(Mapping[str, bytes]):
    """The copy. No Fogbox removes it while this object lives."""

    def __init__(
        self, listing: Mapping[str, Listed], originals: Mapping[str, bytes | Path]
    ) -> None:
        self._listing = dict(sorted(listing.items()))
        key = digest_of(f"{name}\0{tuple(file)}" for name, file in self._listing.items())
        self._home = cache_folder("files") / key[:24]
        self._stamp = self._home / "size"
        self.folder = Built(self._home / "agent", key)
        try:
            if not self._hold_if_whole():
                with locked("files"):
                    if not self._hold_if_whole():
                        self._copy(originals)
                        _remove_surplus()
        except OSError as error:
            cause = f"{error.strerror} ({error.filename})" if error.filename else error.strerror
            raise InfraError(f"Cannot copy files to {self._home.parent}: {cause}") from None

    def __getitem__(self, name: str) -> bytes:
        if name not in self._listing:
            raise KeyError(name)
        return (self.folder.path / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self._listing)

    def __len__(self) -> int:
        return len(self._listing)

    def __reduce__(self) -> tuple[Any, ...]:
        """For another process of this machine, which finds the copy in the same cache."""
        return Snapshot, (self._listing, {name: self.folder.path / name for name in self})

    def with_contents(self) -> tuple[Any, ...]:
        """As `__reduce__`, for another machine."""
        return Snapshot, (self._listing, dict(self))

    def _hold(self) -> None:
        # systemd spares a locked folder too, when it expires files in /var/tmp.
        held = os.open(self._home, os.O_RDONLY)
        weakref.finalize(self, os.close, held)
        fcntl.flock(held, fcntl.LOCK_SH)

    def _hold_if_whole(self) -> bool:
        with suppress(FileNotFoundError, NotADirectoryError):
            self._hold()
            made = self._stamp.stat().st_mtime_ns
            for name, file in self._listing.items():
                found = os.lstat(f"{self.folder.path}/{name}")
                if found.st_size != file.size or found.st_mtime_ns > made:
                    return False
            os.utime(self._home)
            return True
        return False

    def _copy(self, originals: Mapping[str, bytes | Path]) -> None:
        with ExitStack() as undo:
            _remove(self._home)
            undo.callback(_remove, self._home)
            # Other users of the host cannot read the files.
            self._home.mkdir(0o700)
            if os.geteuid() == 0:
                os.chown(self._home, 0, layout.USER_ID)
                self._home.chmod(0o710)
            make_folders(self.folder.path, self._listing)
            for name, file in self._listing.items():
                target, original = self.folder.path / name, originals[name]
                if isinstance(original, bytes):
                    target.write_bytes(original)
                elif not _copies_as(file.digest, original, target):
                    raise InputError(f"{original} changed while it was being read; try again")
                target.chmod(0o755 if file.is_executable else 0o644)
            self._stamp.write_text(str(sum(file.size for file in self._listing.values())))
            self._hold()
            undo.pop_all()


def snapshot_of(files: Mapping[str, bytes], executables: Collection[str]) -> Snapshot:
    if isinstance(files, Snapshot):
        return files
    listing = {
        name: Listed(len(content), hashlib.sha256(content).hexdigest(), name in executables)
        for name, content in files.items()
    }
    return Snapshot(listing, files)


def surplus(newest_first: Iterable[tuple[T, int]]) -> Iterator[T]:
    """Of copies with their sizes, those that are past what is kept."""
    total = 0
    for count, (copy, size) in enumerate(newest_first):
        if (total := total + size) > KEPT_BYTES or count >= KEPT_COPIES:
            yield copy


def _copies_as(digest: str, original: Path, target: Path) -> bool:
    copied = hashlib.sha256()
    with original.open("rb", buffering=0) as source, target.open("wb") as copy:
        while chunk := source.read(2**18):
            copied.update(chunk)
            copy.write(chunk)
    return copied.hexdigest() == digest


def _remove_surplus() -> None:
    sizes = {}
    for home in sorted(cache_folder("files").iterdir(), key=os.path.getmtime, reverse=True):
        try:
            sizes[home] = int((home / "size").read_text())
        except (FileNotFoundError, ValueError):
            _remove(home)
    for home in surplus(sizes.items()):
        with suppress(BlockingIOError), ExitStack() as closing:
            closing.callback(os.close, held := os.open(home, os.O_RDONLY))
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(home)


def _remove(home: Path) -> None:
    (home / "size").unlink(missing_ok=True)
    shutil.rmtree(home, ignore_errors=True)
