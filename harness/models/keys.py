"""Reads a provider's key, and keeps it out of whatever the provider sends back."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.base.errors import InputError

MASK = "[key]"
MAX_ERROR_CHARACTERS = 1000
_FRAGMENT = 8
_WORD = re.compile(r"[\w*%+/=.-]+")


@dataclass(frozen=True)
class ApiKey:
    value: str = field(repr=False)

    def scrub_reply(self, text: str) -> str:
        # Local servers take placeholders such as `x` or `ollama`, which a model may well say.
        is_placeholder = len(self.value) < (16 if self.value.isalpha() else _FRAGMENT)
        return text if is_placeholder else text.replace(self.value, MASK)

    def scrub_error(self, text: str) -> str:
        """An error with the key and its pieces masked, as providers echo it cut or starred."""
        if self.value:
            starts = range(max(1, len(self.value) - _FRAGMENT + 1))
            pieces = {self.value[start : start + _FRAGMENT] for start in starts}
            text = text.replace(self.value, MASK) if len(self.value) > 3 else text
            text = _WORD.sub(
                lambda word: MASK if _holds(word[0], pieces) else word[0],
                text[: 2 * MAX_ERROR_CHARACTERS],
            )
        return text[:MAX_ERROR_CHARACTERS]


def _holds(word: str, pieces: set[str]) -> bool:
    return any(word[start : start + _FRAGMENT] in pieces for start in range(len(word) - 7))


def read_key(variables: Sequence[str]) -> ApiKey:
    """The key in the first variable that is set; empty where none is."""
    for name in variables:
        if value := os.environ.get(name, "").strip():
            if not re.fullmatch(r"[!-~]+", value):
                raise InputError(f"{name} holds a space or another character that no key has")
            return ApiKey(value)
    return ApiKey("")
