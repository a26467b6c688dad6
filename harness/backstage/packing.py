"""Packs the files that go into a game's sandbox."""

import io
import os
import sysconfig
import tarfile
from collections.abc import Iterable
from pathlib import Path

from harness.base.errors import InputError

MAX_BYTES = 2**30
_LIBRARY_FOLDERS = (
    f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}",
    *("/usr/lib64", "/usr/lib", "/usr/local/lib"),
)


def pack(root: Path, paths: Iterable[Path], date: float) -> bytes:
    """A tar of these files, folders and links within `root`, all of one date."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path in paths:
            entry = tarfile.TarInfo(os.path.relpath(path, root))
            entry.mtime, entry.mode = int(date), 0o755
            try:
                if path.is_symlink():
                    entry.type = tarfile.SYMTYPE
                    entry.linkname = os.path.relpath(path.resolve(), path.parent)
                    archive.addfile(entry)
                elif path.is_dir():
                    entry.type = tarfile.DIRTYPE
                    archive.addfile(entry)
                else:
                    status = path.stat()
                    entry.size = status.st_size
                    entry.mode = 0o755 if status.st_mode & 0o100 else 0o644
                    if packed.tell() + entry.size > MAX_BYTES:
                        raise InputError(f"{root}: a server's folder may hold 1 GiB at most")
                    with path.open("rb") as file:
                        archive.addfile(entry, file)
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from None
    return packed.getvalue()


def clock_library() -> Path | None:
    """The host's libfaketime, with which a server's clock follows the game's."""
    copies = (Path(folder, "faketime/libfaketimeMT.so.1") for folder in _LIBRARY_FOLDERS)
    return next(filter(Path.exists, copies), None)
