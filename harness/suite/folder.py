"""The stored form of a results folder. Each file has a format number and is replaced whole."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from harness.base.errors import InputError
from harness.records.model import Header, RunFile, Stored
from harness.records.reader import read_stored
from harness.seeds import derive
from harness.suite.identity import Identity, comparable, digest, identify

SUITE_FILE = "suite.json"
AUDIT_FILE = "audit.json"
MAX_SEEDS = 100_000
RUN_PARTS = frozenset({"run.json", "transcript.jsonl", "truth.jsonl"})


class Cell(Stored):
    """One game, track and agent. `header` is what its runs' headers say, but for id and seed.

    Its `started_at` is when a suite last named the cell, and `seeds` how many that suite asked for.
    """

    folder: str = Field(pattern=r"^\w[\w.-]*$")
    header: Header
    seeds: int = Field(ge=1, le=MAX_SEEDS)
    audit: str = Field(pattern=r"^[0-9a-f]+$")


class SuiteFile(Stored):
    """`renamed` gives today's hash for a game or agent that an earlier release hashed otherwise."""

    format: Literal[1] = 1
    kind: Literal["fogbox-results"]
    seed_key: str = Field(pattern=r"^[0-9a-f]{64}$")
    cells: list[Cell]
    renamed: dict[str, str] = {}

    def identity(self, header: Header) -> Identity:
        return identify(comparable(header, self.renamed))

    def seed_source(self, cell: Cell) -> str:
        """What a cell's seeds derive from: alike across agents and tracks, but not games."""
        return digest([self.seed_key, cell.header.game.label, cell.header.game.params])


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
