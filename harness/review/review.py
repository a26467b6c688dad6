"""Reviews a manifest or a saved tool list, offline."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.base.errors import InputError
from harness.manifest.fingerprint import fingerprint, permissions
from harness.manifest.load import STOCK_TRACKS, read_manifest, validate_manifest
from harness.manifest.plain import describe
from harness.review.changes import changes
from harness.review.classify import Grants, classify
from harness.review.findings import CLASSES, RULES, SEVERITIES, Finding, Review, finding
from harness.review.labels import ToolLabel, pin_of, read_labels
from harness.review.list_rules import list_findings
from harness.review.manifest_rules import manifest_capabilities, manifest_findings, manifest_track
from harness.review.toollist import ListedTool, read_tool_list

_PLAYING = {"screenshot", "input", "none", "unknown"}
_PROSE = {"description", "title", "$schema", "examples"}


def review(
    source: str | Path,
    against: str | Path | None = None,
    tier: str | None = None,
    labels: str | Path | None = None,
) -> Review:
    """Reviews `source`, and how it differs from `against`. `tier` is what it claims to be.

    `labels` is a file of a reviewer's own classes for the tools of a list.
    """
    if tier is not None and (tier := tier.lower()) not in STOCK_TRACKS:
        raise InputError(f"No tier {tier!r}. The tiers are {', '.join(STOCK_TRACKS)}")
    labelled = {} if labels is None else read_labels(Path(labels).expanduser())
    result, allowed = _read(source, tier, labelled)
    if labels is not None and result.kind == "manifest":
        raise InputError(
            f"{source} is a manifest, whose tools are known. Labels are for tool lists"
        )
    if against is not None:
        baseline, allowed_before = _read(against, tier, labelled)
        if baseline.kind != result.kind:
            allowed, allowed_before = _classes(result), _classes(baseline)
        found = list(changes(allowed_before, allowed))
        widening = sum(change.effect == "widens" for change in found)
        reason = f"It differs from {baseline.file} in {len(found)} places; {widening} allow more."
        drift = [finding("permission-drift", "(whole file)", f"{result.file}:1", reason)]
        result = replace(result, changes=found, findings=result.findings + drift * bool(found))
    rules = list(RULES)
    ordered = sorted(
        result.findings, key=lambda f: (SEVERITIES.index(f.severity), rules.index(f.rule))
    )
    return replace(result, findings=ordered)


def _read(
    source: str | Path, tier: str | None, labels: dict[str, ToolLabel]
) -> tuple[Review, dict[str, Any]]:
    path = Path(source).expanduser()
    is_stock = isinstance(source, str) and source.lower() in STOCK_TRACKS
    if not is_stock and path.exists() and (tools := read_tool_list(path)):
        listed = _review_list(str(source), tools, tier, labels)
        schemas = {tool.name: _essence(tool, listed.capabilities[tool.name]) for tool in tools}
        return listed, {"tools": schemas}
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


def _review_list(
    file: str, tools: list[ListedTool], tier: str | None, labels: dict[str, ToolLabel]
) -> Review:
    grants, stale = _labelled(tools, labels)
    capabilities: dict[str, list[str]] = {}
    for tool, granted in zip(tools, grants, strict=True):
        capabilities[tool.name] = sorted({*capabilities.get(tool.name, []), *granted})
    holders = {kind: [n for n, has in capabilities.items() if kind in has] for kind in CLASSES}
    present = {kind for kind, names in holders.items() if names}
    findings = stale + list_findings(tools, grants, tier, set(labels))
    allowed = _PLAYING | ({"dom-read"} if tier in ("dom-assisted", "dom-labelled") else set())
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
        f"Can {CLASSES[kind]}: {', '.join(names[:4])}"
        + (f" and {len(names) - 4} more" if len(names) > 4 else "")
        for kind, names in holders.items()
        if names
    ]
    summary.append("A list cannot show what replies carry, so the server may allow more than this.")
    pins = {tool.name: pin_of(tool) for tool in tools}
    return Review(file, "tool list", track, None, summary, capabilities, findings, pins=pins)


def _labelled(
    tools: list[ListedTool], labels: dict[str, ToolLabel]
) -> tuple[list[Grants], list[Finding]]:
    """Each tool's classes, by its label where that still holds, and the labels that do not."""
    grants, stale = [], []
    for tool, granted in zip(tools, classify(tools), strict=True):
        label = labels.get(tool.name)
        if label and label.pin == pin_of(tool):
            granted = {kind: granted.get(kind, [""]) for kind in label.classes or ["none"]}
        elif label:
            reason = f"It has changed since it was labelled. Its pin is now {pin_of(tool)}."
            stale.append(finding("stale-label", tool.name, tool.place, reason))
            granted = granted | {"unknown": [""]}
        grants.append(granted or {"unknown": [""]})
    return grants, stale


def _essence(tool: ListedTool, classes: list[str]) -> dict[str, Any]:
    """Each parameter's own bounds, by path, and the classes that the tool has."""
    nested = {"properties", "items", "$defs", "definitions"}
    params: dict[str, dict[str, Any]] = {}
    for param in tool.params:
        bounds = {k: v for k, v in param.schema.items() if k not in _PROSE | nested}
        params.setdefault(param.path or "(all)", {}).update(bounds)
    return {"params": params, "classes": classes}


def _classes(result: Review) -> dict[str, Any]:
    return {"classes": sorted(set().union(*result.capabilities.values()) - {"none"})}
