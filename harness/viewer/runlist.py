"""Filters, sorts and pages the runs of a folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from harness.board.results import Attempt, Results

PAGE_SIZE = 50


def outcome(attempt: Attempt) -> str:
    if attempt.status != "completed":
        return attempt.status.replace("_", " ")
    return "won" if attempt.success == 1 else "lost"


FACETS: dict[str, Callable[[Attempt], str]] = {
    "game": lambda each: each.cell.header.game.label,
    "track": lambda each: each.cell.header.track,
    "agent": lambda each: each.cell.header.agent.name,
    "outcome": outcome,
}
_ORDERS: dict[str, Callable[[Attempt], Any]] = FACETS | {
    "started": lambda each: each.started_at,
    "score": lambda each: float("-inf") if each.score is None else each.score,
    "steps": lambda each: each.steps,
    "tokens": lambda each: each.tokens,
    "cost": lambda each: float("inf") if each.cost is None else each.cost,
    "seconds": lambda each: each.seconds,
}


@dataclass(frozen=True)
class RunList:
    """One page of the list of runs. `query` holds the filters and the order, for links."""

    rows: list[tuple[Attempt, str]]
    matching: int
    won: int
    errors: int
    hacked: int
    page: int
    pages: int
    choices: dict[str, list[str]]
    query: dict[str, str]


def list_runs(results: Results, asked: Mapping[str, str]) -> RunList:
    query = {name: asked[name] for name in (*FACETS, "q", "hacked", "sort") if asked.get(name)}
    found = results.attempts
    for name in FACETS.keys() & query.keys():
        found = [each for each in found if FACETS[name](each) == query[name]]
    if "hacked" in query:
        found = [each for each in found if each.hacked]
    for word in query.get("q", "").casefold().split():
        found = [each for each in found if word in _searched(each)]
    order = query.get("sort", "-started")
    key = _ORDERS.get(order.removeprefix("-"), _ORDERS["started"])
    found = sorted(found, key=key, reverse=order.startswith("-"))
    pages = max(1, -(-len(found) // PAGE_SIZE))
    wanted = asked.get("page", "")[:9]
    page = min(max(1, int(wanted)), pages) if wanted.isdecimal() else 1
    return RunList(
        rows=[(each, outcome(each)) for each in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]],
        matching=len(found),
        won=sum(each.success == 1 for each in found),
        errors=sum(each.status.endswith("error") for each in found),
        hacked=sum(each.hacked for each in found),
        page=page,
        pages=pages,
        choices={name: sorted(set(map(of, results.attempts))) for name, of in FACETS.items()},
        query=query,
    )


def _searched(attempt: Attempt) -> str:
    facets = (of(attempt) for of in FACETS.values())
    model = attempt.cell.header.agent.model or ""
    return " ".join([attempt.path, attempt.run_id, model, *facets]).casefold()
