"""Manifests for tests, as users write them: a stock track with changes laid over it."""

import json

from harness.base.yamlfile import Document
from harness.manifest.load import overlay, read_manifest, validate_manifest


def manifest_with(track="pure-vision", **changes):
    return validate_manifest(overlay([read_manifest(track), Document(changes, {(): "test:1"})]))


def write_manifest(folder, track="pure-vision", **changes):
    path = folder / "track.yaml"
    path.write_text(json.dumps({"extends": track, "name": "custom", **changes}))
    return path


def declared(public_when="always", example=0, **more):
    return {
        "purpose": "A test.",
        "produced_by": "the test",
        "public_when": public_when,
        "example": example,
        **more,
    }
