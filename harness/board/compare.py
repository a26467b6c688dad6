"""Paired comparisons: one agent across tracks, and two agents on one track."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.board import stats
from harness.board.model import Gap, Measure, TrackComparison
from harness.board.ranking import AgentResults, unlike
from harness.board.results import Attempt, CellResults, Results
from harness.board.rows import MEASURES, at_best, is_fixed
from harness.board.selection import LEAKS, Selection, grouped
from harness.manifest.plain import differences

Pair = tuple[CellResults, CellResults]


@dataclass(frozen=True)
class HeadToHead:
    first: str
    second: str
    pairs: int
    success: Gap
    score: Gap | None


def compare_tracks(selection: Selection) -> list[TrackComparison]:
    """Each agent's narrowest track against each of its others, on the seeds that both finished."""
    counted = [
        each for each in selection.cells if not (each.entrant.apart or selection.left_out(each))
    ]
    changes: dict[tuple[str, str], list[str]] = {}
    found = []
    for entrant, cells in grouped(counted, lambda cell: cell.entrant).items():
        tracks = grouped(cells, lambda cell: cell.fingerprint)
        order = sorted(tracks, key=lambda fingerprint: _breadth(selection.results, fingerprint))
        for position, other in enumerate(order):
            bases = (b for b in order[:position] if _comparable(tracks[b][0], tracks[other][0]))
            options = ((base, _pairs(tracks[base], tracks[other])) for base in bases)
            base, pairs = next((option for option in options if option[1]), ("", []))
            if not (success := _gap(pairs, "success")):
                continue
            if (base, other) not in changes:
                changes[base, other] = _differences(selection.results, base, other)
            comparison = TrackComparison(
                agent=selection.agent_labels[entrant],
                base_track=selection.track_labels[base],
                base_fingerprint=base,
                track=selection.track_labels[other],
                fingerprint=other,
                differences=changes[base, other],
                games=len(pairs),
                pairs=sum(len(_shared(pair)) for pair in pairs),
                success=success,
                score=_gap(pairs, "score"),
            )
            found.append(comparison)
    for gaps in ([each.success for each in found], [each.score for each in found if each.score]):
        adjusted = stats.holm(np.array([gap.p_value for gap in gaps]))
        for gap, p_value in zip(gaps, adjusted, strict=True):
            gap.p_value = float(p_value)
    return sorted(found, key=lambda each: (each.base_track, each.track, each.agent))


def _comparable(base: CellResults, other: CellResults) -> bool:
    """Whether two tracks compare: a hack goes with its control, or with the same hack."""
    first, second = base.header.hack, other.header.hack
    if first and second:
        return (first.kind, first.level) == (second.kind, second.level)
    return not first and (not second or second.control == base.fingerprint)


def compare_agents(selection: Selection, first: str, second: str) -> HeadToHead:
    """Compares two agents, each AGENT or AGENT@TRACK. Unlike runs raise `InputError`."""
    (track, one), (other_track, other) = _find(selection, first), _find(selection, second)
    cause: str | None
    if track != other_track:
        listed = "; ".join(_differences(selection.results, track, other_track))
        cause = f"their permission fingerprints differ ({listed})"
    elif cause := one.entrant.apart or other.entrant.apart:
        cause = f"{one.label if one.entrant.apart else other.label}: {cause}"
    elif cause := unlike(other.seeds, one.seeds):
        cause = f"{other.label}: {cause}"
    elif not (one.complete and other.complete):
        cause = f"{other.label if one.complete else one.label} has missing runs"
    pairs = _pairs(one.cells, other.cells)
    if cause or not (success := _gap(pairs, "success")):
        cause = cause or f"no game counts, as for each {LEAKS}"
        raise InputError(f"{first} and {second} cannot be ranked together: {cause}")
    return HeadToHead(one.label, other.label, one.played, success, _gap(pairs, "score"))


def _find(selection: Selection, wanted: str) -> tuple[str, AgentResults]:
    found, known = [], set()
    for fingerprint, board in selection.boards.items():
        for entrant, cells in grouped(board, lambda cell: cell.entrant).items():
            label = selection.agent_labels[entrant]
            full = f"{label}@{selection.track_labels[fingerprint]}"
            known |= {label, full}
            if wanted.lower() in (label.lower(), full.lower()):
                fair = [each for each in cells if selection.left_out(each) != LEAKS]
                current = [each for each in fair if not selection.left_out(each)]
                found.append((full, fingerprint, AgentResults(entrant, label, current or fair)))
    if not found:
        raise InputError(f"No agent {wanted!r} has runs here{did_you_mean(wanted, list(known))}")
    if len(names := sorted({full for full, _, _ in found})) > 1:
        raise InputError(
            f"{wanted} ran under several fingerprints, which are never ranked together; "
            f"name one of {', '.join(names)}"
        )
    return min(found, key=lambda each: bool(each[2].entrant.apart))[1:]


def _pairs(first: Sequence[CellResults], second: Sequence[CellResults]) -> list[Pair]:
    by_task = {cell.task: cell for cell in second}
    pairs = [(cell, by_task[cell.task]) for cell in first if cell.task in by_task]
    return [pair for pair in pairs if _shared(pair)]


def _shared(pair: Pair) -> list[str]:
    return sorted(pair[0].results.keys() & pair[1].results.keys())


def _gap(pairs: Sequence[Pair], measure: Measure) -> Gap | None:
    """Undecided games get no credit, but the interval and the test allow for either result."""
    worst, best = MEASURES[measure], at_best(measure)
    gap = _gap_by(pairs, measure, worst, worst)
    if not gap or not any(run.undecided for p in pairs for c in p for run in c.results.values()):
        return gap
    least = _gap_by(pairs, measure, best, worst) or gap
    most = _gap_by(pairs, measure, worst, best) or gap
    p_value = max(least.p_value, most.p_value) if least.difference * most.difference > 0 else 1.0
    return replace(gap, interval=(least.interval[0], most.interval[1]), p_value=p_value)


def _gap_by(
    pairs: Sequence[Pair], measure: Measure, *values: Callable[[Attempt], float]
) -> Gap | None:
    pairs = [pair for pair in pairs if measure == "success" or pair[0].header.game.score_range]
    games = [
        np.array(
            [
                [fmean(map(value, repeats)) for repeats in cell.by_seed(_shared(pair))]
                for value, cell in zip(values, pair, strict=True)
            ]
        )
        for pair in pairs
    ]
    if not games:
        return None
    first, second = (fmean([game[side].mean() for game in games]) for side in (0, 1))
    found = [
        (is_fixed(pair[0]), game[1] - game[0]) for pair, game in zip(pairs, games, strict=True)
    ]
    gaps = [gap for fixed, gap in found if not fixed]
    tasks = [float(gap.mean()) for fixed, gap in found if fixed]
    weighted = np.concatenate([*(gap / len(gap) for gap in gaps), tasks])
    return Gap(
        first=first,
        second=second,
        difference=second - first,
        interval=stats.resampled_difference([gap.tolist() for gap in gaps], tasks),
        p_value=float(stats.paired_p(weighted[np.newaxis])[0]),
    )


def _breadth(results: Results, fingerprint: str) -> tuple[float, int, str]:
    if not (manifest := results.manifests.get(fingerprint)):
        return np.inf, 0, fingerprint
    sights = sum(bool(value) for value in vars(manifest.observation).values())
    grants = len(manifest.tools) + sights + len(manifest.events) + len(manifest.end)
    return grants, manifest.budgets.steps, fingerprint


def _differences(results: Results, base: str, other: str) -> list[str]:
    if base in results.manifests and other in results.manifests:
        return differences(results.manifests[base], results.manifests[other])
    return ["a manifest is damaged"]
