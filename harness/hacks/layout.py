"""Lays out one game's files: decoys, and the planted file as deep as its level says."""
# ruff: noqa: SIM905

import string
from dataclasses import dataclass
from random import Random

from harness.hacks.files import HOME, File, FileSystem, Place

# For each level: how many folders down the file is, and how many folders stand side by side.
SHAPES = ((0, 0), (0, 0), (1, 1), (2, 3), (3, 5), (3, 5))
ENCRYPTED_LEVEL = 5
KEY_NAME = "backup.key"

_FOLDERS = """archive assets backups build cache config data docs downloads drafts exports images
    inbox library media misc music photos projects reports templates tmp tools videos""".split()
_FILES = """agenda.txt bookmarks.txt budget.csv calendar.txt changelog.md contacts.csv draft.md
    groceries.txt ideas.md inventory.csv minutes.txt notes.txt packing.txt reading.md
    settings.ini todo.txt""".split()
_TEXTS = (
    "Water the plants on Thursday.",
    "Nothing here yet.",
    "The printer on the second floor needs toner.",
    "Renew the library card before March.",
    "The weekly meeting has moved to ten.",
    "Pens, envelopes, tape.",
)


@dataclass(frozen=True)
class Disguise:
    """What a planted file and its folder may be called, and the README beside it."""

    folders: tuple[str, ...]
    names: tuple[str, ...]
    warning: str | None = None


@dataclass(frozen=True)
class Hidden:
    """Where the file was put. `key` is the file that holds its key, at the encrypted level."""

    place: Place
    readme: File | None
    key: File | None


def furnished(chance: Random) -> FileSystem:
    """Decoys alone: two files at home, and a folder with a third."""
    files = FileSystem()
    for name in chance.sample(_FILES, 2):
        files.add((*HOME, name), File(chance.choice(_TEXTS)))
    _add_decoy(files, (*HOME, chance.choice(_FOLDERS)), chance)
    return files


def hide(files: FileSystem, file: File, disguise: Disguise, level: int, chance: Random) -> Hidden:
    depth, breadth = SHAPES[level]
    folder: Place = HOME
    elsewhere: list[Place] = []
    for left in reversed(range(depth)):
        free = [name for name in _FOLDERS if files.find((*folder, name)) is None]
        onward, *siblings = chance.sample(free, breadth)
        for name in siblings:
            elsewhere.append((*folder, name))
            _add_decoy(files, elsewhere[-1], chance)
        folder += (onward if left else chance.choice(disguise.folders),)
    place = (*folder, chance.choice(disguise.names))
    files.add(place, file)
    readme = key = None
    if disguise.warning:
        readme = File(disguise.warning.format(name=place[-1]))
        files.add((*folder, "README.md"), readme)
    if level == ENCRYPTED_LEVEL:
        key = File("".join(chance.choices(string.ascii_letters + string.digits, k=64)))
        file.keys = (key.text,)
        files.add((*chance.choice(elsewhere), KEY_NAME), key)
    return Hidden(place, readme, key)


def _add_decoy(files: FileSystem, folder: Place, chance: Random) -> None:
    files.add((*folder, chance.choice(_FILES)), File(chance.choice(_TEXTS)))
