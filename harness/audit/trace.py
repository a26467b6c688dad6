"""Plays one script on one twin, and keeps what was sent beside what the host knew."""

import asyncio
import copy
import json
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from harness.audit.slots import Slots
from harness.base.errors import AgentError, FogboxError
from harness.browser.chromium import Chromium
from harness.core.actions import Action
from harness.core.ports import Control, GameFacts, HiddenState, Params, Player, Ports
from harness.core.scene import Scene, Status
from harness.models.clients import Client
from harness.models.providers import choose_model
from harness.models.relay import Relay
from harness.records.frames import Frames
from harness.records.transcript import AGENT
from harness.records.truth import TruthEntry
from harness.runner.driver import Driver
from harness.runner.scenario import Scenario
from harness.runner.scripted import ScriptedPlayer, Step, Unrecorded
from harness.seeds import Redraw, Seeds

# Both twins get the same id, so the one exempt field needs no masking.
RUN_ID = "0" * 32
_UNKNOWN = HiddenState(None)
_MODEL_REPLY = '{"choices": [{"message": {"content": "Go on."}}]}'


@dataclass(frozen=True)
class Script:
    """The calls that twins make. `max_steps` lowers the budget, so that it is cheap to use up.

    `pauses` has the seconds of real time that pass before a call, by its number from 1.
    """

    name: str
    steps: tuple[Step, ...]
    max_steps: int | None = None
    pauses: Mapping[int, float] = field(default_factory=dict, hash=False)

    def cut(self, length: int) -> "Script":
        return replace(self, steps=self.steps[:length])


@dataclass
class Moment:
    """One thing that left the host. `step` is 0 for `start`, else its call's place in the script.

    `hidden` and `status` are what the host knew then. `reply_ms` is the time since the message
    before it, which is what an agent measures that calls again at once.
    """

    step: int
    party: str
    data: bytes
    scene: Scene
    hidden: HiddenState = _UNKNOWN
    status: Status = field(default_factory=Status)
    tool: str | None = None
    game_moved: bool = False
    reply_ms: float | None = None


@dataclass
class Trace:
    """One play of a script. It `was_cut` if the audit had seen enough before the end."""

    seeds: Seeds
    moments: list[Moment] = field(default_factory=list)
    solution: str | None = None
    was_cut: bool = False
    lacks_truth: bool = False
    facts: GameFacts = field(default_factory=GameFacts)

    def sent(self) -> list[bytes]:
        return [moment.data for moment in self.moments]


START = Script("start", ())
Deal = Callable[[Redraw | None], Awaitable[Moment]]
_Test = Callable[[Moment, Moment], bool]
_Enough = Callable[[int, Moment], bool]


class Stage:
    """Plays twins on new pages, a few at a time, through the real relay with no provider.

    It `is_steady` while all has followed ticks, and no truth has gone missing.
    """

    def __init__(
        self, scenario: Scenario, chromium: Chromium, folder: Path, slots: Slots | None = None
    ) -> None:
        self.scenario = scenario
        self._model = choose_model("openai-compatible/audit", {})
        self._frames = Frames(folder)
        self.plays = 0
        self.has_judge = False
        self.is_steady = scenario.manifest.time.mode == "stepped"
        self._dealt_truths: dict[tuple[str, str], JsonValue] = {}
        self._chromium = chromium
        self._slots = slots or Slots()

    async def play(self, script: Script, seeds: Seeds, *, ask_solution: bool = False) -> Trace:
        trace = await self._play(script, seeds, None, ask_solution)
        # Load can cut a glance off and then spoil the play that fills it in. Twice is the game's.
        if trace.lacks_truth:
            trace = await self._play(script, seeds, None, ask_solution)
        self.is_steady &= not trace.lacks_truth
        return trace

    async def play_beside(self, base: Trace, script: Script, seeds: Seeds, until: _Test) -> Trace:
        """Play up to the first moment at which `until` holds beside `base`. It is not timed."""

        def is_enough(place: int, moment: Moment) -> bool:
            return place < len(base.moments) and until(base.moments[place], moment)

        return await self._play(script, seeds, is_enough, False)

    async def play_all(self, script: Script, twins: Sequence[Seeds]) -> list[Trace]:
        return await self.play_each((script, seeds) for seeds in twins)

    async def play_each(self, plays: Iterable[tuple[Script, Seeds]]) -> list[Trace]:
        played = await asyncio.gather(*(self.play(*each) for each in plays), return_exceptions=True)
        for outcome in played:
            if isinstance(outcome, BaseException):
                raise outcome
        return [trace for trace in played if isinstance(trace, Trace)]

    async def _play(
        self, script: Script, seeds: Seeds, is_enough: _Enough | None, ask_solution: bool
    ) -> Trace:
        scenario = self.scenario
        if script.max_steps:
            budgets = scenario.manifest.budgets.model_copy(update={"steps": script.max_steps})
            scenario = replace(
                scenario, manifest=scenario.manifest.model_copy(update={"budgets": budgets})
            )
        async with self._opened(scenario) as ports:
            trace = await self._trace(scenario, ports, script, seeds, is_enough)
            if ask_solution and scenario.game.info.has_solution:
                # A solution that fails says nothing about leaks.
                with suppress(FogboxError):
                    trace.solution = await ports.oracle.solution()
        return trace

    @asynccontextmanager
    async def dealing(self, seeds: Seeds) -> AsyncIterator[Deal | None]:
        """One page that deals this game again and again, if it can. Each gives its `start`."""
        async with self._opened(self.scenario) as ports:
            if not (redeal := ports.redeal):
                yield None
                return
            await ports.control.reset(seeds, self.scenario.params)
            again = replace(ports, control=_Redealing(ports.control, redeal))

            async def deal(redraw: Redraw | None) -> Moment:
                twin = replace(seeds, redraw=redraw)
                trace = await self._trace(self.scenario, again, START, twin, lambda *_: True)
                return trace.moments[0]

            yield deal

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """Keeps other audits from playing meanwhile, so that replies can be timed."""
        async with (shared := self._slots).every():
            self._slots = Slots()
            try:
                yield
            finally:
                self._slots = shared

    @asynccontextmanager
    async def _opened(self, scenario: Scenario) -> AsyncIterator[Ports]:
        async with self._slots.one, scenario.opened(self._chromium) as ports:
            self.plays += 1
            self.has_judge = ports.judge is not None
            yield ports

    async def _trace(
        self,
        scenario: Scenario,
        ports: Ports,
        script: Script,
        seeds: Seeds,
        is_enough: _Enough | None,
    ) -> Trace:
        tracer = _Tracer(script, seeds, ports.player, is_enough)
        tracer.dealt_truth = await self._dealt_truth(ports, seeds)
        relay = Relay(self._model, self._frames, Client(tracer.ask_model, _nothing))
        agent = tracer.script.participant(relay)
        driver = Driver(scenario, replace(ports, player=tracer), tracer, RUN_ID, agent)
        driver.seat.truths.is_patient = is_enough is not None
        # A script that ends before its game leaves, as an agent might.
        with suppress(AgentError):
            await driver.play([seeds])
        tracer.trace.facts = ports.control.facts()
        self.is_steady &= not tracer.trace.facts.unstepped
        return tracer.finished()

    async def _dealt_truth(self, ports: Ports, seeds: Seeds) -> JsonValue:
        """What a judge says of the untouched game. It shows whether twins differ from the start."""
        deal = seeds.seed, seeds.secret
        if ports.judge and deal not in self._dealt_truths:
            await ports.control.reset(seeds, self.scenario.params)
            self._dealt_truths[deal] = (await ports.judge(None)).truth
        return self._dealt_truths.get(deal)


async def _nothing() -> None:
    pass


class _Redealing:
    """A control port whose `reset` keeps the page."""

    def __init__(self, control: Control, redeal: Callable[[Seeds, Params], Awaitable[str]]) -> None:
        self.close, self.facts, self._redeal = control.close, control.facts, redeal

    async def reset(self, seeds: Seeds, params: Params) -> str:
        return await self._redeal(seeds, params)


class _Tracer(Unrecorded):
    """A play's journal, and a window on the scenes that the game hands to the broker."""

    def __init__(
        self, script: Script, seeds: Seeds, player: Player, is_enough: _Enough | None
    ) -> None:
        self.trace = Trace(seeds)
        self.dealt_truth: JsonValue = None
        steps = takewhile(lambda _: not self.trace.was_cut, script.steps)
        self.script = ScriptedPlayer(steps, self._on_write)
        self._player = player
        self._pauses = dict(script.pauses)
        self._is_enough = is_enough
        self._scene = Scene()
        self._hidden = _UNKNOWN
        self._written_at = 0.0
        self._is_reply = False
        # A reply's truth may come long after it, but in order.
        self._awaiting_truth: deque[int] = deque()

    async def act(self, action: Action) -> str | None:
        if pause := self._pauses.pop(self.script.played, None):
            await asyncio.sleep(pause)
        return await self._player.act(action)

    async def observe(self) -> Scene:
        self._scene = await self._player.observe()
        return self._scene

    async def ask_model(self, request: dict[str, Any]) -> str:
        self._on_write("model", json.dumps(request).encode() + b"\n")
        return _MODEL_REPLY

    def sent(self, party: str, data: bytes) -> None:
        self._is_reply = party == AGENT or json.loads(data)["type"] != "exec"

    def truth(self, entry: TruthEntry) -> None:
        # A copy, as a game in this process may go on to change what it returned.
        self._hidden = copy.deepcopy(entry.hidden_state) or self._hidden
        if self._hidden.truth is None and self.dealt_truth is not None:
            self._hidden = replace(self._hidden, truth=self.dealt_truth)
        self.trace.lacks_truth |= entry.truth_missing
        place = self._awaiting_truth.popleft()
        reply = self.trace.moments[place]
        reply.hidden, reply.status, reply.tool = self._hidden, entry.status, entry.tool
        reply.game_moved = entry.hidden_state is not None and reply.step > 0
        if self._is_enough and self._is_enough(place, reply):
            self.trace.was_cut = True

    def finished(self) -> Trace:
        """The trace, in which what is no reply shares the truth of the reply before it."""
        for before, moment in pairwise(self.trace.moments):
            if moment.hidden is _UNKNOWN:
                moment.hidden, moment.status = before.hidden, before.status
        return self.trace

    def _on_write(self, party: str, data: bytes) -> None:
        moment, now = Moment(self.script.played, party, data, self._scene), time.perf_counter()
        if self._is_reply:
            self._awaiting_truth.append(len(self.trace.moments))
            moment.reply_ms = (now - self._written_at) * 1000 if self.trace.moments else None
        self._is_reply, self._written_at = False, now
        self.trace.moments.append(moment)
