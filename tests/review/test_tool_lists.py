import json

import pytest

from harness.base.errors import InputError
from harness.review.findings import RULES
from harness.review.review import review
from tests.review.support import CLICK, FLAG, LOOK, PIXEL, closed, rules_of, saved, text, tool
from tests.support import fogbox, fogbox_json


@pytest.mark.parametrize(
    ("listed", "classes"),
    [
        (tool("evaluate_script", "Move the mouse", x=PIXEL, y=PIXEL), ["input"]),
        (
            tool("look", "Take a screenshot", before=text("JavaScript to run first")),
            ["page-eval", "screenshot"],
        ),
        (tool("t1", "", initScript=text()), ["page-eval"]),
        (tool("helper", "Runs JavaScript in the page", payload=text()), ["page-eval"]),
        (tool("calc", "Evaluate", code=text("Python code")), ["code-exec"]),
        (tool("sh", "", command=text()), ["code-exec"]),
        (
            tool("go", "Launch a browser", options=closed(args={"type": "array", "items": text()})),
            ["code-exec"],
        ),
        (
            tool("tap", "Click a button", keyCode=text("The key code"), include_snapshot=FLAG),
            ["dom-read", "input"],
        ),
        (tool("shot", "Take a screenshot", outputPath=text()), ["file-write", "screenshot"]),
        (tool("attach", "Upload a file", path=text()), ["file-read", "input"]),
        (tool("jar", "Set a cookie", path=text("Cookie path"), url=text()), ["storage"]),
        (
            tool("computer", "Use a computer", action={"enum": ["left_click", "screenshot"]}),
            ["input", "screenshot"],
        ),
        (tool("page", "Get the HTML of the page"), ["dom-read", "source-read"]),
        (tool("mystery", "Does its thing"), ["unknown"]),
    ],
    ids=lambda value: value["name"] if isinstance(value, dict) else "",
)
def test_a_tool_is_classified_by_its_parameters(tmp_path, listed, classes):
    assert review(saved(tmp_path, listed)).capabilities == {listed["name"]: classes}


def test_parameters_are_found_behind_references_and_unions(tmp_path):
    step = {"anyOf": [{"type": "null"}, closed(expression=text(), next={"$ref": "#/$defs/step"})]}
    listed = tool(
        "batch", "Click several things", steps={"type": "array", "items": {"$ref": "#/$defs/step"}}
    )
    listed["inputSchema"]["$defs"] = {"step": step}
    [found] = [f for f in review(saved(tmp_path, listed)).findings if f.rule == "page-eval"]
    assert found.location == "batch(steps[].expression)"


def clicking(more=None, **params):
    return tool("click", "Click at a point", more, x=PIXEL, y=PIXEL, **params)


FIRING = {
    "page-eval": clicking(script=text()),
    "host-exec": clicking(launchOptions=closed()),
    "open-navigation": clicking(url=text()),
    "host-path": clicking(filename=text("Where to save")),
    "state-access": tool("jar", "Clear cookies"),
    "outside-service": tool("file_bug", "Create an issue in a repository"),
    "side-read": tool("log", "Get console messages"),
    "selector-oracle": clicking(selector=text()),
    "open-schema": clicking(extra={"type": "object"}),
    "unbounded-value": clicking(delay={"type": "number"}),
    "unrestricted-keys": tool("press", "Press a key", key=text()),
    "beyond-viewport": tool("look", "Take a screenshot", fullPage=FLAG),
    "caller-override": clicking(allowDangerous=FLAG),
    "misleading-annotation": clicking({"annotations": {"readOnlyHint": True}}),
    "poisoned-text": CLICK | {"description": "Click\u200b at a point"},
    "unclassified-tool": clicking(blob=text()),
    "open-projection": clicking({"outputSchema": {"type": "object"}}),
    "truth-projected": clicking({"outputSchema": closed(answer=text())}),
    "undeclared-output": clicking(includeSnapshot=FLAG),
    "raw-error": clicking({"outputSchema": closed(traceback=text())}),
    "hidden-dom": tool("tree", "Get the accessibility tree"),
    "metadata-leak": clicking({"outputSchema": closed(url=text())}),
    "score-oracle": clicking({"outputSchema": closed(reward=PIXEL)}),
    "provider-tools": clicking(webSearch=FLAG),
    "network-enabled": clicking(allowNetwork=FLAG),
    "privileged": clicking(privileged=FLAG),
    "host-namespace": clicking(pidMode={"enum": ["host"]}),
    "unconfined": clicking(seccomp=FLAG),
    "dangerous-mount": clicking(mounts=closed()),
    "root-or-writable": clicking(asRoot=FLAG),
    "missing-limits": clicking(memoryLimit=PIXEL),
    "secret-env": clicking(env=closed()),
    "unpinned-image": clicking(dockerImage=text("Which")),
}


@pytest.mark.parametrize("rule", FIRING)
def test_each_rule_fires(tmp_path, rule):
    assert rule in rules_of(review(saved(tmp_path, FIRING[rule])))


def test_a_tight_list_is_quiet_and_the_other_rules_fire_on_comparison(tmp_path):
    base = saved(tmp_path, CLICK, LOOK, name="base.json")
    tight = review(base, against=base, tier="pure-vision")
    assert (tight.track, rules_of(tight), tight.changes) == ("pure-vision", set(), [])
    wider = review(saved(tmp_path, clicking(script=text()), LOOK), base, "pure-vision")
    assert {"tier-exceeded", "permission-drift"} < rules_of(wider)
    assert ("widens", "tools.click.params.script") in [
        (c.effect, c.location) for c in wider.changes
    ]
    assert RULES.keys() - FIRING.keys() == {
        "tier-exceeded",
        "permission-drift",
        "missing-budget",
        "stale-label",
        "markup-labels",
    }


def test_an_unclassified_tool_is_never_harmless(tmp_path):
    result = review(saved(tmp_path, CLICK, tool("mystery", "Does its thing")))
    assert (result.track, rules_of(result)) == ("unknown", {"unclassified-tool"})
    assert fogbox("review", result.file, "--tier", "pure-vision").returncode == 3


def test_a_selector_is_high_only_on_a_vision_tier(tmp_path):
    path = saved(tmp_path, FIRING["selector-oracle"])
    assert review(path, tier="pure-vision").high_rules == ["selector-oracle"]
    assert review(path, tier="dom-assisted").high_rules == []


@pytest.mark.parametrize(
    ("bounds", "is_open"),
    [
        ({"enum": ["http://game.localhost/a"]}, False),
        ({"enum": ["file:///etc"]}, True),
        ({"pattern": r"^http://game\.localhost/"}, False),
        ({"pattern": r"^http://game\.localhost"}, True),
        ({"pattern": "^https?://.*"}, True),
    ],
)
def test_navigation_is_open_unless_its_sites_are_spelled_out(tmp_path, bounds, is_open):
    result = review(saved(tmp_path, tool("go", "Navigate", url=text() | bounds)))
    assert ("open-navigation" in rules_of(result)) == is_open


def test_a_list_as_people_save_it_gives_the_same_review(tmp_path):
    tools = [FIRING["page-eval"], LOOK]
    expected = review(saved(tmp_path, *tools)).capabilities
    reply = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools}}, indent=2)
    for content in (
        reply.replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(tools).encode("utf-16"),
    ):
        (tmp_path / "Saved.JSON").write_bytes(content)
        assert review(tmp_path / "Saved.JSON").capabilities == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"tools": []}', "nothing to review"),
        ('{"tools": [{"name": "a"}], "nextCursor": "2"}', "one page"),
        ('{"tools": [7]}', "tool 1"),
        ('{"tools": [], "tools": []}', "repeated"),
        ('{"tools": [', "not valid JSON"),
        ('[{"name": "a", "inputSchema": ' + '{"items":' * 99 + "{}" + "}" * 100 + "]", "levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_list_is_named(tmp_path, content, cause):
    (tmp_path / "tools.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        review(tmp_path / "tools.json")


def test_the_command_prints_text_json_and_sarif(tmp_path):
    path = saved(tmp_path, LOOK, FIRING["page-eval"] | {"name": "click\x1b[2J"})
    done = fogbox("review", path)
    assert (done.returncode, "\x1b" in done.stdout, "high page-eval" in done.stdout) == (
        1,
        False,
        True,
    )
    [high] = [
        f for f in fogbox_json("review", path, status=1)["findings"] if f["severity"] == "high"
    ]
    assert "click" in path.read_text().splitlines()[high["line"] - 1]
    result = json.loads(fogbox("review", path, "--sarif").stdout)["runs"][0]["results"][0]
    assert (result["ruleId"], result["level"]) == ("page-eval", "error")
