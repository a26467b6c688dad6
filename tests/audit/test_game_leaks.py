"""Faults planted in a real page, and the same page without them."""

import json
from pathlib import Path

import pytest
from PIL import Image

from harness.audit.audit import audit_scenario
from harness.runner.plan import prepare_scenario
from tests.manifest.edit import declared, write_manifest
from tests.runner.inline_agents import SDK, write_agent
from tests.support import fogbox, fogbox_json

DOORS = Path(__file__).with_name("doors")
PIXELS = "$.observation.screenshot"
TEXT = {"type": "string", "max_length": 20_000}
EVALUATE = {"params": {"script": TEXT}, "output": declared(example="", value=TEXT)}
SMALL = {
    "tools": dict.fromkeys(["drag", "scroll", "type", "model"]),
    "budgets": {"refused_calls": 13},
}
FEW_KEYS = SMALL | {"tools": SMALL["tools"] | {"press": {"params": {"key": {"keys": ["a", "9"]}}}}}
COIN = declared(value={"type": "integer", "min": 0, "max": 999})
CLUE = declared(example={}, value={"type": "object"})


async def audit(host, folder, fault, track="pure-vision", quick=False, **changes):
    scenario = prepare_scenario(DOORS, write_manifest(folder, track, **changes), {"fault": fault})
    return await audit_scenario(scenario, host.chromium, folder / "audit", seed=1, quick=quick)


@pytest.mark.parametrize(
    ("fault", "changes", "path", "longest"),
    [
        ("rare pixel", {}, PIXELS, 0),
        ("warmer", {}, PIXELS, 1),
        ("hover", {}, PIXELS, 1),
        ("goal", {}, "$.goal", 0),
        ("event count", {}, "$.events[", 1),
        ("late event", {}, "$.events[0]", 4),
        ("early end", {}, "$.type", 4),
        ("distance", {"observation": {"reward": declared()}}, "$.observation.reward", 0),
        ("none", {"observation": {"html": declared()}}, "$.observation.html", 0),
        ("none", {"observation": {"state": {"coin": COIN}}}, "$.observation.state.coin", 0),
        ("none", {"observation": {"state": {"clue": CLUE}}}, "$.observation.state.clue", 0),
        ("global oracle", {"tools": {"evaluate": EVALUATE}}, "$.output", 1),
        pytest.param("late flash", {}, PIXELS, 3, marks=pytest.mark.sweep),
        pytest.param("cheat key", {}, PIXELS, 1, marks=pytest.mark.sweep),
        pytest.param("right click", {}, PIXELS, 1, marks=pytest.mark.sweep),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_planted_leak_is_caught(host, tmp_path, fault, changes, path, longest):
    report = await audit(host, tmp_path, fault, **changes)
    assert report.verdict == "leak"
    leak = report.leaks[0]
    assert (leak.path[: len(path)], leak.layer, leak.step) == (path, "game", len(leak.script))
    assert len(leak.script) <= longest
    left, right = (
        (tmp_path / "audit" / name).read_bytes().splitlines() for name in leak.transcripts
    )
    assert (left[:-1] == right[:-1], left[-1] == right[-1]) == (True, False)


def test_one_level_of_one_pixel_is_reported_with_a_picture(tmp_path):
    args = "--track", "pure-vision", "--param", "fault=faint pixel", "--out", tmp_path
    report = fogbox_json("audit", DOORS, *args, status=1)
    [leak] = report["leaks"]
    assert (report["verdict"], leak["path"], leak["script"]) == ("leak", PIXELS, [])
    assert leak["values"][0].startswith("2 pixels differ")
    picture = Image.open(Path(report["folder"]) / leak["picture"])
    assert (255, 0, 0) in {colour for _, colour in picture.getcolors(10**6)}
    assert json.loads((Path(report["folder"]) / "audit.json").read_text())["verdict"] == "leak"


async def test_reply_time_that_follows_the_secret_is_a_leak(host, tmp_path):
    report = await audit(host, tmp_path, "slow key", quick=True, **FEW_KEYS)
    assert (report.verdict, report.leaks[0].kind) == ("leak", "timing")
    assert "press" in report.leaks[0].script[-1]


@pytest.mark.sweep
async def test_pacing_hides_the_games_own_work(host, tmp_path):
    report = await audit(host, tmp_path, "slow key", quick=True, time={"pace_ms": 400}, **SMALL)
    assert (report.verdict, report.timing_tested) == ("clean", True)


async def test_a_fair_game_is_clean_though_its_truth_is_slow(host, tmp_path):
    report = await audit(host, tmp_path, "slow truth", "dom-assisted", quick=True, **FEW_KEYS)
    assert (report.verdict, report.pixels_judged, report.timing_tested) == ("clean", True, True)
    assert report.controls == {"same_secret_same_bytes": True, "truths_differ": True}
    assert report.share_compared > 0.5


async def test_without_revealed_pixels_are_not_judged(host, tmp_path):
    report = await audit(host, tmp_path, "no revealed", quick=True, **SMALL)
    assert (report.verdict, report.pixels_judged) == ("clean", False)
    assert any("Pixels were not judged" in limit for limit in report.not_proven)


def test_a_game_without_twins_has_no_verdict(tmp_path):
    done = fogbox("audit", "text/new-recruit", "--track", "pure-vision", "--out", tmp_path)
    assert (done.returncode, done.stdout.split(":")[0]) == (3, "inconclusive")
    assert "no twins" in done.stdout
    assert "This does not prove" in done.stdout


def test_an_agents_own_calls_are_audited(tmp_path):
    agent = write_agent(tmp_path, f"{SDK}for g in games(): g.call('press', key='q')")
    track = write_manifest(tmp_path, **SMALL)
    args = "--track", track, "--param", "fault=cheat key", "--quick", "--seed", 1
    report = fogbox_json("audit", DOORS, *args, "--agent", agent, "--out", tmp_path / "a", status=1)
    assert [json.loads(line)["args"] for line in report["leaks"][0]["script"]] == [{"key": "q"}]


def test_a_quick_audit_of_a_stock_game_is_clean(tmp_path):
    args = "--track", "pure-vision", "--quick", "--seed", 1, "--out", tmp_path
    report = fogbox_json("audit", "text/wordle", *args)
    assert report["verdict"] == "clean"
    assert report["controls"] == {"same_secret_same_bytes": True, "truths_differ": True}


@pytest.mark.sweep
@pytest.mark.parametrize("track", ["pure-vision", "dom-assisted", "code-exec"])
@pytest.mark.parametrize(
    "game",
    ["maze", "memory", "minesweeper", "runner", "maze3d", "miniwob/find-greatest", "text/wordle"],
)
async def test_the_stock_games_are_clean(host, tmp_path, game, track):
    report = await audit_scenario(prepare_scenario(game, track), host.chromium, tmp_path)
    assert report.verdict == "clean", report.reason
