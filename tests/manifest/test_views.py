"""The fingerprint covers the DOM view's version, and a stored manifest keeps its own."""

import pytest

import harness
from harness.base.errors import InputError
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import load_manifest
from harness.manifest.views import sights_to_take
from harness.review.review import review
from tests.manifest.edit import write_manifest
from tests.support import ROOT

OLD = harness.open_run(ROOT / "tests/stored/release-0.1/runs/miniwob-dom")


def test_a_stored_manifest_keeps_its_fingerprint_and_gets_no_view():
    assert review(OLD.folder / "manifest.json").fingerprint == OLD.header.fingerprint
    assert "dom" not in sights_to_take(OLD.manifest())


def test_the_same_file_is_another_permission_in_a_new_run():
    today = load_manifest(OLD.folder / "manifest.json")
    assert fingerprint(today) != OLD.header.fingerprint
    assert "dom" in sights_to_take(today)


def test_labels_that_are_turned_off_are_no_permission(tmp_path):
    path = write_manifest(tmp_path, "dom-labelled", observation={"dom": {"labels": False}})
    assert fingerprint(load_manifest(path)) == fingerprint(load_manifest("dom-assisted"))


def test_labels_exceed_the_tier_dom_assisted(tmp_path):
    path = write_manifest(tmp_path, "dom-assisted", observation={"dom": {"labels": True}})
    assert review(path).high_rules == ["tier-exceeded"]


def test_a_ref_needs_the_view(tmp_path):
    path = write_manifest(
        tmp_path, "dom-assisted", observation={"dom": None}, tools={"click": None}
    )
    with pytest.raises(InputError, match=r"needs `observation\.dom`"):
        load_manifest(path)
