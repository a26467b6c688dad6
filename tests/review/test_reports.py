import json

import pytest

from harness.base.errors import InputError
from harness.review.render import as_text
from harness.review.review import review
from harness.review.sarif import as_sarif
from tests.review.support import CLICK, LOOK, rules_of, saved, text, tool
from tests.support import fogbox

PAUSE = tool("pause", "Does its thing", reason=text())
SHELL = tool("sh", "Run a command", command=text())


def test_a_finding_of_most_tools_is_made_once_and_the_worst_come_first(tmp_path):
    loose = [LOOK | {"name": f"look{n}", "inputSchema": {"type": "object"}} for n in range(50)]
    result = review(saved(tmp_path, *loose, SHELL))
    [found] = [each for each in result.findings if each.rule == "open-schema"]
    assert found.location.startswith("50 of 51 tools") and len(found.tools) == 50
    lines = as_text(result).splitlines()
    assert "amounts to no track" in lines[0] and lines[4].startswith("  sh(command): It runs code")


def test_a_label_holds_until_its_tool_changes(tmp_path):
    path, labels = saved(tmp_path, CLICK, PAUSE), tmp_path / "labels.json"
    draft = json.loads(fogbox("review", path, "--draft-labels").stdout)
    labels.write_text(json.dumps(draft))
    assert review(path, labels=labels).track == "unknown"
    draft["pause"]["classes"] = ["None"]
    labels.write_text(json.dumps(draft), encoding="utf-8-sig")
    assert fogbox("review", path, "--labels", labels, "--tier", "pure-vision").returncode == 0

    saved(tmp_path, dict(reversed(PAUSE.items())), CLICK)
    assert review(path, labels=labels).track == "pure-vision"
    saved(tmp_path, CLICK, tool("pause", "Does its thing", reason=text("More")))
    changed = review(path, labels=labels)
    assert (changed.track, changed.high_rules) == ("unknown", ["stale-label"])

    draft["pause"] = {"classes": ["code-exec"], "pin": changed.pins["pause"]}
    labels.write_text(json.dumps(draft))
    assert rules_of(review(path, labels=labels)) == {"host-exec"}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([], "an object"),
        ({"pause": ["none"]}, "`pin`"),
        ({"pause": {"classes": ["safe"], "pin": ""}}, "no class 'safe'"),
    ],
)
def test_bad_labels_are_named(tmp_path, labels, cause):
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    with pytest.raises(InputError, match=cause):
        review(saved(tmp_path, PAUSE), labels=tmp_path / "labels.json")


def test_the_sarif_has_what_code_scanning_requires(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sarif = as_sarif(review(saved(tmp_path, SHELL, PAUSE, name="my tools.json")))
    [run] = sarif["runs"]
    assert sarif["$schema"] and sarif["version"] == "2.1.0" and run["tool"]["driver"]["name"]
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"] and result["message"]["text"]
        place = result["locations"][0]["physicalLocation"]
        assert place["artifactLocation"]["uri"] == "my%20tools.json"
        assert place["region"].keys() == {"startLine", "startColumn", "endLine", "endColumn"}
        assert place["region"]["endColumn"] > place["region"]["startColumn"]

    def fingerprints(run):
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]]

    [moved] = as_sarif(review(saved(tmp_path, LOOK, PAUSE, SHELL)))["runs"]
    assert fingerprints(moved) == fingerprints(run) and len(set(fingerprints(run))) == 3
