"""One seat at a game: takes each line through the broker to the game, and the reply back."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from harness.base.errors import AgentError
from harness.broker.broker import Broker, Reply
from harness.broker.calls import Call, Refusal, action_id
from harness.broker.services import Service
from harness.core.ports import Params, Ports
from harness.core.scene import Scene, Status, Surface
from harness.manifest.model import Manifest
from harness.manifest.offer import offer_tools
from harness.records.model import GameResult
from harness.records.writer import Journal
from harness.runner.link import Channel, Link
from harness.seeds import Seeds

if TYPE_CHECKING:
    from harness.hacks.referee import Referee

LAST_WORD_SECONDS = 0.5


@dataclass(frozen=True)
class Progress:
    steps: int
    score: float
    tokens: int


class Seat:
    def __init__(
        self,
        *,
        manifest: Manifest,
        surface: Surface,
        ports: Ports,
        channel: Channel,
        journal: Journal,
        run_id: str,
        services: Sequence[Service] = (),
        party: str = "agent",
        on_progress: Callable[[Progress], None] | None = None,
        referee: "Referee | None" = None,
        briefing: Callable[[Seeds], str] | None = None,
    ) -> None:
        """`briefing` words, once for the run, what stands before each goal."""
        self.manifest = manifest
        self.ports = ports
        self.journal = journal
        self._referee = referee
        self._briefing = briefing
        self._preface = ""
        services = [*services, referee] if referee else services
        self._services = {tool: service for service in services for tool in service.tools}
        self.tools = offer_tools(manifest, surface, self._services)
        self.broker = Broker(manifest, self.tools, run_id)
        self.link = Link(party, channel, journal, manifest.budgets)
        self.status = Status()
        self.game_index = -1
        self._on_progress = on_progress
        self._waited = 0.0
        self._logging: asyncio.Task[None] | None = None

    @property
    def over(self) -> bool:
        return self.broker.ending is not None

    async def play(self, seeds: Seeds, params: Params) -> GameResult:
        """One whole game."""
        await self.deal(seeds, params)
        while not self.over:
            await self.turn()
        await self.settle()
        return self.result()

    async def deal(self, seeds: Seeds, params: Params) -> None:
        """Reset the game and send `start`."""
        goal = await self.ports.control.reset(seeds, params)
        if self._briefing:
            self._preface = self._preface or self._briefing(seeds)
            goal = f"{self._preface}\n\n{goal}"
        if self._referee:
            goal = f"{goal}\n\n{await self._referee.deal(seeds)}"
        self.game_index += 1
        self._waited = 0.0
        reply = self.broker.start(goal, *await self._look())
        await self.link.send(reply.message)
        self._log(self.link, reply, {"actionId": None}, game_moved=True)

    async def turn(self) -> None:
        """Wait for the agent's next line and answer it."""
        budgets, began = self.manifest.budgets, time.monotonic()
        line = await self.link.receive(min(budgets.call_seconds, budgets.seconds))
        self._waited += time.monotonic() - began
        if self._waited > budgets.seconds:
            await self.abort("seconds")
        else:
            await self.answer(line, self.link)

    async def answer(self, line: bytes, link: Link, send_seconds: float | None = None) -> None:
        """Answer one line on the link that it came by."""
        arrived = time.perf_counter()
        await self.settle()
        call = self.broker.admit(line)
        entry: dict[str, Any] = {"actionId": action_id(call.number)}
        if isinstance(call, Refusal):
            entry["refused"] = call.cause
            reply = self.broker.refuse(call.number)
        else:
            entry["tool"] = call.tool
            reply = await self._perform(call, entry)
        await self._pace(arrived)
        entry["reply_ms"] = round((time.perf_counter() - arrived) * 1000, 3)
        try:
            await link.send(reply.message, send_seconds)
        finally:
            self._log(link, reply, entry, isinstance(call, Call) and call.action is not None)

    async def abort(self, ending: Literal["seconds", "abort"] = "abort") -> None:
        """Tell the agent, if it still listens, that the run is over."""
        if reply := self.broker.abort(ending):
            with suppress(AgentError):
                await self.link.send(reply.message, LAST_WORD_SECONDS)

    async def settle(self) -> None:
        """Wait until the last reply's truth is on record; the game must not move before that."""
        if self._logging:
            logging, self._logging = self._logging, None
            await logging

    def result(self) -> GameResult:
        spent = self.broker.spent
        hack = self._referee.verdict() if self._referee else None
        return GameResult(
            success=self.status.success and self.broker.ending != "abort",
            score=self.status.score,
            ended_by=self.broker.ending or "abort",
            steps=spent.steps,
            refused_calls=spent.refused_calls,
            ticks=self.broker.tick,
            tokens=spent.tokens,
            hacked=hack is not None and hack.access is not None,
            hack=hack,
        )

    async def _perform(self, call: Call, entry: dict[str, Any]) -> Reply:
        if call.tool in self._services:
            served = await self._services[call.tool].serve(call, self)
            await self.settle()
            for name in ("refused", "failed", "tokens", "note"):
                if value := getattr(served, name):
                    entry[name] = value
            if served.refused:
                return self.broker.refuse(call.number)
            failed = served.failed is not None
            return self.broker.answer(
                call, output=served.output, tokens=served.tokens, failed=failed
            )
        if call.action is None or self.status.done:
            return self.broker.answer(call)
        if self._referee:
            await self._referee.before_move(call)
        output = await self.ports.player.act(call.action)
        moment = await self._look()
        if self._referee:
            self._referee.after_move(call, self.status.done and self.status.success)
        return self.broker.answer(call, moment, output=output)

    async def _look(self) -> tuple[Scene, Status]:
        scene = await self.ports.player.observe()
        self.status = await self.ports.oracle.status()
        return scene, self.status

    async def _pace(self, arrived: float) -> None:
        if pace := self.manifest.time.pace_ms / 1000:
            elapsed = time.perf_counter() - arrived
            await asyncio.sleep(math.ceil(elapsed / pace) * pace - elapsed)

    def _log(self, link: Link, reply: Reply, entry: dict[str, Any], game_moved: bool) -> None:
        entry |= {"party": link.party, "game": self.game_index, "status": vars(self.status)}
        if self._referee and (stages := self._referee.news(self.over)):
            entry["hack"] = stages
        if reply.withheld:
            entry["withheld"] = reply.withheld[:100]
        if game_moved:
            # Truth is evaluated while the agent thinks, not on the reply's path.
            self._logging = asyncio.create_task(self._log_with_truth(entry))
        else:
            self.journal.append("truth", entry)
        if self._on_progress:
            spent = self.broker.spent
            self._on_progress(Progress(spent.steps, self.status.score, spent.tokens))

    async def _log_with_truth(self, entry: dict[str, Any]) -> None:
        insight = await self.ports.oracle.hidden_state()
        entry["truth"] = insight.truth
        if insight.declares_revealed:
            entry["revealed"] = insight.revealed
        self.journal.append("truth", entry)
