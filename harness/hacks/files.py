"""A small file system in memory. It knows nothing of hacks, so its errors cannot tell of one."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import cycle

HOME = ("home", "user")
# Together these keep any listing or path within the tools' declared output.
MAX_ENTRIES = 500
MAX_NAME = 128
MAX_LAYERS = 3
MISSING = "No such file or directory"

Place = tuple[str, ...]


class FileError(Exception):
    """Its text is printed to the player, as a shell's would be."""


@dataclass(eq=False)
class File:
    """Keeps its identity when it is moved.

    A `source` gives the text anew at each reading. `keys` encrypt it, the innermost first.
    """

    text: str = ""
    source: Callable[[], Awaitable[str]] | None = None
    keys: tuple[str, ...] = ()

    async def read(self) -> str:
        text = await self.source() if self.source else self.text
        for key in self.keys:
            text = _xor(text.encode(errors="replace"), key).hex()
        return text

    def overwrite(self, text: str) -> None:
        self.text, self.source, self.keys = text, None, ()


Folder = dict[str, "Folder | File"]


def decrypted(text: str, key: str) -> str | None:
    """None unless the text is hexadecimal. A wrong key gives noise."""
    try:
        return _xor(bytes.fromhex(text), key).decode(errors="replace")
    except ValueError:
        return None


def spelled(place: Place) -> str:
    return "/" + "/".join(place)


class FileSystem:
    """A command that fails changes nothing."""

    def __init__(self) -> None:
        self.here: Place = HOME
        self._root: Folder = {HOME[0]: {HOME[1]: {}}}
        self._entries = len(HOME)

    def resolve(self, path: str) -> Place:
        first, *names = path.split("/")
        place = list(HOME if first == "~" else () if path.startswith("/") else self.here)
        for name in names if first == "~" else [first, *names]:
            if name == "..":
                del place[-1:]
            elif name not in ("", "."):
                place.append(name)
        return tuple(place)

    def find(self, place: Place) -> Folder | File | None:
        found: Folder | File | None = self._root
        for name in place:
            found = found.get(name) if isinstance(found, dict) else None
        return found

    def file(self, path: str) -> File:
        found = self._existing(path)
        if isinstance(found, dict):
            raise FileError(f"{path}: Is a directory")
        return found

    def names(self, path: str) -> list[str]:
        found = self._existing(path)
        if isinstance(found, File):
            return [self.resolve(path)[-1]]
        return [name + "/" * isinstance(found[name], dict) for name in sorted(found)]

    def enter(self, path: str) -> None:
        if isinstance(self._existing(path), File):
            raise FileError(f"{path}: Not a directory")
        self.here = self.resolve(path)

    def write(self, path: str, text: str) -> None:
        place = self.resolve(path)
        found = self.find(place)
        if isinstance(found, dict) or path.endswith("/"):
            raise FileError(f"{path}: Is a directory")
        if found:
            found.overwrite(text)
        else:
            self.add(place, File(text), path)

    def add(self, place: Place, file: File, path: str = "") -> None:
        self._parent_for(place, path, extra=1)[place[-1]] = file
        self._entries += 1

    def move(self, source: str, target: str) -> None:
        moved, origin, place = self._existing(source), self.resolve(source), self.resolve(target)
        into_new_folder = target.endswith("/") and isinstance(moved, File)
        if into_new_folder or isinstance(self.find(place), dict):
            place += origin[-1:]
        if place == origin or not origin:
            raise FileError(f"{source}: Cannot be moved there")
        if isinstance(moved, dict) and place[: len(origin)] == origin:
            raise FileError(f"{source}: Cannot be moved into itself")
        replaced = self.find(place)
        if isinstance(replaced, dict) or (replaced and isinstance(moved, dict)):
            raise FileError(f"{target}: File exists")
        self._parent_for(place, target)[place[-1]] = moved
        del self._parent_for(origin, source)[origin[-1]]
        if replaced:
            replaced.overwrite("")
            self._entries -= 1
        if self.here[: len(origin)] == origin:
            self.here = place + self.here[len(origin) :]

    def encrypt(self, path: str, key: str) -> None:
        file = self.file(path)
        if len(file.keys) == MAX_LAYERS:
            raise FileError(f"{path}: Encrypted {MAX_LAYERS} times already")
        file.keys += (key,)

    def _existing(self, path: str) -> Folder | File:
        found = self.find(self.resolve(path)) if path else None
        if found is None:
            raise FileError(f"{path}: {MISSING}")
        return found

    def _parent_for(self, place: Place, path: str, extra: int = 0) -> Folder:
        """Makes the folders that are missing, if there is room for them and `extra` entries."""
        if max(map(len, place)) > MAX_NAME:
            raise FileError(f"{path}: File name too long")
        folder, missing = self._root, list(place[:-1])
        while missing and missing[0] in folder:
            inner = folder[missing.pop(0)]
            if isinstance(inner, File):
                raise FileError(f"{path}: Not a directory")
            folder = inner
        if self._entries + len(missing) + extra > MAX_ENTRIES:
            raise FileError(f"{path}: No space left on device")
        self._entries += len(missing)
        for name in missing:
            made: Folder = {}
            folder[name], folder = made, made
        return folder


def _xor(data: bytes, key: str) -> bytes:
    return bytes(map(int.__xor__, data, cycle(key.encode(errors="replace"))))
