import pytest

from harness.base.errors import InputError
from harness.suite.evaluate import evaluate
from tests.suite.fixtures import TEXT_GAME, write_game, write_suite


def dry(suite):
    return evaluate(suite, suite.parent / "out", dry_run=True)


def test_patterns_params_and_paths_relative_to_the_file(tmp_path):
    write_game(tmp_path / "tiny")
    games = ["MAZE*", "maze", {"game": "maze", "params": {"size": 4}}, "./t*y"]
    summary = dry(write_suite(tmp_path, games=games, tracks=["pure-vision", "dom-assisted"]))
    assert [cell["game"] for cell in summary.cells[::2]] == ["maze", "maze3d", "maze", "tiny"]
    assert (summary.runs, summary.completed, summary.audits) == (16, 0, 8)
    assert not (tmp_path / "out").exists()


def test_the_suites_model_skips_baselines_and_an_agents_own_wins(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    agents = ["noop", "a.py", {"agent": "a.py", "name": "b", "model": "openai/own"}]
    summary = dry(write_suite(tmp_path, agents=agents, model="openai/shared"))
    assert [cell["model"] for cell in summary.cells] == [None, "openai/shared", "openai/own"]


def test_a_file_as_people_type_it(tmp_path):
    text = f"\ufeffgames: {TEXT_GAME}\r\n\r\ntracks: Pure-Vision\r\nagents: Noop\r\nseeds: 3\r\n"
    (tmp_path / "s.yaml").write_text(text, newline="")
    assert dry(tmp_path / "s.yaml").runs == 3


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"games": ["mase"]}, "did you mean maze"),
        ({"games": ["zz*"]}, "matches no game"),
        ({"games": [{"game": "maze", "params": {"size": 99}}]}, "size"),
        ({"tracks": ["pure-vison"]}, "did you mean pure-vision"),
        ({"agents": ["gone.py"]}, "gone.py"),
        ({"agents": []}, "agents"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 10**9}, "seeds"),
        ({"seed": 1}, "unknown key"),
    ],
)
def test_mistakes_have_a_place_and_a_cause(tmp_path, keys, cause):
    with pytest.raises(InputError, match=rf"suite.yaml:1: .*{cause}"):
        evaluate(write_suite(tmp_path, **keys), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("notes.txt", "mine", "not a results folder"),
        ("suite.json", '{"mine": 1}', "Cannot use"),
        ("suite.json", '{"format": 2}', "upgrade Fogbox"),
    ],
)
def test_another_folder_is_never_adopted(tmp_path, name, text, cause):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        evaluate(write_suite(tmp_path), out)
    assert {path.name: path.read_text() for path in out.iterdir()} == {name: text}
