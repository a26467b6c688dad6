"""One player's place in a run: takes each line through the broker to the game, and back."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from harness.base.errors import AgentError, FogboxError, GameError, InfraError
from harness.broker.broker import Broker, Ending, Reply
from harness.broker.calls import Call, Refusal, action_id
from harness.broker.services import Served
from harness.core.actions import Action
from harness.core.ports import Params, Ports
from harness.core.scene import Scene, Status
from harness.records.model import GameResult
from harness.records.transcript import log_of
from harness.records.truth import TruthEntry
from harness.records.writer import Journal
from harness.runner.link import Link
from harness.runner.truth_log import TruthLog
from harness.seeds import Seeds

LAST_WORD_SECONDS = 0.5
# A reply that takes no work is a fine clock, so it also waits out a glance that overran its slot.
_MARGIN_SECONDS = 0.002


@dataclass(frozen=True)
class Progress:
    steps: int
    score: float
    tokens: int


class Service(Protocol):
    """What answers a tool that the game does not."""

    @property
    def tools(self) -> frozenset[str]: ...

    async def serve(self, call: Call, seat: "Seat") -> Served:
        """Raises `InfraError` where the fault is not the agent's."""


class Seat:
    """One player's games. `results` grows by one for each game that was dealt.

    With `outlives_faults`, a game's fault that comes with its result is noted, and play goes on.
    """

    def __init__(
        self,
        broker: Broker,
        link: Link,
        ports: Ports,
        journal: Journal,
        services: Sequence[Service],
    ) -> None:
        self.broker = broker
        self.link = link
        self.ports = ports
        self.journal = journal
        self.truths = TruthLog(ports, journal, self._outlive)
        self.status = Status()
        self.results: list[GameResult] = []
        self.on_progress: Callable[[Progress], None] | None = None
        self.outlives_faults = False
        self._ending: Ending = "abort"
        self._fault: str | None = None
        self._services = {tool: service for service in services for tool in service.tools}
        self._awaits_judge = False
        self._last_call = 0
        self._game_index = -1
        self._waited = 0.0

    @property
    def over(self) -> bool:
        return self.broker.ending is not None

    async def play(self, seeds: Seeds, params: Params) -> None:
        """One whole game. Raises what went wrong, having told the player only that it is over."""
        self._ending, self._fault = "abort", None
        try:
            await self.deal(seeds, params)
            while not self.over:
                await self.turn()
            # From here on the result stands, whatever fails.
            self._ending = self.broker.ending or "abort"
            await self.truths.complete()
        except FogboxError:
            if self.broker.ending == "game" and not self._awaits_judge:
                self._ending = "game"
            try:
                # A dead page outranks the agent's fault, as it may have caused it.
                await self.truths.settled()
            finally:
                with suppress(InfraError):
                    await self.abort()
            with suppress(FogboxError):
                await self.truths.complete()
            raise
        finally:
            if self._game_index == len(self.results):
                self.results.append(self.result())
            with suppress(OSError):
                self.truths.close()

    async def deal(self, seeds: Seeds, params: Params) -> None:
        """Reset the game and send `start`."""
        goal = await self._reset(seeds, params)
        scene, status = await self._look()
        await self.truths.dealt(seeds, params, goal, scene)
        reply = self.broker.start(goal, scene, status)
        self._awaits_judge = self.ports.judge is not None
        self._game_index += 1
        self._waited = 0.0
        await self.link.send(reply.message)
        entry = TruthEntry(actionId=None, party=self.link.party, game=self._game_index)
        self._record(entry, reply, game_moved=True)

    async def turn(self) -> None:
        """Wait for the player's next line and answer it."""
        budgets, began = self.broker.manifest.budgets, self.link.clock.now()
        line = await self.link.receive(min(budgets.call_seconds, budgets.seconds))
        self._waited += self.link.clock.now() - began
        if self._waited > budgets.seconds:
            await self.abort("seconds")
            await self.judge_out_of_time()
        else:
            await self.answer(line, self.link)

    async def answer(self, line: bytes, link: Link, send_seconds: float | None = None) -> None:
        """Answer one line on the link that it came by."""
        arrived = time.perf_counter()
        await self.truths.settled()
        call = self.broker.admit(line)
        self._last_call = call.number
        entry = TruthEntry(actionId=action_id(call.number), party=link.party, game=self._game_index)
        if isinstance(call, Refusal) or not (call.action or call.tool == "exec"):
            await self.truths.settled(_MARGIN_SECONDS)
        if isinstance(call, Refusal):
            entry.refused = call.cause
            reply = self.broker.refuse(call.number)
        else:
            entry.tool = call.tool
            reply = await self._perform(call, entry)
        if self.over and self.ports.judge and self.broker.manifest.end:
            reply = await self._with_verdict(call.number, entry)
        await self._pace(arrived)
        entry.reply_ms = round((time.perf_counter() - arrived) * 1000, 3)
        try:
            await link.send(reply.message, send_seconds)
            # Where the verdict may not cross, nor may the time that the judge takes over it.
            if self.over and link is self.link:
                await self._judge(entry)
        finally:
            self._record(entry, reply, isinstance(call, Call) and call.action is not None)

    async def abort(self, ending: Literal["seconds", "abort"] = "abort", unsent: int = 0) -> None:
        """Tell the player, if it still listens, that the run is over."""
        if reply := self.broker.abort(ending, unsent):
            with suppress(AgentError):
                await self.link.send(reply.message, LAST_WORD_SECONDS)

    async def judge_out_of_time(self) -> None:
        """Judge a game whose player has been told that its time is up."""
        if self._awaits_judge:
            name = action_id(self._last_call + 1)
            entry = TruthEntry(actionId=name, party=self.link.party, game=self._game_index)
            await self._judge(entry)
            entry.status = self.status
            self.truths.add(entry, game_moved=False, is_last=True)

    def log(self, name: str, entry: Mapping[str, object]) -> None:
        self.journal.append(log_of(self.link.party, name), entry)

    def result(self) -> GameResult:
        spent = self.broker.spent
        return GameResult(
            success=self.status.success and self._ending != "abort",
            score=self.status.score,
            ended_by=self._ending,
            steps=spent.steps,
            refused_calls=spent.refused_calls,
            ticks=self.broker.tick,
            tokens=spent.tokens,
            fault=self._fault,
            answer=self.broker.final_answer,
            start_time=self.ports.control.facts().start_time,
            deal=self.truths.deal(),
        )

    async def _judge(self, entry: TruthEntry) -> None:
        if self._awaits_judge and self.ports.judge:
            await self.truths.settled()
            verdict = await self.ports.judge(self.broker.final_answer)
            self._awaits_judge = False
            self.status = replace(self.status, success=verdict.success, score=verdict.score)
            entry.add_verdict(verdict)

    async def _with_verdict(self, number: int, entry: TruthEntry) -> Reply:
        try:
            await self._judge(entry)
        except FogboxError:
            await self.abort(unsent=number)
            raise
        return self.broker.with_verdict(self.status)

    async def _reset(self, seeds: Seeds, params: Params) -> str:
        return await self.ports.control.reset(seeds, params)

    async def _perform(self, call: Call, entry: TruthEntry) -> Reply:
        if call.tool in self._services:
            return await self._serve(call, entry)
        if call.action is None or self.status.done:
            return self.broker.answer(call)
        return await self._move(call, call.action)

    async def _serve(self, call: Call, entry: TruthEntry) -> Reply:
        served = await self._services[call.tool].serve(call, self)
        await self.truths.settled()
        if served.refused:
            entry.refused = served.refused
            return self.broker.refuse(call.number)
        if served.failed:
            entry.failed = served.failed
        if served.tokens:
            entry.tokens = served.tokens
        failed = served.failed is not None
        return self.broker.answer(call, output=served.output, tokens=served.tokens, failed=failed)

    async def _move(self, call: Call, action: Action) -> Reply:
        output = await self.ports.player.act(action)
        scene, status = await self._look()
        await self.truths.moved(action, scene)
        return self.broker.answer(call, (scene, status), output=output)

    async def _look(self) -> tuple[Scene, Status]:
        scene = await self.ports.player.observe()
        status = await self.ports.oracle.status()
        if not math.isfinite(status.score):
            raise GameError(f"The game gave the score {status.score}, which is not a number")
        self.status = status
        if scene.fault:
            self._outlive(GameError(scene.fault), status.done)
        return scene, self.status

    def _outlive(self, fault: GameError, has_result: bool) -> None:
        if not (has_result and self.outlives_faults):
            raise fault
        self._fault = self._fault or str(fault)

    async def _pace(self, arrived: float) -> None:
        if pace := self.broker.manifest.time.pace_ms / 1000:
            elapsed = time.perf_counter() - arrived
            await asyncio.sleep(math.ceil(elapsed / pace) * pace - elapsed)

    def _record(self, entry: TruthEntry, reply: Reply, game_moved: bool) -> None:
        entry.status = self.status
        if reply.withheld:
            entry.withheld = list(reply.withheld[:100])
        self.truths.add(entry, game_moved, self.over)
        if self.on_progress:
            spent = self.broker.spent
            self.on_progress(Progress(spent.steps, self.status.score, spent.tokens))
