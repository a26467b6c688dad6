import json
import warnings
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from harness.base.errors import InputError
from harness.browser.controller import Controller
from harness.gym import FogboxEnv
from harness.records.reader import open_run
from tests.manifest.edit import write_manifest
from tests.runner.inline_agents import write_game

PRESS = {"tool": "press", "args": {"key": "a"}}


@pytest.mark.parametrize("track", ["pure-vision", "dom-assisted"])
def test_it_passes_the_checker(track, tmp_path):
    game = "text/wordle" if track == "pure-vision" else write_game(tmp_path / "game")
    # The counter's page hangs on one of the letters.
    track = write_manifest(
        tmp_path,
        track,
        tools={"press": {"params": {"key": {"keys": ["a"]}}}, "type": None}
        if track != "pure-vision"
        else {},
    )
    with gymnasium.make("Fogbox-v0", game=game, track=track) as env, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(env.unwrapped)


def test_episodes_are_projected_and_recorded_as_unisolated(tmp_path):
    track = write_manifest(tmp_path, "code-exec", budgets={"steps": 4})
    game, out = write_game(tmp_path / "game"), tmp_path / "runs"
    with FogboxEnv(game, track, out=out, backend="bubblewrap", render_mode="rgb_array") as env:
        first, info = env.reset(seed=5)
        assert info == {} and np.array_equal(env.render(), first["screenshot"])
        refused = env.step({"tool": "evaluate", "args": {"script": "hidden"}})
        assert refused[0]["error"] == "unsupported_action" and refused[1:] == (0, False, False, {})
        by_index = (env.tools.index("press"), {"key": env.keys.index("a")})
        steps = [env.step(action) for action in (PRESS, by_index, PRESS)]
        assert [step[1:] for step in steps] == [(1, False, False, {})] * 2 + [(1, True, False, {})]
        assert json.loads(steps[0][0]["events"]) == [{"kind": "score_changed", "score": 1}]
        won = open_run(env.last_run.folder)
        assert (won.success, won.header.isolated, won.header.seed) == (True, False, "5")
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(PRESS)
        env.reset()
        with pytest.raises(ValueError, match="not in the action space"):
            env.step((-1, {}))
        code = {"tool": "exec", "args": {"code": "screenshot.size"}}
        steps = [env.step(code) for _ in range(4)]
        assert steps[-1][0]["output"] == "(160, 120)\n" and steps[-1][2:4] == (False, True)
        env.reset()
    assert [open_run(folder).status for folder in out.iterdir()] == ["completed"] * 3


@pytest.mark.parametrize(("final_reward", "last"), [(True, 3), (False, 0)])
def test_a_withheld_score_is_paid_only_at_the_end(tmp_path, final_reward, last):
    track = write_manifest(tmp_path, "pure-vision", events=None)
    with FogboxEnv(write_game(tmp_path / "game"), track, final_reward=final_reward) as env:
        env.reset()
        steps = [env.step(PRESS) for _ in range(3)]
        assert [step[1] for step in steps] == [0, 0, last] and env.last_run.score == 3
        assert steps[-1][0].keys() == {"screenshot", "goal", "error"}
    assert not env.last_run.folder.exists()


def test_a_miniwob_win_pays_and_giving_up_does_not():
    with FogboxEnv("miniwob/click-test", "dom-assisted") as env:
        nodes = json.loads(env.reset(seed=1)[0]["dom"])
        (button,) = (node["ref"] for node in nodes if node["role"] == "button")
        assert env.step({"tool": "click", "args": {"ref": button}})[1:3] == (1, True)
        env.reset()
        assert env.step({"tool": "stop"})[1] == -1


def test_discrete_actions_and_pixels_need_no_wrapper_in_a_vector(tmp_path):
    actions = ["a", {"tool": "wait", "args": {"ticks": 1}}]
    options = {"actions": actions, "observations": "pixels", "size": (40, 30)}
    envs = gymnasium.make_vec(
        "harness.gym:Fogbox-v0",
        2,
        "async",
        vector_kwargs={"context": "spawn"},
        game=write_game(tmp_path / "game"),
        **options,
    )
    with closing(envs):
        first, _ = envs.reset(seed=1)
        seen, rewards, *_ = envs.step(np.array([0, 1]))
    assert (first.shape, first.dtype, list(rewards)) == ((2, 30, 40, 3), np.uint8, [1, 0])
    assert [np.array_equal(*pair) for pair in zip(first, seen, strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        ("maze", {"actions": ["F12"]}, "'F12' is not allowed"),
        ("maze", {"actions": "key"}, "did you mean keys"),
        ("maze", {"observations": "pixels", "size": 84}, "a width and a height"),
        ("text/wordle", {"actions": "keys"}, "at least one key"),
        ("text/wordle", {"observations": "pixels"}, "need a browser game"),
    ],
)
def test_spaces_that_cannot_be_had_are_named(game, options, cause):
    with pytest.raises(InputError, match=cause):
        FogboxEnv(game, **options)


def test_every_sample_is_accepted():
    with FogboxEnv("maze") as env:
        env.reset(seed=1)
        env.action_space.seed(1)
        for index, space in enumerate(env.action_space.spaces):
            observation, *_ = env.step((index, space.sample()))
            assert observation["error"] == "" and observation in env.observation_space


def test_a_wrong_render_mode_is_named():
    with pytest.raises(InputError, match="ansi"):
        FogboxEnv("text/wordle", render_mode="rgb_array")


def test_back_comes_after_the_released_actions_and_stop_takes_an_answer(tmp_path):
    with FogboxEnv(write_game(tmp_path / "game"), "pure-vision") as env:
        assert env.tools == ("press", "click", "hover", "drag", "scroll", "type", "wait", "back")
        env.reset(seed=1)
        assert env.step((7, 0))[0]["error"] == ""
        assert env.step({"tool": "stop", "args": {"answer": "41"}})[2]
        assert env.last_run.result.games[0].answer == "41"


def test_a_game_dealt_ahead_is_the_game_of_its_seed(monkeypatch):
    deals, reset = [], Controller.reset
    monkeypatch.setattr(Controller, "reset", lambda *args: deals.append(args[1]) or reset(*args))
    played = []
    with FogboxEnv("miniwob/click-button") as env:
        for seed in (7, None, None, 3, 4, 5, 5, 5, 90):
            first, _ = env.reset(seed=seed)
            env.step({"tool": "stop"})
            played.append((int(env.last_run.header.seed), first))
    # The guess was wrong before 3, 4, the second 5 and 90. Each of the others was dealt only once.
    assert len(deals) == len(played) + 4
    monkeypatch.setattr(FogboxEnv, "_likely_next", lambda *_: None)
    with FogboxEnv("miniwob/click-button") as env:
        for root, first in played[1:6]:
            fresh, _ = env.reset(seed=root)
            assert fresh["goal"] == first["goal"]
            assert np.array_equal(fresh["screenshot"], first["screenshot"])
    assert len({first["screenshot"].tobytes() for _, first in played}) == 7
