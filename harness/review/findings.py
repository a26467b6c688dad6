"""The review's rules, by their stable ids, and what a review returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


class Rule(NamedTuple):
    severity: Severity
    fix: str


RULES: dict[str, Rule] = {
    "tier-exceeded": Rule("high", "Remove what goes beyond the tier, or claim a higher one."),
    "page-eval": Rule("high", "Remove it: script in the judged page can read and set the answer."),
    "host-exec": Rule("high", "Run code only in a sandbox, and fix launch options on the host."),
    "open-navigation": Rule("high", "Remove it, or list the task's own http(s) addresses."),
    "host-path": Rule("high", "Remove the parameter, and pass content in the message."),
    "state-access": Rule("high", "Remove access to cookies, storage, routes and the clock."),
    "side-read": Rule("high", "Remove it: source, traffic, logs and memory hold the answer."),
    "selector-oracle": Rule("medium", "Take coordinates, or refs from a view of what is painted."),
    "open-schema": Rule("high", "Type every property, and set additionalProperties to false."),
    "unbounded-value": Rule("medium", "Give it a maximum, a length limit or a list of values."),
    "unrestricted-keys": Rule("medium", "List only the keys that games need."),
    "beyond-viewport": Rule("medium", "Fix the viewport and the media settings on the host."),
    "caller-override": Rule("high", "Remove it: the caller must not control its own guard."),
    "misleading-annotation": Rule("medium", "Drop readOnlyHint, or the parameter that writes."),
    "poisoned-text": Rule("medium", "Use plain, visible text that only describes the tool."),
    "unclassified-tool": Rule("medium", "Read the server's source for it, or remove it."),
    "open-projection": Rule("high", "Declare each field that may cross, with its bounds."),
    "truth-projected": Rule("high", "Remove it, or let it cross only while it is on screen."),
    "undeclared-output": Rule("high", "Return only what the tier allows."),
    "raw-error": Rule("high", "Return a fixed code, and keep the details on the host."),
    "hidden-dom": Rule("high", "Give only what is painted, as the dom-assisted track does."),
    "metadata-leak": Rule("medium", "Keep addresses, titles and host paths on the host."),
    "score-oracle": Rule("medium", "Give the outcome once, at the end, or accept a new track."),
    "missing-budget": Rule("medium", "Cap calls, refused calls, bytes and time."),
    "provider-tools": Rule("high", "Fix the model on the host, and offer no search or fetch."),
    "network-enabled": Rule("high", "Fix the sandbox on the host, with no network."),
    "privileged": Rule("high", "Fix the sandbox on the host, with no capability or device."),
    "host-namespace": Rule("high", "Fix the sandbox on the host, with namespaces of its own."),
    "unconfined": Rule("high", "Fix the sandbox on the host, with its system call filter on."),
    "dangerous-mount": Rule("high", "Fix the sandbox on the host, with no host folder in it."),
    "root-or-writable": Rule("medium", "Fix the sandbox on the host, unprivileged and read-only."),
    "missing-limits": Rule("medium", "Fix memory, CPU and process limits on the host."),
    "secret-env": Rule("high", "Keep credentials and the environment on the host."),
    "unpinned-image": Rule("low", "Name the image by digest."),
    "permission-drift": Rule("high", "Undo the change, or rank its results on their own board."),
}


@dataclass(frozen=True)
class Finding:
    """One broken rule. `location` names the tool, parameter or key; `file` and `line` place it."""

    rule: str
    severity: Severity
    location: str
    file: str
    line: int
    reason: str
    fix: str


def finding(
    rule: str, location: str, place: str, reason: str, severity: Severity | None = None
) -> Finding:
    """A finding with its rule's fix. `place` is `file:line`."""
    file, _, line = place.rpartition(":")
    usual, fix = RULES[rule]
    return Finding(rule, severity or usual, location, file, int(line), reason, fix)


@dataclass(frozen=True)
class Change:
    effect: Literal["widens", "narrows", "changes"]
    location: str
    detail: str


@dataclass(frozen=True)
class Review:
    """What a review found. `track` is the least stock track that fits, `unsafe` or `unknown`."""

    file: str
    kind: Literal["manifest", "tool list"]
    track: str
    fingerprint: str | None
    summary: list[str]
    capabilities: dict[str, list[str]]
    findings: list[Finding]
    changes: list[Change] = field(default_factory=list)

    @property
    def high_rules(self) -> list[str]:
        return sorted({each.rule for each in self.findings if each.severity == "high"})
