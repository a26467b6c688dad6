"""The hash of what a manifest effectively allows."""

import hashlib
from typing import Any

from pydantic import BaseModel

from harness.base.jsonvalues import canonical_json
from harness.manifest.model import ANY_GOAL, Manifest

# Attributes of the models, never keys chosen by the user, that only explain.
_PROSE = {"name", "description", "extends", "tier", "purpose", "produced_by", "example"}


def permissions(manifest: Manifest) -> dict[str, Any]:
    """The manifest without its prose, in one spelling. Every list in it is a set."""
    allowed: dict[str, Any] = _essence(manifest)
    if "exec" not in manifest.tools:
        del allowed["budgets"]["exec_seconds"]
        allowed["errors"].pop("exec_failed", None)
    return allowed


def fingerprint(manifest: Manifest) -> str:
    allowed = permissions(manifest)
    # Sending any goal is what a manifest does unless it says otherwise, so only that is spelt out.
    if allowed.setdefault("goal", None) == _essence(ANY_GOAL):
        del allowed["goal"]
    return hashlib.sha256(canonical_json(allowed).encode()).hexdigest()[:32]


def _essence(value: Any) -> Any:
    if isinstance(value, BaseModel):
        # Unset options are left out, so that adding one to Fogbox splits no board.
        names = type(value).model_fields.keys() - _PROSE
        kept = {name: getattr(value, name) for name in sorted(names)}
        return {name: _essence(each) for name, each in kept.items() if each is not None}
    if isinstance(value, dict):
        return {key: _essence(each) for key, each in value.items()}
    if isinstance(value, list):
        return sorted(map(_essence, value), key=canonical_json)
    return int(value) if isinstance(value, float) and value.is_integer() else value
