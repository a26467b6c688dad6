"""Walks a folder of records, parts of which may have been moved to another disk and linked."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def walk(
    root: Path, on_error: Callable[[OSError], None], may_enter: Callable[[str], bool] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`, without hidden folders, and through links, but into each folder only once.

    `may_enter` can turn down a link. One that leads back above `root` is never followed.
    """
    seen, real_root = set(), root.resolve()
    for folder, below, files in os.walk(root, onerror=on_error, followlinks=True):
        is_barred = False
        if folder != str(root) and os.path.islink(folder):  # noqa: PTH114
            is_above = real_root.is_relative_to(os.path.realpath(folder))
            is_barred = is_above or bool(may_enter and not may_enter(folder))
        try:
            status = os.stat(folder)  # noqa: PTH116
        except OSError:
            continue
        if is_barred or (status.st_dev, status.st_ino) in seen:
            below.clear()
            continue
        seen.add((status.st_dev, status.st_ino))
        below[:] = sorted(name for name in below if not name.startswith("."))
        yield folder, below, files
