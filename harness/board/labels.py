"""Names for agents, games and tracks, made longer only where two would read the same."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache
from typing import TypeVar

from harness.board.results import CellResults
from harness.board.rows import public_settings
from harness.suite.identity import Entrant, Task

Thing = TypeVar("Thing", bound=Hashable)


def entrant_labels(entrants: Iterable[Entrant]) -> dict[Entrant, str]:
    # Rows that are listed apart have their own table, and so may share a name with one that is not.
    alike = {each: each._replace(apart=None) for each in entrants}
    labels = _distinct(
        {each: each.name for each in alike.values()},
        lambda each: "" if (each.model or "") in each.name else f" ({each.model})",
        lambda each: _bracketed(public_settings(each)),
        lambda each: f" #{each.id[:6]}",
    )
    return {each: labels[plain] for each, plain in alike.items()}


def task_labels(tasks: Iterable[Task]) -> dict[Task, str]:
    tasks = set(tasks)
    settings = {task: json.loads(task.params) for task in tasks}
    namesakes = defaultdict(list)
    for task in tasks:
        namesakes[task.game].append(settings[task])

    @cache
    def varies(game: str, name: str) -> bool:
        first, *others = namesakes[game]
        return any(other.get(name) != first.get(name) for other in others)

    def telling(task: Task) -> str:
        return _bracketed({k: v for k, v in settings[task].items() if varies(task.game, k)})

    return _distinct(
        {task: task.game + _bracketed(json.loads(task.conditions)) for task in tasks},
        telling,
        lambda task: f" #{task.build_hash.removeprefix('sha256:')[:6]}",
        lambda task: " (time as in release 0.1)" * (task.time_rules == 1),
    )


def track_labels(cells: Iterable[CellResults]) -> dict[str, str]:
    names: dict[str, str] = {}
    for cell in cells:
        hack = cell.header.hack
        name = cell.header.track + (f" with {hack.kind} at level {hack.level}" if hack else "")
        names[cell.fingerprint] = min(name, names.get(cell.fingerprint, "\uffff"))
    return _distinct(names, lambda fingerprint: f" #{fingerprint[:6]}")


def _distinct(labels: dict[Thing, str], *details: Callable[[Thing], str]) -> dict[Thing, str]:
    for detail in details:
        uses = Counter(labels.values())
        longer = {thing: text + detail(thing) for thing, text in labels.items() if uses[text] > 1}
        longer_uses = Counter(longer.values())
        # A detail that all of them share tells none apart.
        labels |= {
            thing: text for thing, text in longer.items() if longer_uses[text] < uses[labels[thing]]
        }
    return labels


def _bracketed(settings: Mapping[str, object]) -> str:
    return f" ({', '.join(f'{k}={v}' for k, v in settings.items())})" if settings else ""
