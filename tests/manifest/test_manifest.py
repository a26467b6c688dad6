import json
import re

import jsonschema
import pytest
import yaml

from harness.base.errors import InputError
from harness.base.shipped import MANIFESTS
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import STOCK_TRACKS, load_manifest, read_manifest
from harness.manifest.model import Manifest
from tests.manifest.edit import declared, manifest_with
from tests.support import ROOT, fogbox_json

STOCK = (MANIFESTS / "pure-vision.yaml").read_text()
VISION = fingerprint(load_manifest("pure-vision"))


def load_text(tmp_path, text):
    path = tmp_path / "my track.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_manifest(path)


def reversed_and_reworded(value):
    if isinstance(value, list):
        return [reversed_and_reworded(item) for item in reversed(value)]
    if not isinstance(value, dict):
        return value
    prose = ("purpose", "produced_by", "description")
    return {
        key: "Reworded."
        if key in prose and isinstance(each, str)
        else each
        if key == "example"
        else reversed_and_reworded(each)
        for key, each in reversed(value.items())
    }


def test_the_stock_tracks_have_their_own_fingerprints():
    assert len({fingerprint(load_manifest(track)) for track in STOCK_TRACKS}) == 4


@pytest.mark.parametrize("track", STOCK_TRACKS)
def test_names_prose_order_and_layering_do_not_change_the_fingerprint(tmp_path, track):
    flat = reversed_and_reworded(read_manifest(track).data) | {"name": "other"}
    same = load_text(tmp_path, json.dumps(flat))
    assert fingerprint(same) == fingerprint(load_manifest(track))
    assert fingerprint(Manifest.model_validate_json(same.model_dump_json())) == fingerprint(same)


def test_every_permission_and_budget_changes_the_fingerprint():
    stock = load_manifest("code-exec")
    named_like_prose = declared(value={"type": "integer", "min": 0, "max": 9})
    changes = [
        {},
        {"tools": {"hover": None}},
        {"tools": {"wait": {"params": {"ticks": {"max": 599}}}}},
        {"tools": {"press": {"params": {"key": {"keys": ["arrows"]}}}}},
        {"observation": {"reward": declared()}},
        {"observation": {"state": {"name": named_like_prose}}},
        {"observation": {"state": {"purpose": named_like_prose}}},
        {"events": {"score_changed": {"fields": {"score": {"public_when": "always"}}}}},
        {"receipt": {"endTick": None}},
        {"end": {"success": declared()}},
        {"time": {"mode": "realtime"}},
        {"time": {"pace_ms": 50}},
        *({"budgets": {name: value + 1}} for name, value in stock.budgets),
        *({"sandbox": {name: value + 1}} for name, value in stock.sandbox),
    ]
    prints = {fingerprint(manifest_with("code-exec", **change)) for change in changes}
    assert len(prints) == len(changes)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + STOCK.encode(),
        STOCK.replace("\n", "\r\n"),
        "\n\n---\n" + STOCK.replace("\n", "  \n\n"),
        STOCK.encode("utf-16"),
        STOCK.replace("true", "True").replace("Enter", "enter").replace("arrows", "Arrows"),
        STOCK.replace("cpus: 1", "cpus: 1.0").replace("digits", "0, 1, 2, 3, 4, 5, 6, 7, 8, 9"),
    ],
    ids=["bom", "crlf", "blank", "utf16", "case", "spelling"],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    assert fingerprint(load_text(tmp_path, saved)) == VISION


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("budgets:\n  steps: 5\n  steps: 6", 4, "`steps` is repeated"),
        ("budgets:\n  steps: many", 3, "valid integer, not 'many'"),
        ("budgets:\n  steps: true", 3, "valid integer"),
        ("budgets:\n  stepz: 5", 3, "budgets.stepz: unknown key"),
        ("budgets:\n\tsteps: 5", 3, "in place of a tab"),
        ("tools:\n  clik: {}", 3, "did you mean click"),
        ("tools:\n  wait:\n    params:\n      url: {type: boolean}", 5, "no such parameter"),
        ("tools:\n  wait:\n    params:\n      ticks: {min: 0}", 5, "within 1 to"),
        ("tools:\n  press:\n    params:\n      key: {keys: [Warp]}", 5, "no DOM key name"),
        ("tools:\n  hover:\n    forms: []", 3, "exactly one of"),
        ("tools:\n  pwd: {}", 3, "only with a planted hack"),
        ("errors:\n  timeout:\n    recovery: go left", 4, "must be restart_run"),
        ("observation:\n  dom: {purpose: x}", 3, "`produced_by` is missing"),
        ("observation:\n  truth: {}", 3, "unknown key"),
        ("sandbox:\n  network: true", 3, "unknown key"),
        ("name: !!python/object:os.system x", 2, "tags"),
        ("name: " + "[" * 200, 2, "levels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_file_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(InputError, match=rf"my track\.yaml:{line}: .*{re.escape(cause)}"):
        load_text(tmp_path, "extends: pure-vision\n" + text)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected `key: value`"),
        ("extends: my track.yaml", "a loop"),
        ("extends: pure-visoin", "did you mean pure-vision"),
        (b"name: caf\xe9\n", "UTF-8"),
        ("#" * 2_000_000, "larger than the limit"),
        (ALIAS_BOMB, "more than 50000 values"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_hopeless_file_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, text)


def test_the_published_schema_is_current_and_fits_the_stock_tracks():
    schema = json.loads((ROOT / "docs/manifest.schema.json").read_text())
    assert schema == fogbox_json("schema")
    validator = jsonschema.Draft202012Validator(schema)
    for track in STOCK_TRACKS:
        validator.validate(yaml.safe_load((MANIFESTS / f"{track}.yaml").read_text()))
        validator.validate(whole := read_manifest(track).data)
        assert not validator.is_valid(whole | {"budgets": {}})
