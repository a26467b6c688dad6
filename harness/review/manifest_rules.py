"""Applies the rules to a manifest. Most of them cannot be broken in one, so few are here."""

import re
from collections.abc import Iterator

from harness.base.yamlfile import Document
from harness.core.actions import ACTIONS
from harness.core.scene import SIGHTS
from harness.manifest.fingerprint import permissions
from harness.manifest.keys import KEY_GROUPS
from harness.manifest.load import load_manifest
from harness.manifest.model import Bounded, Condition, Manifest
from harness.manifest.values import AnyOf, Array, Keys, Object, OpaqueJson, Value
from harness.manifest.views import has_labels
from harness.review.changes import changes
from harness.review.findings import RULES, Finding, Severity, finding
from harness.review.list_rules import hides_characters
from harness.review.toollist import words

Path = tuple[str, ...]
Hit = tuple[str, Path, str, Severity | None]

_SECRET = re.compile(r"\b(answer|solution|secret|seed|truth|hidden|oracle)s?\b")
_SHORTCUT_KEYS = {"Meta", *KEY_GROUPS["function-keys"]}
# Far beyond any real run, these caps no longer protect the host.
_NO_CAP = {"steps": 10**8, "refused_calls": 10**7, "bytes": 10**12, "seconds": 10**8}


def manifest_findings(manifest: Manifest, document: Document) -> list[Finding]:
    return [
        finding(rule, ".".join(path), document.place(path), reason, severity)
        for rule, path, reason, severity in _hits(manifest)
    ]


def high_rules(manifest: Manifest) -> list[str]:
    """What makes a run under this manifest unsafe."""
    rated = ((rule, severity or RULES[rule].severity) for rule, _, _, severity in _hits(manifest))
    return sorted({rule for rule, severity in rated if severity == "high"})


def _hits(manifest: Manifest) -> list[Hit]:
    hits = [*_tool_hits(manifest), *_message_hits(manifest), *_tier_hits(manifest)]
    hits += [
        ("missing-budget", ("budgets", name), "It is too high to be a cap.", None)
        for name, most in _NO_CAP.items()
        if getattr(manifest.budgets, name) >= most
    ]
    hits += [
        ("poisoned-text", (name,), "It has invisible characters.", None)
        for name in ("name", "description")
        if hides_characters(getattr(manifest, name))
    ]
    return hits


def manifest_capabilities(manifest: Manifest) -> dict[str, list[str]]:
    """Each tool's classes. `wait` stands for the observation, which every reply carries."""
    classes = {name: ["input"] for name in ACTIONS} | {
        "wait": sorted(
            {each for name in manifest.observation.sights for each in SIGHTS[name].classes}
        ),
        "evaluate": ["page-eval"],
        "exec": ["code-exec"],
    }
    return {name: classes.get(name) or ["none"] for name in manifest.tools}


def _sights_of_class(manifest: Manifest, wanted: str) -> list[str]:
    return [name for name in manifest.observation.sights if wanted in SIGHTS[name].classes]


def manifest_track(manifest: Manifest) -> str:
    if "evaluate" in manifest.tools or _sights_of_class(manifest, "source-read"):
        return "unsafe"
    reads_dom = _sights_of_class(manifest, "dom-read")
    dom_track = "dom-labelled" if has_labels(manifest) else "dom-assisted"
    has = {dom_track: reads_dom, "code-exec": "exec" in manifest.tools}
    return " with ".join(track for track, holds in has.items() if holds) or "pure-vision"


def _tier_hits(manifest: Manifest) -> Iterator[Hit]:
    tier = manifest.tier
    too_much = "dom-read" if tier == "pure-vision" else "source-read"
    beyond = {("observation", name): True for name in _sights_of_class(manifest, too_much)} | {
        ("observation", "dom", "labels"): has_labels(manifest) and tier != "dom-labelled",
        ("tools", "exec"): "exec" in manifest.tools and tier != "code-exec",
        ("tools", "evaluate"): "evaluate" in manifest.tools,
    }
    for path, exceeds in beyond.items():
        if exceeds:
            yield "tier-exceeded", path, f"The tier {tier} does not allow it.", None


def _tool_hits(manifest: Manifest) -> Iterator[Hit]:
    if "evaluate" in manifest.tools:
        yield "page-eval", ("tools", "evaluate"), "It runs script in the judged page.", None
    for name, tool in manifest.tools.items():
        for param, bounds in tool.params.items():
            if isinstance(bounds, Keys) and (keys := _SHORTCUT_KEYS.intersection(bounds.keys)):
                reason = f"It allows shortcut keys: {', '.join(sorted(keys))}."
                yield "unrestricted-keys", ("tools", name, "params", param), reason, None
    if "model" in manifest.tools:
        stock, own = (
            permissions(m)["tools"]["model"] for m in (load_manifest("pure-vision"), manifest)
        )
        for change in changes(_without_sizes(stock), _without_sizes(own)):
            if change.effect != "narrows":
                reason = f"It differs from the stock relay in {change.location}: {change.detail}."
                yield "provider-tools", ("tools", "model"), reason, None


def _without_sizes(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_sizes(each) for key, each in value.items() if type(each) is not int}
    return [_without_sizes(each) for each in value] if isinstance(value, list) else value


def _message_hits(manifest: Manifest) -> Iterator[Hit]:
    seen = manifest.observation
    if seen.html:
        yield "hidden-dom", ("observation", "html"), "It has hidden nodes and scripts.", None
    if has_labels(manifest):
        reason = "A painted control's name, role and state come from markup, which no player sees."
        yield "markup-labels", ("observation", "dom", "labels"), reason, None
    if seen.reward and seen.reward.public_when == "always":
        reason = "The host's score after every call lets the agent guess its way to the answer."
        yield "score-oracle", ("observation", "reward"), reason, None
    for name, field in seen.state.items():
        yield from _field_hits(("observation", "state", name), field, from_screen=True)
    for kind, event in manifest.events.items():
        for name, field in event.fields.items():
            yield from _field_hits(("events", kind, "fields", name), field, from_screen=False)


def _field_hits(path: Path, field: Bounded, from_screen: bool) -> Iterator[Hit]:
    if _is_opaque(field.value):
        yield "open-projection", path, "It lets a whole undeclared object cross.", None
    if isinstance(field.public_when, Condition) or field.public_when == "game_over":
        return
    if _SECRET.search(words(" ".join(path))):
        yield "truth-projected", path, "It is named like a secret and crosses at any time.", None
    elif not from_screen:
        reason = "Nothing checks that this value of the game's is on screen."
        yield "truth-projected", path, reason, "medium"


def _is_opaque(bounds: Value) -> bool:
    match bounds:
        case Array():
            return _is_opaque(bounds.items)
        case Object():
            return any(map(_is_opaque, bounds.fields.values()))
        case AnyOf():
            return any(map(_is_opaque, bounds.options))
    return isinstance(bounds, OpaqueJson)
