"""The folder on show. No request, and no link inside a record, leads out of it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.base.errors import InputError


@dataclass(frozen=True)
class Folder:
    root: Path

    @classmethod
    def open(cls, path: str | Path) -> Self:
        root = Path(os.path.realpath(Path(path).expanduser()))
        if not root.is_dir():
            raise InputError(f"{path}: {'not a' if root.exists() else 'no such'} folder")
        return cls(root)

    def holds(self, path: str) -> bool:
        """Whether the path is in the folder, or in its `runs` or `audits` on another disk."""
        if "\0" in path:
            return False
        real = Path(os.path.realpath(path))
        moved = (Path(os.path.realpath(self.root / name)) for name in ("runs", "audits"))
        return real.is_relative_to(self.root) or any(
            real.is_relative_to(each) and not self.root.is_relative_to(each) for each in moved
        )

    def inside(self, *parts: str | Path) -> Path:
        path = self.root.joinpath(*parts)
        if not self.holds(str(path)):
            raise InputError(f"{Path(*parts)}: not inside the folder on show")
        return path

    def file(self, *parts: str | Path) -> Path:
        if not (path := self.inside(*parts)).is_file():
            raise InputError(f"{path}: no such file")
        return path
