"""What one set of permissions widens or narrows, against another."""

import json
from collections.abc import Iterator
from typing import Any

from harness.review.findings import Change

# Having one of these, or more of it, allows less.
_RESTRICTING = {"pattern", "forms", "required", "equals_shown", "shown_is_true", "pace_ms"}
_FLOORS = {"min", "min_length", "min_items", "minimum", "minLength", "minItems"}
_SCHEMA_LIMITS = {"maximum", "maxLength", "maxItems", "enum", "const", "type"}
# Below these, keys are the user's own names.
_NAMED = {"tools", "params", "fields", "state", "events", "properties"}


def changes(before: Any, after: Any, path: tuple[str, ...] = ()) -> Iterator[Change]:
    if before == after and type(before) is type(after):
        return
    location, key = ".".join(path), path[-1] if path else ""
    restricts = key in _RESTRICTING | _FLOORS and not _is_users_name(path)
    if isinstance(before, dict) and isinstance(after, dict):
        for name in sorted(before.keys() | after.keys()):
            yield from changes(before.get(name), after.get(name), (*path, name))
    elif key == "additionalProperties":
        yield _change(after is not False, location, f"{_short(before)} to {_short(after)}")
    elif before is None or after is None:
        limit = restricts or (key in _SCHEMA_LIMITS and not _is_users_name(path))
        yield _change((before is None) != limit, location, "added" if before is None else "removed")
    elif isinstance(before, list) and isinstance(after, list):
        for more, longer, shorter in ((True, after, before), (False, before, after)):
            if extra := [each for each in longer if each not in shorter]:
                detail = f"{'adds' if more else 'drops'} {_short(extra)}"
                yield _change(more != (key == "required"), location, detail)
    else:
        detail = f"{_short(before)} to {_short(after)}"
        if isinstance(before, int | float) and isinstance(after, int | float):
            yield _change((after > before) != restricts, location, detail)
        elif key == "public_when" and "always" in (before, after):
            yield _change(after == "always", location, detail)
        else:
            yield Change("changes", location, detail)


def _is_users_name(path: tuple[str, ...]) -> bool:
    return len(path) > 1 and path[-2] in _NAMED and not _is_users_name(path[:-1])


def _change(widens: bool, location: str, detail: str) -> Change:
    return Change("widens" if widens else "narrows", location, detail)


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else text[:119] + "…"
