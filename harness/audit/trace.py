"""Plays one script on one twin, and keeps what was sent beside what the host knew."""

import asyncio
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from harness.browser.chromium import Chromium
from harness.core.actions import Action
from harness.core.ports import Player
from harness.core.scene import Scene
from harness.models.clients import Client
from harness.models.providers import choose_model
from harness.models.relay import Relay
from harness.records.frames import Frames
from harness.replay.puppet import Puppet, Step, opened
from harness.runner.scenario import Scenario
from harness.seeds import Seeds

# Both twins get the same id, so the one exempt field needs no masking.
RUN_ID = "0" * 32
_MODEL_REPLY = '{"choices": [{"message": {"content": "Go on."}}]}'


@dataclass(frozen=True)
class Script:
    """`max_steps` lowers the budget of steps, so that running out of it stays affordable."""

    name: str
    steps: tuple[Step, ...]
    max_steps: int | None = None

    def cut(self, length: int) -> "Script":
        return replace(self, steps=self.steps[:length])


@dataclass
class Moment:
    """One thing that left the host. `step` is 0 for `start`, else its call's place in the script.

    `known` is the truth log as of then: `truth`, `revealed`, `status`.
    """

    step: int
    party: str
    data: bytes
    scene: Scene
    known: dict[str, Any] = field(default_factory=dict)
    tool: str | None = None
    game_moved: bool = False
    reply_ms: float | None = None


@dataclass
class Trace:
    seeds: Seeds
    moments: list[Moment] = field(default_factory=list)
    solution: str | None = None

    def sent(self) -> list[bytes]:
        return [moment.data for moment in self.moments]


class Stage:
    """Plays twins on new pages, a few at a time, through the real relay with no provider."""

    def __init__(self, scenario: Scenario, chromium: Chromium, folder: Path) -> None:
        self.scenario = scenario
        self._model = choose_model("openai-compatible/audit", {})
        self._frames = Frames(folder)
        self.plays = 0
        self._chromium = chromium
        self._slots = asyncio.Semaphore(min(8, (os.cpu_count() or 1) + 1))

    async def play(self, script: Script, seeds: Seeds, *, ask_solution: bool = False) -> Trace:
        scenario = self.scenario
        if script.max_steps:
            budgets = scenario.manifest.budgets.model_copy(update={"steps": script.max_steps})
            scenario = replace(
                scenario, manifest=scenario.manifest.model_copy(update={"budgets": budgets})
            )
        async with self._slots, opened(scenario, self._chromium) as ports:
            self.plays += 1
            tracer = _Tracer(seeds, ports.player)
            watched = replace(ports, player=tracer)
            relay = Relay(self._model, self._frames, Client(tracer.ask_model, _nothing))
            puppet = Puppet(scenario, watched, tracer, tracer.on_write, RUN_ID, ["exec"], [relay])
            await puppet.begin(seeds)
            if ask_solution:
                tracer.trace.solution = await ports.oracle.solution()
            for tracer.step, step in enumerate(script.steps, start=1):
                if puppet.session.over:
                    break
                await puppet.play(step)
        return tracer.trace

    async def play_all(self, script: Script, twins: Sequence[Seeds]) -> list[Trace]:
        played = await asyncio.gather(
            *(self.play(script, seeds) for seeds in twins), return_exceptions=True
        )
        for outcome in played:
            if isinstance(outcome, BaseException):
                raise outcome
        return [trace for trace in played if isinstance(trace, Trace)]


async def _nothing() -> None:
    pass


class _Tracer:
    """The session's journal, and a window on the scenes that the game hands to the broker."""

    def __init__(self, seeds: Seeds, player: Player) -> None:
        self.trace = Trace(seeds)
        self.step = 0
        self._player = player
        self._scene = Scene()
        self._known: dict[str, Any] = {}

    async def act(self, action: Action) -> str | None:
        return await self._player.act(action)

    async def observe(self) -> Scene:
        self._scene = await self._player.observe()
        return self._scene

    def on_write(self, party: str, data: bytes) -> None:
        self.trace.moments.append(Moment(self.step, party, data, self._scene, self._known))

    async def ask_model(self, request: dict[str, Any]) -> str:
        self.on_write("model", json.dumps(request).encode() + b"\n")
        return _MODEL_REPLY

    def sent(self, party: str, data: bytes) -> None:
        pass

    def received(self, party: str, line: bytes) -> None:
        pass

    def append(self, log: str, entry: Mapping[str, Any]) -> None:
        if log == "truth":
            # A copy, as a game in this process may go on to change what it returned.
            fresh = {name: entry[name] for name in ("truth", "revealed", "status") if name in entry}
            self._known = self._known | json.loads(json.dumps(fresh))
            latest = self.trace.moments[-1]
            latest.known, latest.game_moved = self._known, "truth" in entry and self.step > 0
            latest.tool, latest.reply_ms = entry.get("tool"), entry.get("reply_ms")
