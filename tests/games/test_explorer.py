import pytest

from tests.support import fogbox_json


def explore(tmp_path, game, track, *options):
    return fogbox_json(
        "run", game, "--track", track, "--agent", "explorer", "--out", tmp_path, *options
    )


@pytest.mark.parametrize(
    ("track", "params"),
    [
        ("pure-vision", ["size=12", "sight=1", "remember=false"]),
        ("dom-assisted", ["size=4", "sight=6"]),
        ("code-exec", []),
    ],
)
def test_it_wins_the_maze(tmp_path, track, params):
    options = [f"--param={param}" for param in params]
    result = explore(tmp_path, "maze", track, "--seed", 1, *options)
    assert (result["status"], result["success"], result["score"]) == ("completed", True, 100)


@pytest.mark.sweep
@pytest.mark.parametrize("size", range(4, 13))
def test_it_wins_at_every_size(tmp_path, size):
    params = [f"size={size}", f"sight={size % 6 + 1}", f"remember={size % 2 == 0}"]
    options = [f"--param={param}" for param in params]
    result = explore(tmp_path, "maze", "pure-vision", "--seed", size, "--games", 8, *options)
    assert (result["status"], result["score"]) == ("completed", 100)


def test_it_stops_at_once_in_another_game(tmp_path):
    result = explore(tmp_path, "memory", "pure-vision")
    assert (result["status"], result["success"], result["steps"]) == ("completed", False, 1)
