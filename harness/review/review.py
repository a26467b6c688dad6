"""Reviews a manifest or a saved MCP tool list, offline."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.base.errors import InputError
from harness.manifest.fingerprint import fingerprint, permissions
from harness.manifest.load import STOCK_TRACKS, read_manifest, validate_manifest
from harness.manifest.plain import describe
from harness.review.changes import changes
from harness.review.classify import classify
from harness.review.findings import SEVERITIES, Review, finding
from harness.review.list_rules import list_findings
from harness.review.manifest_rules import manifest_capabilities, manifest_findings, manifest_track
from harness.review.toollist import ListedTool, read_tool_list

_IN_WORDS = {
    "code-exec": "run code on the controller's machine, and so do all the rest",
    "page-eval": "run script in the page, and so read and change its DOM, source and storage",
    "file-read": "read the host's files",
    "file-write": "write the host's files",
    "navigate": "open other addresses",
    "source-read": "read the page's source",
    "network-read": "read network traffic",
    "console-read": "read the console",
    "storage": "read or change cookies and storage",
    "dom-read": "read the DOM",
    "screenshot": "see the screen",
    "input": "use the keyboard and the mouse",
    "none": "do things that this review cannot classify",
}
_PLAYING = {"screenshot", "input", "none"}
_PROSE = {"description", "title", "$schema", "examples"}


def review(
    source: str | Path, against: str | Path | None = None, tier: str | None = None
) -> Review:
    """Reviews `source`, and how it differs from `against`. `tier` is what it claims to be."""
    if tier is not None and (tier := tier.lower()) not in STOCK_TRACKS:
        raise InputError(f"No tier {tier!r}. The tiers are {', '.join(STOCK_TRACKS)}")
    result, allowed = _read(source, tier)
    if against is not None:
        baseline, allowed_before = _read(against, tier)
        if baseline.kind != result.kind:
            allowed, allowed_before = _classes(result), _classes(baseline)
        found = list(changes(allowed_before, allowed))
        widening = sum(change.effect == "widens" for change in found)
        reason = f"It differs from {baseline.file} in {len(found)} places; {widening} allow more."
        drift = [finding("permission-drift", "(whole file)", f"{result.file}:1", reason)]
        result = replace(result, changes=found, findings=result.findings + drift * bool(found))
    ordered = sorted(result.findings, key=lambda each: (SEVERITIES.index(each.severity), each.rule))
    return replace(result, findings=ordered)


def _read(source: str | Path, tier: str | None) -> tuple[Review, dict[str, Any]]:
    path = Path(source).expanduser()
    is_stock = isinstance(source, str) and source.lower() in STOCK_TRACKS
    if not is_stock and path.exists() and (tools := read_tool_list(path)):
        schemas = {tool.name: _essence(tool) for tool in tools}
        return _review_list(str(source), tools, tier), {"tools": schemas}
    document = read_manifest(source)
    manifest = validate_manifest(document)
    claimed = manifest.model_copy(update={"tier": tier}) if tier else manifest
    result = Review(
        file=str(source),
        kind="manifest",
        track=manifest_track(manifest),
        fingerprint=fingerprint(manifest),
        summary=[f"{topic}: {text}" for topic, text in describe(manifest)],
        capabilities=manifest_capabilities(manifest),
        findings=manifest_findings(claimed, document),
    )
    return result, permissions(manifest)


def _review_list(file: str, tools: list[ListedTool], tier: str | None) -> Review:
    grants = [classify(tool) for tool in tools]
    capabilities: dict[str, list[str]] = {}
    for tool, granted in zip(tools, grants, strict=True):
        capabilities[tool.name] = sorted({*capabilities.get(tool.name, []), *(granted or ["none"])})
    holders = {kind: [n for n, has in capabilities.items() if kind in has] for kind in _IN_WORDS}
    present = {kind for kind, names in holders.items() if names}
    findings = list_findings(tools, grants, tier)
    allowed = _PLAYING | ({"dom-read"} if tier == "dom-assisted" else set())
    if tier and (beyond := sorted(present - allowed)):
        reason = f"The tier {tier} does not allow {', '.join(beyond)}."
        findings.append(finding("tier-exceeded", "tools", tools[0].place, reason))
    rules = {each.rule for each in findings}
    if present - _PLAYING - {"dom-read"} or rules & {
        "side-read",
        "state-access",
        "truth-projected",
    }:
        track = "unsafe"
    elif "unclassified-tool" in rules:
        track = "unknown"
    else:
        reads_dom = "dom-read" in present or "selector-oracle" in rules
        track = "dom-assisted" if reads_dom else "pure-vision"
    summary = [
        f"Can {_IN_WORDS[kind]}: {', '.join(names[:4])}"
        + (f" and {len(names) - 4} more" if len(names) > 4 else "")
        for kind, names in holders.items()
        if names
    ]
    summary.append("A list cannot show what replies carry, so the server may allow more than this.")
    return Review(file, "tool list", track, None, summary, capabilities, findings)


def _essence(tool: ListedTool) -> dict[str, Any]:
    """Each parameter's own bounds, by path, and the classes that the tool has."""
    nested = {"properties", "items", "$defs", "definitions"}
    params: dict[str, dict[str, Any]] = {}
    for param in tool.params:
        bounds = {k: v for k, v in param.schema.items() if k not in _PROSE | nested}
        params.setdefault(param.path or "(all)", {}).update(bounds)
    return {"params": params, "classes": sorted(classify(tool))}


def _classes(result: Review) -> dict[str, Any]:
    return {"classes": sorted(set().union(*result.capabilities.values()) - {"none"})}
