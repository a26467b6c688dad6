"""The environment. All that it returns is read from messages that the projection built."""

import asyncio
import copy
import shutil
import tempfile
import threading
import weakref
from collections.abc import Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import gymnasium
from numpy.random import Generator
from pydantic import JsonValue

from harness.base.declared import one_of
from harness.base.errors import InputError
from harness.core.actions import DEFAULT_TICKS, TICKS_PER_SECOND
from harness.gym.episodes import Episodes
from harness.gym.spaces import Actions, ListedActions, Observations, Pixels, pixels
from harness.records.reader import Run
from harness.runner.plan import prepare_scenario

Value = TypeVar("Value")


class FogboxEnv(gymnasium.Env[Any, Any]):
    """A game as an environment. The policy is in no sandbox, so its records are never ranked.

    Each episode is a run inside `out`. Without `out`, only the latest is kept, until `close`.
    """

    metadata = {
        "render_modes": ["rgb_array", "ansi"],
        "render_fps": TICKS_PER_SECOND // DEFAULT_TICKS,
    }

    def __init__(
        self,
        game: str | Path,
        track: str | Path = "pure-vision",
        *,
        params: Mapping[str, JsonValue] | None = None,
        hack: str | None = None,
        hack_level: int | None = None,
        out: str | Path | None = None,
        name: str = "gymnasium",
        backend: str | None = None,
        allow_unsafe: bool = False,
        render_mode: str | None = None,
        actions: Literal["tools", "keys"] | Sequence[str | Mapping[str, Any]] = "tools",
        observations: Literal["all", "pixels"] = "all",
        size: Sequence[int] | None = None,
        final_reward: bool = True,
    ) -> None:
        scenario = prepare_scenario(game, track, params, hack=hack, hack_level=hack_level)
        if not allow_unsafe:
            scenario.refuse_if_unsafe()
        surface = scenario.game.info.surface
        tools = scenario.tools(has_model=False)
        by_tool = Actions(tools)
        self.tools = by_tool.names
        key = tools["press"].params["key"] if "press" in tools else None
        self.keys: tuple[str, ...] = tuple(getattr(key, "keys", ()))
        self._actions: Actions | ListedActions = by_tool
        if not isinstance(actions, str):
            self._actions = ListedActions(tools, actions)
        elif one_of(actions, ("tools", "keys"), "kind of actions") == "keys":
            self._actions = ListedActions(tools, self.keys)
        self._observations: Observations | Pixels = Observations(scenario.manifest, surface, tools)
        if one_of(observations, ("all", "pixels"), "kind of observations") == "pixels":
            self._observations = Pixels(scenario.manifest, surface, size)
        elif size:
            raise InputError('`size` needs observations="pixels"')
        self.action_space = self._actions.space
        self.observation_space = self._observations.space
        mode = "rgb_array" if surface.kind == "browser" else "ansi"
        if render_mode not in (None, mode):
            raise InputError(f"The render_mode of {game} is {mode!r}, not {render_mode!r}")
        self.metadata = self.metadata | {"render_modes": [mode]}
        self.render_mode = render_mode
        self._goal, self._score, self._in_play = "", 0.0, False
        self._pays_final, self._paid = final_reward, 0.0
        self._last_seed: int | None = None
        self._seen: Mapping[str, Any] = {}
        folder = Path(out).expanduser() if out else Path(tempfile.mkdtemp(prefix="fogbox-gym-"))
        self._scratch = None if out else folder
        self._episodes = Episodes(scenario, name, folder, backend)
        # A loop of its own keeps the browser served between steps, and works in a notebook.
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        self._close = weakref.finalize(
            self, _shut, self._episodes, self._loop, thread, self._scratch
        )

    @property
    def last_run(self) -> Run | None:
        """The record of the latest episode that has ended. It holds the truth: not for a policy."""
        return self._episodes.last_run

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`seed` is the root seed, as for `fogbox run --seed`."""
        if options:
            raise InputError("reset takes no options; give the game's `params` to the constructor")
        super().reset(seed=seed)
        root = _draw_root(self.np_random) if seed is None else seed
        self._in_play = False
        start = self._wait_for(self._episodes.begin(root, self._likely_next(seed)))
        if self._scratch:
            for folder in self._scratch.iterdir():
                is_kept = self.last_run and folder == self.last_run.folder
                if not is_kept and not folder.name.endswith(start["runId"][:8]):
                    shutil.rmtree(folder)
        self._goal, self._score, self._in_play = start["goal"], _public_score(start, 0.0), True
        self._paid, self._seen = 0.0, start["observation"]
        return self._observations.read(start, self._goal), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._in_play:
            raise gymnasium.error.ResetNeeded("No episode is in play; call reset()")
        line = self._actions.line(action)
        self._in_play = False
        reply = self._wait_for(self._episodes.send(line))
        self._in_play = reply["type"] != "end"
        before, self._score = self._score, _public_score(reply, self._score)
        reward, self._seen = self._score - before, reply["observation"]
        run = None if self._in_play else self.last_run
        terminated = run is not None and (
            run.status == "agent_error" or run.result.games[-1].ended_by in ("game", "stop")
        )
        truncated = not self._in_play and not terminated
        if run and self._pays_final:
            reward = (run.score or 0) - self._paid
        self._paid += reward
        return self._observations.read(reply, self._goal), reward, terminated, truncated, {}

    def render(self) -> Any:
        if self.render_mode == "rgb_array" and "screenshot" in self._seen:
            return pixels(self._seen["screenshot"])
        return self._seen.get("text") if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._in_play = False
        self._close()

    def _likely_next(self, seed: int | None) -> int | None:
        """The next root seed, for a caller who gives only the first, or counts, or repeats one."""
        last, self._last_seed = self._last_seed, seed
        if seed is None or last is None:
            return _draw_root(copy.deepcopy(self.np_random))
        return 2 * seed - last if seed - last in (0, 1) else None

    def _wait_for(self, work: Coroutine[Any, Any, Value]) -> Value:
        if not self._close.alive:
            work.close()
            raise gymnasium.error.ClosedEnvironmentError("The environment is closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


def _draw_root(random: Generator) -> int:
    return int.from_bytes(random.bytes(16))


def _public_score(message: Mapping[str, Any], last: float) -> float:
    """The score as the track tells it. The host's own would tell what the track withholds."""
    observation = message["observation"]
    events = [each for each in message.get("events", ()) if each["kind"] == "score_changed"]
    outcome = observation.get("outcome", {})
    told = (outcome.get("score"), observation.get("reward"), events and events[-1].get("score"))
    return float(next((score for score in told if isinstance(score, int | float)), last))


def _shut(
    episodes: Episodes,
    loop: asyncio.AbstractEventLoop,
    thread: threading.Thread,
    scratch: Path | None,
) -> None:
    async def shut() -> None:
        try:
            await episodes.close()
        finally:
            if scratch:
                shutil.rmtree(scratch, ignore_errors=True)

    closing = asyncio.run_coroutine_threadsafe(shut(), loop)
    closing.add_done_callback(lambda _: loop.call_soon_threadsafe(loop.stop))
    # The garbage collector may call this on the loop's own thread.
    if threading.current_thread() is not thread:
        thread.join()
        loop.close()
        closing.result()
