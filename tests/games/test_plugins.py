"""Games that another package adds, through the command line."""

import json
import os
import subprocess

import pytest

from harness.authoring.scaffold import new_game
from tests.support import FOGBOX

ENTRIES = """[fogbox.games]
Mine = good_games
crashes = crashing_games
absent = no_such_package
text = good_games
maze = good_games
twice = good_games
TWICE = crashing_games
"""


@pytest.fixture
def fogbox(tmp_path):
    site = tmp_path / "site"
    new_game(site / "good_games" / "maze")
    for name, text in {
        "good_games/__init__.py": "print('hello')",
        "good_games/torn/game.yaml": "[",
        "crashing_games/__init__.py": "raise SystemExit('no luck')",
        "games-1.dist-info/METADATA": "Name: games\nVersion: 1\n",
        "games-1.dist-info/entry_points.txt": ENTRIES,
    }.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text)

    def run(*words):
        env = os.environ | {"PYTHONPATH": str(site)}
        command = [FOGBOX, *words, "--json"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return json.loads(done.stdout), done.stderr

    return run


def test_broken_plugins_are_named_and_the_rest_are_listed(fogbox):
    result, notes = fogbox("games")
    names = {game["name"] for game in result["games"]}
    assert {"maze", "text/wordle", "mine/maze"} <= names
    assert not names & {"text/maze", "maze/maze", "twice/maze", "mine/torn"}
    for cause in ("no luck", "no_such_package", "belongs to stock", "same name", "mine/torn"):
        assert cause in notes


def test_a_stock_game_imports_no_plugin(fogbox):
    result, notes = fogbox("games", "show", "maze")
    assert (result["name"], notes) == ("maze", "")


def test_a_plugins_game_is_named_after_the_plugin(fogbox):
    assert fogbox("games", "show", "MINE/Maze")[0]["name"] == "mine/maze"
    assert "did you mean maze" in fogbox("games", "show", "mine/mase")[0]["error"]


def test_what_pip_compiles_is_no_part_of_the_build(fogbox, tmp_path):
    before, _ = fogbox("games", "show", "mine/maze")
    (compiled := tmp_path / "site/good_games/maze/__pycache__").mkdir()
    (compiled / "server.cpython-311.pyc").write_text("the answer")
    assert fogbox("games", "show", "mine/maze")[0]["build_hash"] == before["build_hash"]


def test_a_suite_plays_a_plugins_pattern_and_the_run_replays(fogbox, tmp_path):
    suite = "games: [mine/m*]\ntracks: [pure-vision]\nagents: [noop]\nseeds: 1\n"
    (tmp_path / "suite.yaml").write_text(suite)
    options = "--out", "out", "--backend", "bubblewrap", "--no-audit"
    result, notes = fogbox("eval", "suite.yaml", *options)
    assert result.get("completed") == 1, notes
    [truth] = (tmp_path / "out").rglob("truth.*")
    assert fogbox("replay", truth.parent)[0]["identical"] is True
