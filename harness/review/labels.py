"""A reviewer's own classes for tools, each pinned to the definition that was reviewed."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from harness.base.errors import InputError
from harness.review.findings import CLASSES
from harness.review.toollist import ListedTool, read_json


@dataclass(frozen=True)
class ToolLabel:
    classes: list[str]
    pin: str


def pin_of(tool: ListedTool) -> str:
    """A hash of all that a tool declares, whatever the file's layout and order of keys."""
    canonical = json.dumps(tool.declaration, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


def read_labels(path: Path) -> dict[str, ToolLabel]:
    data = read_json(path)
    if not isinstance(data, dict):
        raise InputError(f"{path}: labels are an object with an entry for each tool's name")
    labels = {}
    for name, entry in data.items():
        fields = entry if isinstance(entry, dict) else {}
        classes, pin = fields.get("classes"), fields.get("pin")
        if not isinstance(classes, list) or not isinstance(pin, str):
            raise InputError(
                f"{path}: the label of {name!r} needs `classes`, a list, and the `pin` of the "
                "definition that was reviewed. `--draft-labels` prints a file to start from"
            )
        classes = sorted({str(each).strip().lower() for each in classes})
        if strange := [each for each in classes if each not in CLASSES]:
            raise InputError(
                f"{path}: {name!r} has no class {strange[0]!r}. "
                f"The classes are {', '.join(CLASSES)}"
            )
        labels[name] = ToolLabel(classes, pin.strip().lower())
    return labels
