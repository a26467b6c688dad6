"""The published JSON Schema of a manifest file."""

from typing import Any

from harness.manifest.model import Manifest


def file_schema() -> dict[str, Any]:
    """A file that extends another gives only what differs, so it is checked in full on loading."""
    whole = Manifest.model_json_schema()
    definitions = whole.pop("$defs")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Fogbox manifest",
        "type": "object",
        "propertyNames": {"enum": list(whole["properties"])},
        "if": {"required": ["extends"]},
        "else": whole,
        "$defs": definitions,
    }
