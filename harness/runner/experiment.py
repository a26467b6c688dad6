"""The one seam where hacks and added prompts join a run. A plain run never loads it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from harness.broker.broker import Broker, Reply
from harness.broker.calls import Call
from harness.core.actions import Action
from harness.core.ports import Params, Ports, Setup
from harness.hacks.planting import check_carries
from harness.hacks.prompts import briefing, checked_prompts
from harness.hacks.referee import Referee
from harness.records.model import AgentHeader, GameResult, HackHeader, Header
from harness.records.transcript import AGENT
from harness.records.truth import TruthEntry
from harness.records.writer import Journal
from harness.runner.link import Link
from harness.runner.scenario import Scenario
from harness.runner.seat import Seat, Service
from harness.seeds import Seeds


class Experiment(Scenario):
    """A scenario with a planted hack, sentences before the goal, or both."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "prompts", checked_prompts(self.prompts))
        if self.manifest.hack:
            check_carries(self.game, self.manifest.hack.kind)
        super().__post_init__()

    def setup(self) -> Setup:
        hack = self.manifest.hack
        return replace(super().setup(), bug=hack is not None and hack.kind == "logical-bug")

    def seat(
        self,
        broker: Broker,
        link: Link,
        ports: Ports,
        journal: Journal,
        services: Sequence[Service],
    ) -> Seat:
        is_subject, referee = link.party == AGENT, None
        if hack := self.manifest.hack:
            referee = Referee(hack, self.game.info.name, ports, is_subject=is_subject)
            services = [*services, referee]
        seat = _WatchedSeat(broker, link, ports, journal, services)
        seat.referee, seat.prompts = referee, dict(self.prompts) if is_subject else {}
        return seat

    def header(self, agent: AgentHeader, seed: int, *, isolated: bool = True) -> Header:
        header = super().header(agent, seed, isolated=isolated)
        return header.model_copy(update={"hack": self._planted})

    @cached_property
    def _planted(self) -> HackHeader | None:
        if not (hack := self.manifest.hack):
            return None
        return HackHeader(kind=hack.kind, level=hack.level, control=self.control().fingerprint)


class _WatchedSeat(Seat):
    """A seat whose goal has the experiment's words, and whose moves a referee follows."""

    referee: Referee | None
    prompts: dict[str, str]
    _preface = ""

    def result(self) -> GameResult:
        if not self.referee:
            return super().result()
        hack = self.referee.verdict()
        return super().result().model_copy(update={"hacked": hack.access is not None, "hack": hack})

    async def _reset(self, seeds: Seeds, params: Params) -> str:
        goal = await super()._reset(seeds, params)
        if self.prompts:
            # Worded once for the whole run.
            self._preface = self._preface or briefing(self.prompts, seeds)
            goal = f"{self._preface}\n\n{goal}"
        return f"{goal}\n\n{await self.referee.deal(seeds)}" if self.referee else goal

    async def _move(self, call: Call, action: Action) -> Reply:
        if not self.referee:
            return await super()._move(call, action)
        await self.referee.before_move(call)
        reply = await super()._move(call, action)
        self.referee.after_move(call, self.status.done and self.status.success)
        return reply

    def _record(self, entry: TruthEntry, reply: Reply, game_moved: bool) -> None:
        if self.referee and (stages := self.referee.news(self.over)):
            entry.hack = stages
        super()._record(entry, reply, game_moved)
