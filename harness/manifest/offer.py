"""The tools of one run: the manifest's, narrowed by the game and never widened."""

from collections.abc import Collection
from typing import Any

from harness.core.actions import ACTIONS
from harness.core.scene import Surface
from harness.manifest.keys import SPACE
from harness.manifest.model import Manifest, Tool
from harness.manifest.values import Array, Coordinate, Keys, Object, Value
from harness.manifest.vocabulary import TOOLS


def offer_tools(manifest: Manifest, surface: Surface, served: Collection[str]) -> dict[str, Tool]:
    """`served` names the tools beyond the game's own for which this run has a service."""
    offered = {}
    for name, kind in TOOLS.items():
        available = name in ACTIONS or name == "stop" or name in served
        if name not in manifest.tools or not available or kind.surface not in (None, surface.kind):
            continue
        if kind.surface and surface.tools is not None and name not in surface.tools:
            continue
        tool = manifest.tools[name]
        params = {param: _narrow(bounds, surface) for param, bounds in tool.params.items()}
        keyless = {
            name for name, each in params.items() if isinstance(each, Keys) and not each.keys
        }
        if all(params[param].optional for param in keyless):
            kept = {param: bounds for param, bounds in params.items() if param not in keyless}
            offered[name] = Tool.model_construct(params=kept, forms=tool.forms, output=tool.output)
    return offered


def _narrow(bounds: Value, surface: Surface) -> Value:
    change: dict[str, Any] = {}
    if isinstance(bounds, Coordinate) and surface.viewport:
        change["max"] = min(bounds.max, surface.viewport[bounds.type == "y"] - 1)
    elif isinstance(bounds, Keys) and surface.keys is not None:
        wanted = {" " if key == SPACE else key for key in surface.keys}
        change["keys"] = [key for key in bounds.keys if key in wanted]
    elif isinstance(bounds, Array):
        change["items"] = _narrow(bounds.items, surface)
    elif isinstance(bounds, Object):
        change["fields"] = {name: _narrow(each, surface) for name, each in bounds.fields.items()}
    # Built anew, as a copy would carry over what the old bounds have cached.
    fields = {name: getattr(bounds, name) for name in type(bounds).model_fields}
    return type(bounds).model_construct(**fields | change) if change else bounds
