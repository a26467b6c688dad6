import pytest

import harness
from harness.manifest.load import STOCK_TRACKS
from harness.review.review import review
from tests.manifest.edit import declared, write_manifest
from tests.support import fogbox, fogbox_json

TEXT = {"type": "string", "max_length": 99}
WORD = declared(example="", value=TEXT)
EVALUATE = {"tools": {"evaluate": {"params": {"script": TEXT}, "output": WORD}}}


@pytest.mark.parametrize("track", STOCK_TRACKS)
def test_a_stock_track_amounts_to_itself_and_only_labels_are_a_finding(track):
    report = fogbox_json("review", track)
    found = [(each["rule"], each["severity"]) for each in report["findings"]]
    assert report["track"] == track
    assert found == [("markup-labels", "medium")] * (track == "dom-labelled")
    assert report["capabilities"]["press"] == ["input"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (EVALUATE, {"page-eval": "high", "tier-exceeded": "high"}),
        ({"observation": {"html": declared()}}, {"hidden-dom": "high", "tier-exceeded": "high"}),
        ({"observation": {"dom": declared()}}, {"tier-exceeded": "high"}),
        ({"observation": {"reward": declared()}}, {"score-oracle": "medium"}),
        ({"observation": {"state": {"secretWord": WORD}}}, {"truth-projected": "high"}),
        ({"observation": {"state": {"lives": WORD}}}, {}),
        ({"events": {"moved": {"fields": {"to": WORD}}}}, {"truth-projected": "medium"}),
        (
            {
                "observation": {
                    "state": {"all": declared(example={}, value={"type": "json", "max_bytes": 99})}
                }
            },
            {"open-projection": "high"},
        ),
        (
            {"tools": {"press": {"params": {"key": {"keys": ["F5"]}}}}},
            {"unrestricted-keys": "medium"},
        ),
        ({"tools": {"model": {"params": {"web_search": TEXT}}}}, {"provider-tools": "high"}),
        ({"tools": {"model": {"params": {"messages": {"max_items": 9999}}}}}, {}),
        ({"budgets": {"steps": 10**12}}, {"missing-budget": "medium"}),
    ],
)
def test_what_a_manifest_may_declare_is_flagged(tmp_path, changes, expected):
    findings = review(write_manifest(tmp_path, **changes)).findings
    assert {each.rule: each.severity for each in findings} == expected
    assert all(each.file.endswith(("track.yaml", "relay.yaml")) for each in findings)


def test_against_shows_what_a_change_widens(tmp_path):
    path = write_manifest(
        tmp_path,
        "dom-assisted",
        budgets={"steps": 301, "tokens": 1},
        time={"pace_ms": 5},
        tools={"drag": None, "type": {"params": {"text": {"pattern": None}}}},
        events={"score_changed": {"fields": {"score": {"public_when": "always"}}}},
    )
    result = review(path, against="dom-assisted")
    assert {change.location: change.effect for change in result.changes} == {
        "budgets.steps": "widens",
        "budgets.tokens": "narrows",
        "time.pace_ms": "narrows",
        "tools.drag": "narrows",
        "tools.type.params.text.pattern": "widens",
        "events.score_changed.fields.score.public_when": "widens",
    }
    assert result.high_rules == ["permission-drift"]


def test_run_refuses_a_high_finding_unless_told_and_then_marks_the_record(tmp_path):
    command = "run", "maze", "--track", write_manifest(tmp_path, **EVALUATE), "--agent", "noop"
    refused = fogbox(*command, cwd=tmp_path)
    assert (refused.returncode, "page-eval" in refused.stderr) == (2, True)
    assert not (tmp_path / "runs").exists()
    report = fogbox_json(*command, "--allow-unsafe", "--backend", "bubblewrap", cwd=tmp_path)
    assert harness.open_run(report["run"]).header.unsafe_findings == ["page-eval", "tier-exceeded"]
