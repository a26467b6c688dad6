"""Opens a results folder for `eval`, enters a suite in it, and finds what is left to do."""

import fcntl
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from harness.base.errors import InputError
from harness.records.model import Header
from harness.records.reader import Run, open_run
from harness.records.writer import write_atomically
from harness.runner.earlier import paid_dollars, paid_tokens
from harness.suite import folder as stored
from harness.suite import release
from harness.suite.expand import Suite
from harness.suite.identity import Identity, digest, identify, identify_as_recorded

_LOCK = ".lock"
_HARMLESS = {_LOCK, f".{stored.SUITE_FILE}.partial", "lost+found", ".DS_Store", ".gitkeep"}

log = structlog.get_logger()


@dataclass
class CellState:
    """How far a cell has got: a byte for each slot, and more only where attempts failed."""

    folder: Path
    slots: stored.Slots
    done: bytearray
    last_attempt: dict[int, int] = field(default_factory=dict)
    failed: dict[int, list[Path]] = field(default_factory=dict)
    agent_errors: int = 0
    undecided: int = 0
    tokens: int = 0
    paid: list[float | None] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)

    def attempt_folder(self, index: int) -> Path:
        return self.folder / f"{self.slots.at(index).name}-{self.last_attempt[index]}"


def read_or_begin(out: Path) -> stored.SuiteFile:
    """A results folder's suite file, or a new, unsaved one if the folder is empty."""
    if (out / stored.SUITE_FILE).exists():
        try:
            return stored.read_suite(out)
        except InputError as error:
            raise InputError(f"Cannot use {out} as a results folder. {error}") from None
    if out.exists() and (not out.is_dir() or {path.name for path in out.iterdir()} - _HARMLESS):
        # Another command may have begun it this very moment.
        if (out / stored.SUITE_FILE).exists():
            return read_or_begin(out)
        raise InputError(f"{out} is not a results folder, and not empty; choose another --out")
    return stored.SuiteFile(kind="fogbox-results", seed_key=secrets.token_hex(32), cells=[])


@contextmanager
def locked(out: Path) -> Iterator[int]:
    """Locks the folder. Workers inherit the descriptor, so the lock lasts while any can write."""
    read_or_begin(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(out / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write results into {out}: {error.strerror}") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.info("waiting for another command that is using the folder", folder=str(out))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


def enter(suite: Suite, out: Path, *, write: bool) -> list[CellState]:
    """Adds a suite's cells to the folder and gives their states. Old cells with results stay."""
    file = read_or_begin(out)
    for link in (out / "runs", out / "audits"):
        if link.is_symlink() and not link.exists():
            raise InputError(f"{link} is a link to {link.readlink()}, which is not there")
    renamed = release.renamed_hashes(out, file, suite.games, suite.agents)
    file = file.model_copy(update={"renamed": renamed})
    earlier: dict[Identity, list[stored.Cell]] = {}
    for cell in file.cells:
        earlier.setdefault(file.identity(cell.header), []).append(cell)

    asked = {"seeds": suite.seeds, "listed_seeds": suite.listed_seeds, "repeats": suite.repeats}

    def progress(cell: stored.Cell, *twins: stored.Cell) -> CellState:
        """Twins are old cells that differ only in what no longer makes a row."""
        state = _scan(out, file, cell.model_copy(update=asked))
        for twin in twins:
            state.done = bytearray(map(max, state.done, progress(twin).done))
        return state

    def is_finished(header: Header) -> bool:
        known = earlier.get(identify(header))
        return bool(known and all(progress(*known).done))

    headers = release.finished_rows([each.header for each in suite.cells], is_finished)
    cells, states = [], []
    for planned, header in zip(suite.cells, headers, strict=True):
        known = earlier.get(identity := identify(header), [])
        cell = _cell(header, identity, known.pop() if known else None, planned.audit)
        cells.append(cell.model_copy(update=asked))
        states.append(progress(cells[-1], *known))
    if write:
        kept = [
            cell for each in earlier.values() for cell in each if any(_scan(out, file, cell).done)
        ]
        _save(out, file.model_copy(update={"cells": [*kept, *cells]}), suite)
    return states


def _cell(header: Header, identity: Identity, known: stored.Cell | None, audit: str) -> stored.Cell:
    names = header.game.label, header.track, header.agent.name
    words = (re.sub(r"\W+", "-", each, flags=re.A).strip("-")[:30] for each in names)
    name = known.folder if known else "_".join([*words, digest(identity)[:12]])
    if known and identify_as_recorded(known.header) != identify_as_recorded(header):
        # A board that is already published was made from the old header.
        header = known.header.model_copy(update={"started_at": header.started_at})
    return stored.Cell(folder=name, header=header, seeds=1, audit=audit)


def _save(out: Path, file: stored.SuiteFile, suite: Suite) -> None:
    # The key gives every seed, so it is private from the first byte and on disk before any run.
    partial = out / f".{stored.SUITE_FILE}.partial"
    partial.touch(0o600)
    with partial.open("w", encoding="utf-8") as stream:
        stream.write(file.model_dump_json(indent=1) + "\n")
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(out / stored.SUITE_FILE)
    manifests = {each.header.fingerprint: each.plan.scenario.manifest for each in suite.cells}
    for fingerprint, manifest in manifests.items():
        path = stored.manifest_path(out, fingerprint)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, manifest.model_dump_json())
    for name in ("runs", "audits"):
        (out / name).mkdir(0o700, exist_ok=True)


def _scan(out: Path, file: stored.SuiteFile, cell: stored.Cell) -> CellState:
    slots = file.slots(cell)
    state = CellState(out / "runs" / cell.folder, slots, bytearray(len(slots)))
    if not state.folder.is_dir():
        return state
    places = {slot.name: (index, slot.seed) for index, slot in enumerate(slots)}
    matches = map(stored.ATTEMPT_NAME.fullmatch, os.listdir(state.folder))  # noqa: PTH208
    found = (match for match in matches if match and match[1] in places)
    identity = file.identity(cell.header)
    for index, seed, attempt, name in sorted((*places[m[1]], int(m[3]), m[1]) for m in found):
        if not state.done[index]:
            state.last_attempt[index] = attempt
            folder = state.folder / f"{name}-{attempt}"
            try:
                run = open_run(folder)
                if file.identity(run.header) != identity or run.header.seed != str(seed):
                    raise InputError(f"{folder}: not the run that belongs here")
                _note_attempt(state, index, run)
            except InputError as error:
                # An attempt that was cut short before it wrote anything is no damage.
                if any((folder / part).exists() for part in stored.RUN_PARTS):
                    state.damaged.append(str(error))
    return state


def _note_attempt(state: CellState, index: int, run: Run) -> None:
    stored.check_adds_up(run.folder, run.file)
    result = run.result
    state.tokens += paid_tokens(run)
    if (paid := paid_dollars(run)) != 0:
        state.paid.append(paid)
    if result.counts:
        state.done[index] = True
        state.agent_errors += result.status == "agent_error"
        state.undecided += result.status == "infra_error"
        del state.last_attempt[index]
    else:
        state.failed.setdefault(index, []).append(run.folder)
