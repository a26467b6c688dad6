"""When two JSON values are equal, and the one way to spell a value for hashing."""

import json
from typing import Any

canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def json_equal(left: Any, right: Any) -> bool:
    """Like `==`, but `true` is not `1`."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(json_equal(left[k], right[k]) for k in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(json_equal, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)
