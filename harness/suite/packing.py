"""Packs a suite for another process or machine, and folders for the way there and back."""

import io
import os
import pickle
import shutil
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.base.errors import InputError
from harness.games.catalog import find_game, load_game
from harness.games.protocol import Game
from harness.isolation.cache import digest_of
from harness.isolation.payload import package_files
from harness.isolation.snapshot import Snapshot
from harness.suite.expand import Suite
from harness.suite.folder import AUDIT_FILE
from harness.suite.work import game_files


@dataclass(frozen=True)
class PackedSuite:
    """A suite as bytes: agents and manifests pickled, and games by name or as `archives`."""

    suite: bytes
    builds: dict[str, str]
    archives: dict[str, bytes]
    sandbox_code: str

    @classmethod
    def pack(cls, suite: Suite, *, with_games: bool) -> "PackedSuite":
        sources = {id(game): game.info.source for game in suite.games}

        class Packer(pickle.Pickler):
            def persistent_id(self, value: object) -> str | None:
                return sources.get(id(value))

            def reducer_override(self, value: object) -> Any:
                if with_games and isinstance(value, Snapshot):
                    return value.with_contents()
                return NotImplemented

        Packer(packed := io.BytesIO()).dump(replace(suite, agents=[]))
        archives = {
            game.info.source: archive(Path(game.info.source), game_files(game))
            for game in suite.games
            if with_games and Path(game.info.source).is_absolute()
        }
        builds = {game.info.source: game.info.build_hash for game in suite.games}
        return cls(packed.getvalue(), builds, archives, _sandbox_code() if with_games else "")

    def unpack(self, scratch: Path | None = None) -> Suite:
        if self.sandbox_code not in ("", _sandbox_code()):
            raise InputError("A worker has another version of Fogbox; install the same on each")
        games: dict[str, Game] = {}
        for number, (source, build_hash) in enumerate(self.builds.items()):
            if scratch and source in self.archives:
                extract(self.archives[source], scratch / f"game-{number}")
                games[source] = load_game(scratch / f"game-{number}", source=source)
            else:
                games[source] = find_game(source)
            if games[source].info.build_hash != build_hash:
                raise InputError(f"A worker has another build of the game {source}")

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, source: str) -> Game:
                return games[source]

        suite: Suite = Unpacker(io.BytesIO(self.suite)).load()
        return suite


def archive(root: Path, paths: Iterable[Path] | None = None) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for path in sorted(root.rglob("*")) if paths is None else paths:
            member = tar.gettarinfo(path, str(path.relative_to(root)))
            if member.issym():
                member.linkname = os.path.relpath(path.resolve(), path.parent)
            tar.addfile(member, io.BytesIO(path.read_bytes()) if member.isfile() else None)
    return packed.getvalue()


def extract(packed: bytes, folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        tar.extractall(folder, filter="data")


def deliver(packed: bytes, folder: Path) -> None:
    """Unpacks a record into `folder`, its result last, so one cut short stays unfinished."""
    incoming = folder.with_name(f".{folder.name}.incoming")
    shutil.rmtree(incoming, ignore_errors=True)
    try:
        extract(packed, incoming)
        folder.mkdir(0o700, exist_ok=True)
        for path in sorted(incoming.iterdir(), key=lambda p: p.name in ("run.json", AUDIT_FILE)):
            if not (folder / path.name).is_dir():
                path.replace(folder / path.name)
    finally:
        shutil.rmtree(incoming, ignore_errors=True)


def _sandbox_code() -> str:
    return digest_of(part for item in sorted(package_files().items()) for part in item)
