"""A manifest's patterns: written as for Python, and matched in linear time by pydantic's engine."""

import re
from collections.abc import Callable
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(?:\d+,?|\d*,\d+|,)\}\+?|[*+?]\+|\{", re.S)
_WITHIN_SET = re.compile(r"\\.|[\[&~]|(?<=-)-", re.S)
# What the engine spells differently, or would take for something else.
_RESPELLED = {r"\<": "<", r"\>": ">", r"\Z": r"\z", "{": r"\{"}
_RESPELLED |= {sign: f"\\{sign}" for sign in "[&~-"}


@lru_cache(maxsize=1024)
def linear_matcher(pattern: str) -> Callable[[str], object]:
    """A test of a whole string. Raises `ValueError` for a pattern that needs backtracking."""
    whole = rf"\A(?:{_TOKEN.sub(_respelled, pattern)})\z"
    # Flags may only begin a pattern, and verbose ones may leave a comment open at its end.
    whole = whole[:-3] + "\n)\\z" if re.match(r"\(\?[a-z]*x[a-z]*\)", pattern) else whole
    try:
        schema = core_schema.str_schema(pattern=whole, regex_engine="rust-regex", strict=True)
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        cause = str(error).splitlines()[-1].rpartition("rror: ")[2].strip(". ")
        raise ValueError(f"cannot be matched in linear time ({cause})") from None


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], object]:
    """As `linear_matcher`, but a stored run's pattern that needs backtracking gets it."""
    try:
        return linear_matcher(pattern)
    except ValueError:
        return re.compile(pattern).fullmatch


def _respelled(found: re.Match[str]) -> str:
    token = found[0]
    if token[0] == "[":
        return "[" + _WITHIN_SET.sub(lambda each: _RESPELLED.get(each[0], each[0]), token[1:])
    if token[0] != "\\" and token[-1] == "+":
        raise ValueError(f"cannot be matched in linear time (`{token}` is a possessive repeat)")
    return _RESPELLED.get(token) or token.replace("{,", "{0,")
