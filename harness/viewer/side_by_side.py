"""Two runs of one game and seed, lined up move by move from where they part."""

from dataclasses import dataclass
from itertools import zip_longest

from harness.base.errors import InputError
from harness.board.results import Attempt, Results
from harness.records.model import Header
from harness.records.transcript import AGENT, player_of
from harness.viewer.folder import Folder
from harness.viewer.step import Detail, read_step
from harness.viewer.timeline import Timeline

PAGE_MOVES = 20

Move = tuple[int, Detail]


@dataclass(frozen=True)
class SideBySide:
    """Moves from `first` on, each with its step in its run. `parting` is None if none differs."""

    parting: int | None
    first: int
    length: int
    rows: list[tuple[Move | None, ...]]


def same_deal(results: Results, header: Header) -> list[Attempt]:
    """The other runs of this game, with its parameters, on this seed."""
    return [
        each
        for each in results.attempts
        if each.seed == header.seed and each.run_id != header.run_id
        if _game(each.cell.header) == _game(header)
    ]


def line_up(folder: Folder, one: Timeline, other: Timeline, first: int | None) -> SideBySide:
    """Without `first`, it begins at the last move that the runs share."""
    headers = one.run.header, other.run.header
    if headers[0].seed != headers[1].seed or _game(headers[0]) != _game(headers[1]):
        raise InputError("Only runs of one game on one seed can be shown side by side")
    pairs = list(zip_longest(_moves(one), _moves(other)))

    def row(index: int) -> tuple[Move | None, ...]:
        sides = zip((one, other), pairs[index], strict=True)
        return tuple(
            None if n is None else (n, read_step(folder, run, n, with_model=False))
            for run, n in sides
        )

    parting = next((index for index in range(len(pairs)) if not _alike(*row(index))), None)
    if first is None:
        first = max(0, (len(pairs) if parting is None else parting) - 1)
    shown = range(first, min(len(pairs), first + PAGE_MOVES))
    return SideBySide(parting, first, len(pairs), list(map(row, shown)))


def _game(header: Header) -> tuple[str, object]:
    return header.game.label, header.game.params


def _moves(timeline: Timeline) -> list[int]:
    """The steps that reach the game, so that an agent with a model lines up with one without."""
    return [
        number
        for number, step in enumerate(timeline.steps)
        if player_of(step.party) == AGENT and step.label.partition(" ")[0] not in ("model", "exec")
    ]


def _alike(one: Move | None, other: Move | None) -> bool:
    if not (one and other):
        return False
    calls = [detail.call or detail.line for _, detail in (one, other)]
    left, right = (detail.message.get("observation", {}) for _, detail in (one, other))
    # Tracks differ in what they show, so only what both were shown is compared.
    return calls[0] == calls[1] and all(left[name] == right[name] for name in left.keys() & right)
