"""A review as text or as SARIF 2.1.0."""

from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.review.findings import RULES, SEVERITIES, Review

_LEVELS = {"high": "error", "medium": "warning", "low": "note"}
_TRACKS = {
    "unsafe": "no track: it allows more than any of them",
    "unknown": "no known track, until its unclassified parts are explained",
}


def as_text(review: Review) -> str:
    lines = [
        f"{review.file}: this {review.kind} amounts to {_TRACKS.get(review.track, review.track)}."
    ]
    lines += [f"  {line}" for line in review.summary]
    if review.fingerprint:
        lines.append(f"  Fingerprint: {review.fingerprint}")
    if review.changes:
        lines += ["", *(f"{c.effect:<8} {c.location}: {c.detail}" for c in review.changes)]
    for (severity, rule), group in groupby(review.findings, lambda f: (f.severity, f.rule)):
        lines += ["", f"{severity} {rule}"]
        for each in group:
            lines.append(f"  {Path(each.file).name}:{each.line} {each.location}: {each.reason}")
        lines.append(f"  fix: {RULES[rule].fix}")
    counts = (
        f"{sum(f.severity == level for f in review.findings)} {level}" for level in SEVERITIES
    )
    return "\n".join([*lines, "", f"Findings: {', '.join(counts)}."])


def as_sarif(review: Review) -> dict[str, Any]:
    rules = [
        {
            "id": name,
            "help": {"text": rule.fix},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
            "properties": {"tags": ["security"]},
        }
        for name, rule in RULES.items()
    ]
    results = [
        {
            "ruleId": each.rule,
            "level": _LEVELS[each.severity],
            "message": {"text": f"{each.location}: {each.reason} {each.fix}"},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(each.file)},
                        "region": {"startLine": each.line},
                    }
                }
            ],
        }
        for each in review.findings
    ]
    run = {"tool": {"driver": {"name": "fogbox review", "rules": rules}}, "results": results}
    return {"version": "2.1.0", "runs": [run]}
