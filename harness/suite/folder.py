"""The stored form of a results folder. Each file has a format number and is replaced whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from harness.base.errors import InputError
from harness.records.model import Header, RunFile, Stored
from harness.records.reader import read_stored
from harness.seeds import derive
from harness.suite.identity import Identity, comparable, digest, identify

SUITE_FILE = "suite.json"
AUDIT_FILE = "audit.json"
MAX_SEEDS = 100_000
MAX_REPEATS = 1000
ATTEMPT_NAME = re.compile(r"(\w+?(?:r([0-9]+))?)-([0-9]+)")
RUN_PARTS = frozenset({"run.json", "transcript.jsonl", "truth.jsonl"})


class Slot(NamedTuple):
    """One of a cell's runs. Its attempts are in the folders `NAME-1`, `NAME-2` and so on."""

    name: str
    seed: int
    seed_index: int
    repeat: int


@dataclass(frozen=True)
class Slots:
    """The runs that a cell asks for, seed by seed. `seeds` is how many to derive, or which."""

    source: str
    seeds: int | tuple[str, ...]
    repeats: int

    def __len__(self) -> int:
        return self.repeats * (self.seeds if isinstance(self.seeds, int) else len(self.seeds))

    def __iter__(self) -> Iterator[Slot]:
        return map(self.at, range(len(self)))

    def at(self, position: int) -> Slot:
        index, repeat = divmod(position, self.repeats)
        if isinstance(self.seeds, int):
            name, seed = f"{index:05}", root_seed(self.source, index)
        else:
            # Named for the seed, so that the list can be reordered, but without showing it.
            seed = int(self.seeds[index])
            name = "s" + derive(self.source, f"listed/{seed}")[:12]
        return Slot(f"{name}r{repeat}" if repeat else name, seed, index, repeat)


class Cell(Stored):
    """One game, track and agent. `header` is what its runs' headers say, but for id and seed.

    Its `started_at` is when a suite last named the cell, and `seeds` how many that suite asked for.
    They are derived from the folder's key, unless the suite gave `listed_seeds`.
    """

    folder: str = Field(pattern=r"^\w[\w.-]*$")
    header: Header
    seeds: int = Field(ge=1, le=MAX_SEEDS)
    audit: str = Field(pattern=r"^[0-9a-f]+$")
    listed_seeds: list[Annotated[str, Field(pattern=r"^[0-9]{1,200}$")]] = []
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)


class SuiteFile(Stored):
    """`renamed` gives today's hash for a game or agent that an earlier release hashed otherwise."""

    format: Literal[1] = 1
    kind: Literal["fogbox-results"]
    seed_key: str = Field(pattern=r"^[0-9a-f]{64}$")
    cells: list[Cell]
    renamed: dict[str, str] = {}

    def identity(self, header: Header) -> Identity:
        return identify(comparable(header, self.renamed))

    def slots(self, cell: Cell) -> Slots:
        """Derived seeds are alike across agents and tracks, but not games."""
        source = digest([self.seed_key, cell.header.game.label, cell.header.game.params])
        return Slots(source, tuple(cell.listed_seeds) or cell.seeds, cell.repeats)


def read_suite(folder: Path) -> SuiteFile:
    return read_stored(folder / SUITE_FILE, SuiteFile)


def root_seed(source: str, index: int) -> int:
    return int(derive(source, f"run/{index}"), 16)


def manifest_path(folder: Path, fingerprint: str) -> Path:
    return folder / "tracks" / f"{fingerprint}.json"


def check_adds_up(folder: str | Path, file: RunFile) -> None:
    games = max(len(file.result.games), len(file.result.kept))
    if file.result.status == "completed" and not 1 <= games <= file.header.games:
        raise InputError(f"{folder}: damaged (it is completed, but its games do not add up)")
