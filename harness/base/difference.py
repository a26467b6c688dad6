"""Finds where two JSON values first differ."""

import json
from dataclasses import dataclass
from typing import Any

from harness.base.jsonvalues import json_equal

ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    """The place where two values differ, with a short excerpt of each for a report."""

    keys: tuple[str | int, ...]
    left: str
    right: str

    @property
    def path(self) -> str:
        return "$" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)


def first_difference(left: Any, right: Any, keys: tuple[str | int, ...] = ()) -> Difference | None:
    if isinstance(left, list) and isinstance(right, list):
        left, right = dict(enumerate(left)), dict(enumerate(right))
    if not (isinstance(left, dict) and isinstance(right, dict)):
        if json_equal(left, right):
            return None
        # NaN differs from itself, but not from its own spelling.
        texts = json.dumps(left), json.dumps(right)
        return None if texts[0] == texts[1] else excerpts(keys, *texts)
    for key in left | right:
        if key not in left or key not in right:
            sides = (
                json.dumps(side[key])[:200] if key in side else ABSENT for side in (left, right)
            )
            return Difference((*keys, key), *sides)
        if found := first_difference(left[key], right[key], (*keys, key)):
            return found
    return None


def excerpts(keys: tuple[str | int, ...], left: str, right: str) -> Difference:
    """Two texts, cut to the place where they part."""
    shared = next((n for n, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), None)
    start = max(0, (min(len(left), len(right)) if shared is None else shared) - 60)
    lead = "…" if start else ""
    return Difference(keys, lead + left[start : start + 200], lead + right[start : start + 200])
