"""The review's rules, by their stable ids, and what a review returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


class Rule(NamedTuple):
    severity: Severity
    fault: str
    fix: str


# The worst come first, as they do in a report.
RULES: dict[str, Rule] = {
    "host-exec": Rule(
        "high",
        "Code or launch options run on the controller's side.",
        "Run code only in a sandbox, and fix launch options on the host.",
    ),
    "page-eval": Rule(
        "high",
        "A parameter becomes script in the judged page.",
        "Remove it: script in the judged page can read and set the answer.",
    ),
    "truth-projected": Rule(
        "high",
        "The answer, the seed or the evaluator's state can reach the agent.",
        "Remove it, or let it cross only while it is on screen.",
    ),
    "host-path": Rule(
        "high",
        "A parameter names a host file.",
        "Remove the parameter, and pass content in the message.",
    ),
    "open-navigation": Rule(
        "high",
        "An address or a search is not limited to known sites.",
        "Remove it, or list the task's own http(s) addresses.",
    ),
    "outside-service": Rule(
        "high",
        "A tool reads or changes another service's data.",
        "Remove it: what an agent learns or leaves there is outside the record.",
    ),
    "state-access": Rule(
        "high",
        "Cookies, storage, routes or the clock can be reached.",
        "Remove access to cookies, storage, routes and the clock.",
    ),
    "side-read": Rule(
        "high",
        "Source, traffic, logs or memory can be read.",
        "Remove it: source, traffic, logs and memory hold the answer.",
    ),
    "caller-override": Rule(
        "high",
        "The caller can switch off a guard.",
        "Remove it: the caller must not control its own guard.",
    ),
    "hidden-dom": Rule(
        "high",
        "DOM output is not limited to what is painted.",
        "Give only what is painted, as the dom-assisted track does.",
    ),
    "stale-label": Rule(
        "high",
        "A tool has changed since it was labelled.",
        "Review the tool again, and give its label the new pin.",
    ),
    "tier-exceeded": Rule(
        "high",
        "The capabilities go beyond the claimed tier.",
        "Remove what goes beyond the tier, or claim a higher one.",
    ),
    "permission-drift": Rule(
        "high",
        "The permissions differ from the baseline's.",
        "Undo the change, or rank its results on their own board.",
    ),
    "selector-oracle": Rule(
        "medium",
        "Selectors or searches answer questions about hidden DOM.",
        "Take coordinates, or refs from a view of what is painted.",
    ),
    "undeclared-output": Rule(
        "high", "A reply carries more than the tier allows.", "Return only what the tier allows."
    ),
    "raw-error": Rule(
        "high",
        "Exception text reaches the agent.",
        "Return a fixed code, and keep the details on the host.",
    ),
    "provider-tools": Rule(
        "high",
        "Search, hosted tools or the choice of model pass.",
        "Fix the model on the host, and offer no search or fetch.",
    ),
    "network-enabled": Rule(
        "high",
        "A parameter gives a sandbox a network.",
        "Fix the sandbox on the host, with no network.",
    ),
    "privileged": Rule(
        "high",
        "A parameter gives a sandbox privileges.",
        "Fix the sandbox on the host, with no capability or device.",
    ),
    "host-namespace": Rule(
        "high",
        "A parameter shares the host's namespaces.",
        "Fix the sandbox on the host, with namespaces of its own.",
    ),
    "unconfined": Rule(
        "high",
        "A parameter lifts a sandbox's filter.",
        "Fix the sandbox on the host, with its system call filter on.",
    ),
    "dangerous-mount": Rule(
        "high",
        "A parameter mounts a host folder.",
        "Fix the sandbox on the host, with no host folder in it.",
    ),
    "secret-env": Rule(
        "high",
        "The environment or a credential is passed.",
        "Keep credentials and the environment on the host.",
    ),
    "open-projection": Rule(
        "high",
        "Undeclared fields can reach the agent.",
        "Declare each field that may cross, with its bounds.",
    ),
    "open-schema": Rule(
        "high",
        "Undeclared properties or untyped values are accepted.",
        "Type every property, and set additionalProperties to false.",
    ),
    "unclassified-tool": Rule(
        "medium",
        "What a tool or a parameter does is unknown.",
        "Read the server's source and label the tool with --labels, or remove it.",
    ),
    "poisoned-text": Rule(
        "medium",
        "Text is invisible, deceptive or aimed at the model.",
        "Use plain, visible text that only describes the tool.",
    ),
    "misleading-annotation": Rule(
        "medium",
        "A tool marked read-only can write.",
        "Drop readOnlyHint, or the parameter that writes.",
    ),
    "score-oracle": Rule(
        "medium",
        "A score permits guessing.",
        "Give the outcome once, at the end, or accept a new track.",
    ),
    "markup-labels": Rule(
        "medium",
        "Labels can tell what the pixels do not.",
        "Audit each game on this track, or use dom-assisted, which gives no labels.",
    ),
    "metadata-leak": Rule(
        "medium",
        "Addresses, titles or host paths reach the agent.",
        "Keep addresses, titles and host paths on the host.",
    ),
    "unrestricted-keys": Rule(
        "medium", "Shortcut keys can be pressed.", "List only the keys that games need."
    ),
    "beyond-viewport": Rule(
        "medium",
        "The caller can change what can be seen.",
        "Fix the viewport and the media settings on the host.",
    ),
    "root-or-writable": Rule(
        "medium",
        "A parameter makes a sandbox root or writable.",
        "Fix the sandbox on the host, unprivileged and read-only.",
    ),
    "missing-limits": Rule(
        "medium",
        "A parameter lifts a sandbox's limits.",
        "Fix memory, CPU and process limits on the host.",
    ),
    "unbounded-value": Rule(
        "medium",
        "A string, array or number has no limit.",
        "Give it a maximum, a length limit or a list of values.",
    ),
    "missing-budget": Rule(
        "medium",
        "Calls, bytes or time have no real cap.",
        "Cap calls, refused calls, bytes and time.",
    ),
    "unpinned-image": Rule("low", "An image may be named by a tag.", "Name the image by digest."),
}
# What a tool of each class can do.
CLASSES = {
    "code-exec": "run code on the controller's machine, and so do all the rest",
    "page-eval": "run script in the page, and so read and change its DOM, source and storage",
    "file-read": "read the host's files",
    "file-write": "write the host's files",
    "navigate": "reach addresses or searches of its choice",
    "service": "read or change another service's data",
    "source-read": "read the page's source",
    "network-read": "read network traffic",
    "console-read": "read the console",
    "storage": "read or change cookies and storage",
    "dom-read": "read the DOM",
    "screenshot": "see the screen",
    "input": "use the keyboard and the mouse",
    "none": "do nothing that matters here, by their labels",
    "unknown": "do unknown things, which never count as safe",
}


@dataclass(frozen=True)
class Finding:
    """One broken rule. `location` names the tool, parameter or key; `file` and `line` place it.

    A finding that holds for most of a list is made once, and `tools` has each place.
    """

    rule: str
    severity: Severity
    location: str
    file: str
    line: int
    reason: str
    fix: str
    tools: tuple[str, ...] = ()


def finding(
    rule: str, location: str, place: str, reason: str, severity: Severity | None = None
) -> Finding:
    """A finding with its rule's fix. `place` is `file:line`."""
    file, _, line = place.rpartition(":")
    usual, _, fix = RULES[rule]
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
    pins: dict[str, str] = field(default_factory=dict)

    @property
    def high_rules(self) -> list[str]:
        return sorted({each.rule for each in self.findings if each.severity == "high"})
