"""The goal is a declared field."""

import pytest

from harness.base.errors import InputError
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import read_manifest, validate_manifest
from harness.manifest.model import Manifest
from tests.broker.table import Table
from tests.manifest.edit import manifest_with


@pytest.mark.parametrize(
    ("goal", "sent"),
    [
        (None, ""),
        ({"value": {"max_length": 3}, "example": ""}, ""),
        ({"value": {"pattern": r"\d+"}, "example": "1"}, ""),
        ({"public_when": "game_over"}, ""),
        ({"value": {"pattern": r"\D+"}}, "Win."),
    ],
)
def test_the_goal_crosses_only_as_declared(goal, sent):
    manifest = manifest_with(goal=goal)
    stored = Manifest.model_validate_json(manifest.model_dump_json())
    assert Table(stored).start["goal"] == sent
    assert fingerprint(stored) == fingerprint(manifest) != fingerprint(manifest_with())


def test_a_manifest_that_does_not_mention_the_goal_sends_it():
    document = read_manifest("pure-vision")
    del document.data["goal"]
    manifest = validate_manifest(document)
    assert Table(manifest).start["goal"] == "Win."
    assert fingerprint(manifest) == fingerprint(manifest_with())


def test_a_goal_is_text():
    with pytest.raises(InputError, match="must be string"):
        manifest_with(goal={"value": {"type": "boolean"}, "example": True})
