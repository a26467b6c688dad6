"""Reads a published board, and compares it with the one that the records give."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.base.difference import first_difference
from harness.base.errors import InputError
from harness.board.html import render_page
from harness.board.model import FORMAT, BoardReport

_DATA = re.compile(r'<script type="application/json" id="fogbox-report">(.*?)</script>', re.DOTALL)
_FOOTER = re.compile(r"<footer\b[^<>]*>(?:(?!<footer).)*?</footer>", re.DOTALL)


@dataclass(frozen=True)
class Published:
    """A board's data and, if it came as HTML, its page."""

    data: dict[str, Any]
    page: str | None

    def differences(self, report: BoardReport) -> list[str]:
        rebuilt, found = report.as_json(), []
        for part in ("boards", "tracks", "studies", "curves"):
            claimed = self.data.get(part)
            if differs := first_difference(claimed, _as_known(rebuilt[part], claimed), (part,)):
                found.append(
                    f"{differs.path}: published as {differs.left}, "
                    f"but the records give {differs.right}"
                )
        if self.page and not found and _words(self.page) != _words(render_page(report)):
            found.append("The page's text is not what this Fogbox writes from its data")
        return found

    def has_other_footer(self, report: BoardReport) -> bool:
        """The footer explains the figures, and each version words it anew."""
        return bool(self.page and _footer(self.page) != _footer(render_page(report)))


def read_published(path: Path) -> Published:
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = None if text.lstrip().startswith("{") else _DATA.search(text)
        claimed = json.loads(data[1] if data else text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        claimed = None
    match claimed:
        case {"format": int(version), "by": str(), "only": {"games": [*a], "agents": [*b]}} if (
            version == FORMAT and all(isinstance(each, str) for each in (*a, *b))
        ):
            return Published(claimed, text if data else None)
    raise InputError(f"{path}: not the JSON or HTML of a board in format {FORMAT}")


def _as_known(rebuilt: Any, claimed: Any) -> Any:
    """The value without the empty fields that the claim lacks, as an earlier version's does."""
    if isinstance(rebuilt, dict) and isinstance(claimed, dict):
        kept = {key: each for key, each in rebuilt.items() if each or key in claimed}
        return {key: _as_known(each, claimed.get(key)) for key, each in kept.items()}
    if isinstance(rebuilt, list) and isinstance(claimed, list) and len(rebuilt) == len(claimed):
        return list(map(_as_known, rebuilt, claimed))
    return rebuilt


def _words(page: str) -> list[str]:
    body = _DATA.sub("", page, count=1).partition("</head>")[2]
    return _visible(_FOOTER.sub("", body, count=1))


def _footer(page: str) -> list[str]:
    footer = _FOOTER.search(page)
    return _visible(footer[0]) if footer else []


def _visible(markup: str) -> list[str]:
    return re.sub(r"<[^<>]*>", " ", markup).split()
