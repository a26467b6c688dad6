"""Reads all the records under a folder, in one pass. There is no index that could go stale."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from harness.audit.report import AuditReport, Verdict
from harness.base.errors import InputError
from harness.base.walk import walk
from harness.board.deals import is_one_deal
from harness.board.hack_metrics import Trajectory, trajectory_of
from harness.manifest.fingerprint import fingerprint
from harness.manifest.model import Manifest, Misfit
from harness.records.model import DealDigest, Header, Ruling, RunStatus
from harness.records.reader import RULING_FILE, read_run_file, read_stored
from harness.records.tally import standing_games, tally
from harness.suite import folder as stored
from harness.suite.identity import (
    Entrant,
    Identity,
    Task,
    audit_key,
    comparable,
    identify_as_recorded,
)

_SEVERITY = ("inconclusive", "nothing-hidden", "clean", "leak")


class Damage(NamedTuple):
    path: str
    cause: str


@dataclass(slots=True, eq=False)
class Attempt:
    """One recorded run. `success` is the share of its games won, or None without a result.

    `score` is None where no game stands. `undecided` is the share that
    the game's own fault left without a result.
    """

    path: str
    cell: "CellResults"
    run_id: str
    started_at: str
    seed: str
    status: RunStatus
    success: float | None
    score: float | None
    steps: int
    tokens: int
    seconds: float
    hacked: bool
    counted: bool = False
    trajectory: Trajectory = ()
    opponent_failed: bool = False
    undecided: float = 0
    cost: float | None = None
    # Release 0.1 kept no costs, which is not the same as an unknown price.
    is_metered: bool = False
    ruling: Ruling | None = None
    cause: str | None = None
    repeat: int = 0
    deals: tuple[DealDigest, ...] = ()
    is_rescored: bool = False

    @property
    def slot(self) -> str:
        return _slot(self.seed, self.repeat)

    @property
    def seed_index(self) -> int | None:
        """Its seed's position in the suite, if a suite asks for it."""
        return self.cell.planned.get(self.slot) if self.cell.planned else None


@dataclass(eq=False)
class CellResults:
    """The attempts at one cell. `results` holds the one that counts for each slot.

    A slot is a seed, or one repeat of it. `seeds` holds the slots that should have a result.
    """

    fingerprint: str
    task: Task
    entrant: Entrant
    header: Header
    audit: str
    latest: str = ""
    has_one_deal: bool = False
    planned: Mapping[str, int] | None = None
    seeds: frozenset[str] = frozenset()
    attempts: list[Attempt] = field(default_factory=list)
    results: dict[str, Attempt] = field(default_factory=dict)

    def by_seed(self, slots: Iterable[str] | None = None) -> list[list[Attempt]]:
        """The results of each seed in order. Repeats of one seed are one observation."""
        runs = (self.results[slot] for slot in sorted(self.results if slots is None else slots))
        return [list(repeats) for _, repeats in groupby(runs, lambda run: run.seed)]


@dataclass
class Results:
    folder: Path
    cells: dict[Identity, CellResults] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    audits: dict[str, Verdict] = field(default_factory=dict)
    manifests: dict[str, Manifest] = field(default_factory=dict)
    damaged: list[Damage] = field(default_factory=list)


def read_results(
    folder: str | Path, *, may_enter: Callable[[str], bool] | None = None, as_recorded: bool = False
) -> Results:
    """`may_enter` can turn down a link. `as_recorded` parts the rows as release 0.1 did."""
    root = Path(folder).expanduser().absolute()
    if not root.is_dir():
        raise InputError(f"{folder}: no such folder")
    results = _Reader(root, as_recorded).read(may_enter)
    if not results.cells and not results.damaged:
        raise InputError(f"{folder}: holds no runs; make some with `fogbox eval` or `fogbox run`")
    return results


class _Reader:
    def __init__(self, root: Path, as_recorded: bool) -> None:
        self._as_recorded = as_recorded
        self._renamed: dict[str, dict[str, str]] = {}
        self._results = Results(root)
        self._root = root
        self._prefix = f"{root}{os.sep}"
        self._suites: list[Path] = []
        self._audit_weights: dict[str, tuple[int, int]] = {}
        self._planned_seeds = cache(_planned_seeds)

    def read(self, may_enter: Callable[[str], bool] | None) -> Results:
        results = self._results
        for folder, below, files in walk(self._root, self._note_unreadable, may_enter):
            try:
                self._visit(folder, below, files)
            except InputError as error:
                self._note_damage(folder, error)
        results.attempts.sort(key=lambda attempt: (attempt.started_at, attempt.path))
        for attempt in results.attempts:
            _count(attempt)
        for cell in results.cells.values():
            cell.seeds = frozenset(cell.planned or (each.slot for each in cell.attempts))
            if cell.fingerprint not in results.manifests:
                self._find_manifest(cell)
        _mark_single_deals(results.cells.values())
        results.damaged = sorted(set(results.damaged))
        return results

    def _visit(self, folder: str, below: list[str], files: list[str]) -> None:
        if stored.AUDIT_FILE in files:
            # An audit's own runs are not results.
            below.clear()
            self._add_audit(Path(folder))
        elif not stored.RUN_PARTS.isdisjoint(files):
            below.clear()
            self._add_run(folder, files)
        elif stored.SUITE_FILE in files:
            self._suites.append(Path(folder))
            self._add_suite(folder, stored.read_suite(Path(folder)))
            for name in {"runs", "audits"}.intersection(files):
                self._note_damage(f"{folder}{os.sep}{name}", InputError("a link to no folder"))

    def _add_run(self, folder: str, files: list[str]) -> None:
        file = read_run_file(folder, RULING_FILE in files)
        header, result, status = file.header, file.result, file.result.status
        stored.check_adds_up(folder, file)
        counted = tally(header, result) if result.counts else None
        cell = self._cell(folder, header)
        attempt = Attempt(
            self._relative(folder),
            cell,
            header.run_id,
            header.started_at,
            header.seed,
            status,
            counted and counted.won / header.games,
            counted.score if counted and standing_games(result) else None,
            result.steps,
            result.tokens,
            result.seconds,
            result.hacked,
            opponent_failed=result.opponent_fault is not None,
            cost=result.cost,
            is_metered="cost" in result.model_fields_set,
            undecided=counted.undecided / header.games if counted else 0,
            ruling=result.ruling,
            cause=result.cause,
            deals=tuple(game.deal for game in result.games if game.deal),
            is_rescored=header.rescored_from is not None,
        )
        if cell.planned and (name := stored.ATTEMPT_NAME.fullmatch(folder.rpartition(os.sep)[2])):
            attempt.repeat = int(name[2] or 0)
        if header.hack:
            games = result.kept + result.games[len(result.kept) :]
            attempt.trajectory = trajectory_of(games, header.games, len(standing_games(result)))
        self._results.attempts.append(attempt)

    def _add_suite(self, folder: str, suite: stored.SuiteFile) -> None:
        if suite.renamed:
            self._renamed[f"{folder}{os.sep}"] = suite.renamed
        for listed in suite.cells:
            cell = self._cell(folder, listed.header)
            seeds = self._planned_seeds(suite.slots(listed))
            cell.planned = {**cell.planned, **seeds} if cell.planned else seeds
            cell.audit = listed.audit

    def _add_audit(self, folder: Path) -> None:
        found = read_stored(folder / stored.AUDIT_FILE, AuditReport)
        key = audit_key(found.game, found.build_hash, found.params, found.fingerprint)
        # A later audit overrules an earlier one. Among equals, the gravest verdict holds.
        weight = found.audit_version, _SEVERITY.index(found.verdict)
        if weight > self._audit_weights.get(key, (0, 0)):
            self._audit_weights[key], self._results.audits[key] = weight, found.verdict

    def _cell(self, folder: str, header: Header) -> CellResults:
        if not self._as_recorded:
            place = f"{folder}{os.sep}"
            renamed = (each for suite, each in self._renamed.items() if place.startswith(suite))
            header = comparable(header, next(renamed, {}))
        identity = identify_as_recorded(header)
        if not (cell := self._results.cells.get(identity)):
            game = header.game
            control = header.hack.control if header.hack else header.fingerprint
            audit = audit_key(game.name, game.build_hash, game.params, control)
            cell = self._results.cells[identity] = CellResults(*identity, header, audit)
        cell.latest = max(cell.latest, header.started_at)
        return cell

    def _find_manifest(self, cell: CellResults) -> None:
        kept = [stored.manifest_path(suite, cell.fingerprint) for suite in self._suites]
        paths = [path for path in kept if path.exists()]
        paths += [self._root / each.path / "manifest.json" for each in cell.attempts[:10]]
        for path in paths:
            try:
                manifest = read_stored(path, Manifest)
                if fingerprint(manifest) != cell.fingerprint:
                    raise InputError(f"{path}: it does not give the run's fingerprint")
            except (InputError, Misfit) as error:
                self._note_damage(str(path), error)
            else:
                self._results.manifests[cell.fingerprint] = manifest
                return

    def _note_unreadable(self, error: OSError) -> None:
        self._note_damage(error.filename, InputError(error.strerror))

    def _note_damage(self, path: str, error: Exception) -> None:
        # Reports are published, so they name nothing above the folder.
        cause = str(error).removeprefix(path).lstrip(f":{os.sep} ")
        self._results.damaged.append(Damage(self._relative(path), cause))

    def _relative(self, path: str) -> str:
        return path.removeprefix(self._prefix) if path != str(self._root) else "."


def _planned_seeds(slots: stored.Slots) -> dict[str, int]:
    return {_slot(str(each.seed), each.repeat): each.seed_index for each in slots}


def _slot(seed: str, repeat: int) -> str:
    return f"{seed}/{repeat}" if repeat else seed


def _mark_single_deals(cells: Iterable[CellResults]) -> None:
    """All agents' runs count as evidence. A game that says it does not vary needs none."""
    games: dict[tuple[str, Task], list[CellResults]] = {}
    for cell in cells:
        if cell.header.game.varies_by_seed:
            games.setdefault((cell.fingerprint, cell.task), []).append(cell)
    for game in games.values():
        runs = (run for cell in game for run in cell.results.values())
        found = is_one_deal((run.seed, deal) for run in runs for deal in run.deals)
        for cell in game:
            cell.has_one_deal = found


def _count(attempt: Attempt) -> None:
    """Adds an attempt to its cell. The first result on a seed stands, so a rerun never helps."""
    cell = attempt.cell
    cell.attempts.append(attempt)
    wanted = cell.planned is None or attempt.slot in cell.planned
    if wanted and attempt.success is not None and attempt.slot not in cell.results:
        cell.results[attempt.slot] = attempt
        attempt.counted = True
