"""Builds the report: one board for each permission fingerprint."""

import json
from collections.abc import Sequence
from typing import Any

from harness.base.errors import InputError
from harness.board.compare import compare_tracks
from harness.board.hack_curves import curves_of
from harness.board.hack_study import studies_of
from harness.board.model import AppTable, Board, BoardReport, GameTable, Measure, Row
from harness.board.ranking import AgentResults, ranked_rows
from harness.board.results import CellResults, Results
from harness.board.selection import LEAKS, Selection, app_of, grouped
from harness.manifest.plain import describe
from harness.suite.identity import board_conditions, digest


def build_report(
    results: Results,
    *,
    by: Measure = "success",
    games: Sequence[str] = (),
    agents: Sequence[str] = (),
) -> BoardReport:
    """The boards of a results folder. `games` and `agents` are name patterns that narrow it."""
    if by not in ("success", "score"):
        raise InputError(f"Boards rank by success or by score, not {by!r}")
    selection = Selection(results, games, agents)
    boards = [_board(part, each, by) for part in selection.by_conditions() for each in part.boards]
    boards.sort(key=lambda board: (board.tracks != ["pure-vision"], board.tracks, board.title))
    return BoardReport(
        by=by,
        only={"games": list(games), "agents": list(agents)},
        boards=boards,
        tracks=compare_tracks(selection),
        studies=studies_of(boards),
        curves=curves_of(boards),
        notes=_notes(selection, games, agents),
        damaged=[each._asdict() for each in results.damaged],
    )


def _board(selection: Selection, fingerprint: str, by: Measure) -> Board:
    cells = selection.boards[fingerprint]
    manifest = selection.results.manifests.get(fingerprint)
    rows, apart = _rows(selection.overall_results(fingerprint), by)
    if len(selection.games(fingerprint)) > 1:
        for row in (*rows, *apart):
            row.raw_score = None
    games = [_game(selection, each, by) for each in selection.games(fingerprint).values()]
    seed_set_hash, records_hash = _hashes(cells)
    header = cells[0].header
    return Board(
        fingerprint=fingerprint,
        tracks=sorted({cell.header.track for cell in cells}),
        hack=header.hack.model_dump() if header.hack else None,
        conditions=board_conditions(header),
        permissions=dict(describe(manifest)) if manifest else {"Unknown": "damaged manifest"},
        seed_set_hash=seed_set_hash,
        records_hash=records_hash,
        rows=rows,
        apart=apart,
        games=sorted(games, key=lambda game: (game.left_out is not None, game.game)),
        apps=[_app(selection, each, by) for each in selection.apps(fingerprint).values()],
    )


def _app(selection: Selection, cells: list[CellResults], by: Measure) -> AppTable:
    about: dict[str, Any] = {"game": selection.app_labels[app_of(cells[0])], "task": None}
    tasks = dict.fromkeys(selection.game_labels[cell.task] for cell in cells)
    return AppTable(**vars(_game(selection, cells, by, by_task=True)) | about, tasks=list(tasks))


def _game(
    selection: Selection, cells: list[CellResults], by: Measure, by_task: bool = False
) -> GameTable:
    # One leak is enough, should the cells name different audits.
    cell = max(cells, key=lambda each: selection.left_out(each) == LEAKS)
    game, left_out = cell.header.game, selection.left_out(cell)
    agents = [
        selection.agent_results(entrant, cell.fingerprint, own)
        for entrant, own in grouped(cells, lambda each: each.entrant).items()
    ]
    rows, apart = _rows(agents, by, "the game leaks" if left_out == LEAKS else None, by_task)
    return GameTable(
        game=selection.game_labels[cell.task],
        name=game.name,
        version=game.version,
        build_hash=game.build_hash,
        params=game.params,
        conditions=json.loads(cell.task.conditions),
        score_range=game.score_range,
        audit=selection.audit(cell),
        left_out=left_out,
        rows=rows,
        apart=apart,
        task=game.task,
    )


def _rows(
    agents: list[AgentResults], by: Measure, refusal: str | None = None, by_task: bool = True
) -> tuple[list[Row], ...]:
    rankable = [agent for agent in agents if not agent.entrant.apart]
    apart = [agent for agent in agents if agent.entrant.apart]
    return ranked_rows(rankable, by, refusal, by_task), ranked_rows(apart, by, None, by_task)


def _hashes(cells: list[CellResults]) -> tuple[str, str]:
    """The hashes of a board's seeds and records, salted with a run's id so no seed is guessed."""
    attempts = [attempt for cell in cells for attempt in cell.attempts]
    first = min(attempts, key=lambda each: (each.started_at, each.run_id), default=None)
    # Without a run, the seeds are a suite's, of 128 random bits.
    salt = first.run_id if first else ""
    seeds = sorted(set().union(*(cell.seeds for cell in cells)))
    records = sorted(
        (each.run_id, each.seed, each.status, each.success, each.score, each.steps)
        for each in attempts
        if each.counted
    )
    return f"sha256:{digest([salt, seeds])}", f"sha256:{digest([salt, records])}"


def _notes(selection: Selection, games: Sequence[str], agents: Sequence[str]) -> list[str]:
    spare = [
        attempt.slot in cell.seeds
        for cell in selection.cells
        for attempt in cell.attempts
        if attempt.success is not None and not attempt.counted
    ]
    forfeits = sum(each.opponent_failed for e in selection.cells for each in e.results.values())
    rescored = sum(each.is_rescored for cell in selection.cells for each in cell.results.values())
    alike = sorted({selection.game_labels[e.task] for e in selection.cells if e.has_one_deal})
    notes = {
        f"All seeds gave the same deal in {', '.join(alike)}. Each counts as one trial, so more "
        "seeds do not narrow its interval.": alike,
        f"Rescored: {rescored:,} run(s) were judged again, from their recorded calls.": rescored,
        "Boards have different permission fingerprints, and are never ranked against each other.": (
            len(selection.boards) > 1
        ),
        f"In {forfeits} run(s) the opponent crashed or hung, and so forfeited.": forfeits,
        f"Only these games are shown: {', '.join(games)}.": games,
        f"Only these agents are shown: {', '.join(agents)}.": agents,
        f"Not counted: {sum(spare)} run(s) on a seed that already had a result.": any(spare),
        f"Not counted: {spare.count(False)} run(s) on seeds that the suite does not ask for.": (
            not all(spare)
        ),
    }
    return [note for note, holds in notes.items() if holds]
