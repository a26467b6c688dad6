"""Plays one script on one twin, and keeps what was sent beside what the host knew."""

import asyncio
import copy
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from harness.base.errors import AgentError
from harness.browser.chromium import Chromium
from harness.core.actions import Action
from harness.core.ports import GameFacts, HiddenState, Player
from harness.core.scene import Scene, Status
from harness.models.clients import Client
from harness.models.providers import choose_model
from harness.models.relay import Relay
from harness.records.frames import Frames
from harness.records.truth import TruthEntry
from harness.runner.driver import Driver
from harness.runner.scenario import Scenario
from harness.runner.scripted import ScriptedPlayer, Step, Unrecorded
from harness.seeds import Seeds

# Both twins get the same id, so the one exempt field needs no masking.
RUN_ID = "0" * 32
_MODEL_REPLY = '{"choices": [{"message": {"content": "Go on."}}]}'


@dataclass(frozen=True)
class Script:
    """The calls that twins make. `max_steps` lowers the budget, so that it is cheap to use up."""

    name: str
    steps: tuple[Step, ...]
    max_steps: int | None = None

    def cut(self, length: int) -> "Script":
        return replace(self, steps=self.steps[:length])


@dataclass
class Moment:
    """One thing that left the host. `step` is 0 for `start`, else its call's place in the script.

    `hidden` and `status` are what the host knew then.
    """

    step: int
    party: str
    data: bytes
    scene: Scene
    hidden: HiddenState = field(default_factory=lambda: HiddenState(None))
    status: Status = field(default_factory=Status)
    tool: str | None = None
    game_moved: bool = False
    reply_ms: float | None = None


@dataclass
class Trace:
    """One play of a script."""

    seeds: Seeds
    moments: list[Moment] = field(default_factory=list)
    solution: str | None = None
    facts: GameFacts = field(default_factory=GameFacts)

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
        async with self._slots, scenario.opened(self._chromium) as ports:
            self.plays += 1
            tracer = _Tracer(script, seeds, ports.player)
            relay = Relay(self._model, self._frames, Client(tracer.ask_model, _nothing))
            agent = tracer.script.participant(relay)
            driver = Driver(scenario, replace(ports, player=tracer), tracer, RUN_ID, agent)
            tracer.script.before_line = driver.seat.await_truth
            # A script that ends before its game leaves, as an agent might.
            with suppress(AgentError):
                await driver.play([seeds])
            if ask_solution:
                tracer.trace.solution = await ports.oracle.solution()
            tracer.trace.facts = ports.control.facts()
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


class _Tracer(Unrecorded):
    """A play's journal, and a window on the scenes that the game hands to the broker."""

    def __init__(self, script: Script, seeds: Seeds, player: Player) -> None:
        self.trace = Trace(seeds)
        self.script = ScriptedPlayer(script.steps, self._on_write)
        self._player = player
        self._scene = Scene()
        self._hidden, self._status = HiddenState(None), Status()

    async def act(self, action: Action) -> str | None:
        return await self._player.act(action)

    async def observe(self) -> Scene:
        self._scene = await self._player.observe()
        return self._scene

    async def ask_model(self, request: dict[str, Any]) -> str:
        self._on_write("model", json.dumps(request).encode() + b"\n")
        return _MODEL_REPLY

    def truth(self, entry: TruthEntry) -> None:
        # A copy, as a game in this process may go on to change what it returned.
        self._hidden = copy.deepcopy(entry.hidden_state) or self._hidden
        self._status = entry.status
        latest = self.trace.moments[-1]
        latest.hidden, latest.status = self._hidden, self._status
        latest.game_moved = entry.hidden_state is not None and latest.step > 0
        latest.tool, latest.reply_ms = entry.tool, entry.reply_ms

    def _on_write(self, party: str, data: bytes) -> None:
        moment = Moment(self.script.played, party, data, self._scene, self._hidden, self._status)
        self.trace.moments.append(moment)
