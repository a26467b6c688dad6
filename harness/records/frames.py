"""Images stored once each, under their digest, so that logs stay small and readable."""

import hashlib
import re
from pathlib import Path

from harness.base.errors import InputError

_NAME = re.compile(r"sha256:([0-9a-f]{64})")


class Frames:
    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / "frames"
        self._latest = ""

    def put(self, image: bytes) -> str:
        name = f"sha256:{hashlib.sha256(image).hexdigest()}"
        if name != self._latest and not (path := self.path(name)).exists():
            self._folder.mkdir(exist_ok=True)
            path.write_bytes(image)
        self._latest = name
        return name

    def path(self, name: str) -> Path:
        if not (match := _NAME.fullmatch(name)):
            raise InputError(f"{self._folder}: {name!r:.100} is not the name of a frame")
        return self._folder / f"{match[1]}.png"

    def get(self, name: str) -> bytes:
        path = self.path(name)
        try:
            image = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if hashlib.sha256(image).hexdigest() != path.stem:
            raise InputError(f"{path}: the frame does not match its digest")
        return image
