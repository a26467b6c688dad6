"""A review as text: the verdict and the worst paths first, and then every finding."""

from itertools import groupby
from pathlib import Path
from textwrap import shorten

from harness.review.findings import RULES, SEVERITIES, Finding, Review

_TRACKS = {
    "unsafe": "no track: it allows more than any of them",
    "unknown": "no known track, until its unknown parts are explained",
}
_WORST_RULES = 5


def as_text(review: Review) -> str:
    counts = (
        f"{sum(f.severity == level for f in review.findings)} {level}" for level in SEVERITIES
    )
    lines = [
        f"{review.file}: this {review.kind} amounts to {_TRACKS.get(review.track, review.track)}.",
        f"Findings: {', '.join(counts)}.",
    ]
    groups = [list(group) for _, group in groupby(review.findings, lambda f: (f.severity, f.rule))]
    if worst := [group for group in groups if group[0].severity == "high"][:_WORST_RULES]:
        lines += ["", "Worst paths:", *map(_worst_path, worst)]
    lines += ["", *(f"  {line}" for line in review.summary)]
    if review.fingerprint:
        lines.append(f"  Fingerprint: {review.fingerprint}")
    if review.changes:
        lines += ["", *(f"{c.effect:<8} {c.location}: {c.detail}" for c in review.changes)]
    for group in groups:
        lines += ["", f"{group[0].severity} {group[0].rule}"]
        for each in group:
            lines.append(f"  {Path(each.file).name}:{each.line} {each.location}: {each.reason}")
        lines.append(f"  fix: {RULES[group[0].rule].fix}")
    return "\n".join(lines)


def _worst_path(group: list[Finding]) -> str:
    first = group[0]
    more = f" ({len(group) - 1} more below)" if len(group) > 1 else ""
    return f"  {shorten(first.location, 80, placeholder=' …')}: {first.reason}{more}"
