"""The folder on the host that holds whatever is mounted into sandboxes."""

import hashlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from harness.base.errors import InfraError

_DAY = 86_400


@dataclass(frozen=True)
class Built:
    path: Path
    digest: str


def cache_folder(name: str) -> Path:
    # A sandbox can read the host path of each mount, so the default names no user or project.
    root = Path(os.environ.get("FOGBOX_CACHE") or f"/var/tmp/fogbox-{os.geteuid()}").absolute()
    advice = "Set FOGBOX_CACHE to a folder of your own."
    try:
        for folder in (root, root / name):
            folder.mkdir(0o711, parents=True, exist_ok=True)
            found = folder.lstat()
            if found.st_uid != os.geteuid() or found.st_mode & 0o022:
                raise InfraError(f"{folder} is a link, or others can write to it. {advice}")
            if found.st_mode & 0o011 != 0o011:
                folder.chmod(found.st_mode | 0o011)
    except OSError as error:
        raise InfraError(f"Cannot use {root}: {error.strerror}. {advice}") from None
    return root.resolve() / name


def locked(name: str) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(cache_folder("locks") / name)


def announce(text: str) -> None:
    """Tell the user why a first run takes longer."""
    sys.stderr.write(f"{text} (only the first time)...\n")


def digest_of(parts: Iterable[bytes | str | Path]) -> str:
    """A `Path` stands for the file's content."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb", buffering=0) as file:
                digest.update(os.fstat(file.fileno()).st_size.to_bytes(8))
                while chunk := file.read(2**18):
                    digest.update(chunk)
        else:
            data = os.fsencode(part)
            digest.update(len(data).to_bytes(8))
            digest.update(data)
    return digest.hexdigest()


def cached(kind: str, key: str, build: Callable[[Path], None]) -> Built:
    """The folder that `build` fills, made once for each key, and readable by any sandbox user."""
    folder = cache_folder(kind) / key[:24]
    stamp = folder.with_suffix(".digest")
    try:
        if time.time() - stamp.stat().st_mtime < _DAY and folder.is_dir():
            return Built(folder, stamp.read_text())
    except FileNotFoundError:
        pass
    with locked(f"{kind}-{folder.name}"):
        # Systems expire single files in /var/tmp, so an older folder is checked and renewed.
        if not (stamp.exists() and folder.is_dir() and stamp.read_text() == _seal(folder)):
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                build(folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            draft = folder.with_suffix(".draft")
            draft.write_text(_seal(folder))
            draft.replace(stamp)
        stamp.touch()
        return Built(folder, stamp.read_text())


def _seal(folder: Path) -> str:
    """Make all in the folder readable and recent, and return the digest of its sources."""

    def parts() -> Iterator[bytes | str]:
        for path in [folder, *sorted(folder.rglob("*"))]:
            mode = path.lstat().st_mode
            os.utime(path, follow_symlinks=False)
            if not stat.S_ISLNK(mode):
                path.chmod(0o755 if mode & 0o100 else 0o644)
            if "__pycache__" not in path.parts:
                yield str(path.relative_to(folder))
                if not stat.S_ISDIR(mode):
                    yield str(path.readlink()) if stat.S_ISLNK(mode) else path.read_bytes()

    return digest_of(parts())
