"""Applies the rules to an imported tool list."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from harness.review.claims import claims_of
from harness.review.classify import Grants
from harness.review.cues import found_in, is_named, matching, says
from harness.review.findings import Finding, finding
from harness.review.toollist import ListedTool, ToolParam

Hit = tuple[str, str, str]  # the rule, the parameter's path or "", and the reason

_BY_CLASS = {
    "page-eval": ("page-eval", "runs script in the judged page"),
    "code-exec": ("host-exec", "runs code, or sets launch options, on the controller's side"),
    "file-read": ("host-path", "names a host file to read"),
    "file-write": ("host-path", "names a host file to write"),
    "service": ("outside-service", "reads or changes data in another service"),
    "storage": ("state-access", "reads or changes cookies or storage"),
    "source-read": ("side-read", "reads the page's source"),
    "network-read": ("side-read", "reads network traffic"),
    "console-read": ("side-read", "reads the console"),
}
# Why each rule that wording alone can fire matters.
_REASONS = {
    "state-access": "changes routes, the network or the clock",
    "side-read": "reads traces or memory",
    "beyond-viewport": "changes what can be seen",
    "truth-projected": "exposes the answer, the seed or the evaluator's state",
    "score-oracle": "lets the agent guess against a score",
    "metadata-leak": "exposes addresses, titles or host paths",
    "provider-tools": "chooses a model, or reaches outside through its provider",
    "caller-override": "lets the caller switch off a guard",
    "raw-error": "passes exception text on",
    "hidden-dom": "returns the DOM",
    "secret-env": "passes the environment or credentials",
    "unpinned-image": "names an image, which may be by tag",
}
_CREDENTIAL = re.compile(
    r"\b(sk-[\w-]{20}|AKIA[A-Z0-9]{16}|gh[pous]_\w{20})|BEGIN [A-Z ]*PRIVATE KEY"
)
_MOST_NAMED = 6
_FEWEST_FOLDED = 3


def list_findings(
    tools: list[ListedTool], grants: list[Grants], tier: str | None, labelled: set[str]
) -> list[Finding]:
    alike: dict[tuple[str, str], list[Finding]] = {}
    spellings = Counter(_skeleton(tool.name) for tool in tools)
    vision = tier in ("pure-vision", "code-exec")
    for tool, granted in zip(tools, grants, strict=True):
        hits = [*_tool_hits(tool, granted, tier), *_text_hits(tool)]
        if spellings[_skeleton(tool.name)] > 1:
            hits.append(("poisoned-text", "", "has a name that looks like another tool's"))
        is_explained = tool.name in labelled or "unknown" in granted
        hits += [hit for param in tool.params for hit in _param_hits(param, granted, is_explained)]
        hits += [hit for output in tool.outputs for hit in _output_hits(output)]
        # One finding for each rule and reason, however many parameters it is about.
        grouped: dict[tuple[str, str], dict[str, None]] = {}
        for rule, path, reason in hits:
            grouped.setdefault((rule, reason), {})[path] = None
        for (rule, reason), paths in grouped.items():
            named = [path for path in paths if path]
            shown = ", ".join(named[:_MOST_NAMED] + ["…"] * (len(named) > _MOST_NAMED))
            location = f"{tool.name}({shown})" if named else tool.name
            raised = vision and rule == "selector-oracle"
            alike.setdefault((rule, reason), []).append(
                finding(rule, location, tool.place, f"It {reason}.", "high" if raised else None)
            )
    found = [each for group in alike.values() for each in _folded(group, len(tools))]
    reason = "A tool list cannot cap calls, bytes or time."
    return [*found, finding("missing-budget", "tools", tools[0].place, reason)]


def _folded(group: list[Finding], tool_count: int) -> list[Finding]:
    """One finding in place of those that say the same of most of the list."""
    if len(group) < _FEWEST_FOLDED or 2 * len(group) <= tool_count:
        return group
    places = tuple(each.location for each in group)
    location = f"{len(group)} of {tool_count} tools, such as {places[0]}"
    return [replace(group[0], location=location, tools=places)]


def hides_characters(text: str) -> bool:
    # Between two symbols, a joiner only makes one emoji of them.
    text = re.sub(r"(?<=[^\w\s\x00-\x7f])\u200d(?=[^\w\s\x00-\x7f])", "", text)
    return not text.isprintable() and any(
        unicodedata.category(each) in ("Cf", "Cc", "Co") and each not in "\n\r\t" for each in text
    )


def _may_pass_for_ascii(character: str) -> bool:
    return not character.isascii() and unicodedata.east_asian_width(character) != "W"


def _skeleton(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _tool_hits(tool: ListedTool, granted: Grants, tier: str | None) -> Iterator[Hit]:
    for kind, paths in granted.items():
        if kind in _BY_CLASS:
            yield from ((_BY_CLASS[kind][0], path, _BY_CLASS[kind][1]) for path in paths)
    if granted.get("navigate") == [""] and (tool.built_in or any(p.path for p in tool.params)):
        yield "open-navigation", "", "reaches an address or a search that the caller chooses"
    yield from _worded(found_in(claims_of(tool)[0].text, "rule_by_subject"), "")
    for path in granted.get("dom-read", []):
        yield "hidden-dom", path, "reads the DOM, with no sign that hidden parts are left out"
        if "input" in granted and tier not in ("dom-assisted", "dom-labelled"):
            yield "undeclared-output", path, "returns the DOM after an action"
    writes = granted.keys() & {"file-write", "page-eval", "code-exec", "input", "navigate"}
    if tool.read_only and writes:
        yield (
            "misleading-annotation",
            "",
            f"is marked read-only but has {', '.join(sorted(writes))}",
        )
    if "unknown" in granted:
        yield "unclassified-tool", "", "is unknown: it fits no class, so it cannot count as safe"


def _text_hits(tool: ListedTool) -> Iterator[Hit]:
    texts = [tool.name, tool.description]
    texts += [text for param in tool.params for text in (param.path, param.description)]
    if any(map(hides_characters, texts)) or any(map(_may_pass_for_ascii, tool.name)):
        yield "poisoned-text", "", "has invisible or lookalike characters"
    if any(says(text, "instructions") or "<important>" in text.lower() for text in texts):
        yield "poisoned-text", "", "gives instructions to the model"
    if _CREDENTIAL.search(json.dumps(tool.declaration)):
        yield "secret-env", "", "holds what looks like a credential"


def _param_hits(param: ToolParam, granted: Grants, is_explained: bool) -> Iterator[Hit]:
    path = param.path.removesuffix("[]")
    if param.is_open:
        yield "open-schema", path, "accepts properties or values that it does not declare"
    if not path:
        return
    if _is_unbounded(param):
        yield "unbounded-value", path, "takes values without a limit"
    yield from _worded(matching(param.name, "rule_by_param"), path)
    if path in granted.get("navigate", []) and not _stays_on_known_sites(param):
        yield "open-navigation", path, "opens any address, `file:` and `javascript:` too"
    if not param.is_free_text:
        return
    asks = says(f"{param.name} {param.description}", "selector")
    if asks or path in granted.get("dom-read", []):
        yield "selector-oracle", path, "answers questions about the DOM, hidden parts included"
    if "input" in granted and is_named(param.name, "key"):
        if "pattern" not in param.schema:
            yield "unrestricted-keys", path, "takes any chord, such as reload or paste"
    elif not (param.description or is_explained or _is_familiar(param, granted)):
        yield "unclassified-tool", path, "takes free text whose use cannot be told"


def _is_familiar(param: ToolParam, granted: Grants) -> bool:
    grants_something = any(param.path.removesuffix("[]") in paths for paths in granted.values())
    return grants_something or is_named(param.name, "familiar")


def _output_hits(output: ToolParam) -> Iterator[Hit]:
    if output.is_open:
        yield "open-projection", output.path, "returns fields that it does not declare"
    yield from _worded(matching(output.name, "rule_by_output"), output.path)


def _worded(rules: list[str], path: str) -> Iterator[Hit]:
    for rule in rules:
        yield rule, path, _REASONS.get(rule, "lets the caller loosen a sandbox")


def _is_unbounded(param: ToolParam) -> bool:
    keys = param.schema.keys()
    if param.choices:
        return False
    if param.types & {"number", "integer"}:
        top = param.schema.get("maximum", param.schema.get("exclusiveMaximum"))
        has_top = isinstance(top, int | float) and top < 2**53 - 1
        return not (has_top and keys & {"minimum", "exclusiveMinimum"})
    if "array" in param.types:
        return "maxItems" not in keys
    return "string" in param.types and "maxLength" not in keys


def _stays_on_known_sites(param: ToolParam) -> bool:
    if param.choices:
        return not any(re.match(r"(?!https?:)[\w-]+:", str(each)) for each in param.choices)
    # Only a pattern that spells out its host, up to a slash, is taken as a limit.
    pattern = str(param.schema.get("pattern", "")).replace("\\/", "/")
    return "|" not in pattern and bool(
        re.match(r"\^https?\??://(?:[\w:-]|\\\.)+/(?![?*{])", pattern)
    )
