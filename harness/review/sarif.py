"""A review as SARIF 2.1.0, with all that GitHub's code scanning requires."""

import hashlib
from collections import Counter
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.review.findings import RULES, Finding, Review

_LEVELS = {"high": "error", "medium": "warning", "low": "note"}
_SCORES = {"high": "8.0", "medium": "5.0", "low": "2.0"}


def as_sarif(review: Review) -> dict[str, Any]:
    rules = [
        {
            "id": name,
            "name": name,
            "shortDescription": {"text": rule.fault},
            "fullDescription": {"text": f"{rule.fault} {rule.fix}"},
            "help": {"text": rule.fix},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
            "properties": {"tags": ["security"], "security-severity": _SCORES[rule.severity]},
        }
        for name, rule in RULES.items()
    ]
    lines_of, seen = cache(_lines), Counter[str]()
    results = []
    for each in review.findings:
        # No line number goes in, so that an alert stays the same one when its tool moves.
        subject = "" if each.tools else each.location
        identity = hashlib.sha256(ascii((each.rule, subject, each.reason)).encode()).hexdigest()
        seen[identity] += 1
        results.append(
            {
                "ruleId": each.rule,
                "ruleIndex": list(RULES).index(each.rule),
                "level": _LEVELS[each.severity],
                "message": {"text": _plain(f"{each.location}: {each.reason} {each.fix}")},
                "locations": [{"physicalLocation": _place(each, lines_of(each.file))}],
                "partialFingerprints": {
                    "primaryLocationLineHash": f"{identity[:16]}:{seen[identity]}"
                },
            }
        )
    driver = {"name": "fogbox review", "version": version("fogbox"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        ],
    }


def _plain(text: str) -> str:
    """SARIF reads `[text](address)` in a message as a link."""
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")


def _lines(file: str) -> list[str]:
    path = Path(file).expanduser()
    return path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else []


def _place(found: Finding, lines: list[str]) -> dict[str, Any]:
    # Code scanning matches a file by its path from the repository's root, links resolved.
    path, here = Path(found.file).expanduser().resolve(), Path.cwd().resolve()
    uri = quote(path.relative_to(here).as_posix()) if path.is_relative_to(here) else path.as_uri()
    width = len(lines[found.line - 1]) if found.line <= len(lines) else 0
    region = {"startLine": found.line, "startColumn": 1, "endLine": found.line}
    return {"artifactLocation": {"uri": uri}, "region": region | {"endColumn": width + 1}}
