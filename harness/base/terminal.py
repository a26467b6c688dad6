"""Keeps text from users, agents and pages from acting on a terminal or in a spreadsheet."""

import re

# C0 and C1 controls but for tab and newline, direction overrides, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"(^|[;\n\t])(?=(?:[^\S\n\t]|\")*+[=+\-@])")


def inert(text: str) -> str:
    """The text with each control character as a visible escape."""
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula, also where it splits at semicolons."""
    return _FORMULA.sub(r"\1'", inert(text))
