"""The one loop over a run's games. Callers differ in who makes the calls, and where replies go."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from harness.base.errors import AgentError
from harness.broker.broker import Broker
from harness.core.ports import Ports, SecondSeat
from harness.records.transcript import AGENT, OPPONENT
from harness.records.writer import Journal
from harness.runner.link import Channel, Departed, Link
from harness.runner.scenario import Scenario
from harness.runner.seat import Seat, Service
from harness.runner.workbench import CodeRunner, Workbench
from harness.seeds import Seeds


@dataclass(frozen=True)
class Participant:
    """Who makes one player's calls, what runs its code, and what answers for its model.

    `on_departure` may raise a fault of the host's that made the player leave.
    """

    channel: Channel
    start_workbench: Callable[[], Awaitable[CodeRunner]]
    model: Service | None = None
    on_departure: Callable[[Seat], Awaitable[None]] | None = None


class Driver:
    """Plays the agent's games on open ports, beside an opponent's if there is one.

    The seats take strict turns, so a run with two agents repeats like any other. An opponent that
    has failed forfeits that game and each later one, at its first turn in it.
    """

    def __init__(
        self, scenario: Scenario, ports: Ports, journal: Journal, run_id: str, agent: Participant
    ) -> None:
        self._scenario = scenario
        self._journal = journal
        self._run_id = run_id
        self._host_failure: Exception | None = None
        self.opponent_fault: AgentError | None = None
        self.on_game_end: Callable[[], None] | None = None
        self._players: dict[Seat, Participant] = {}
        self.seat = self._seat(AGENT, agent, ports)

    async def play(self, deals: Iterable[Seeds]) -> None:
        for seeds in deals:
            try:
                await self._play_game(self.seat, seeds)
            finally:
                if self._host_failure and (games := self.seat.results):
                    # The opponent resigned only because the host failed it.
                    games[-1] = games[-1].model_copy(update={"success": False, "ended_by": "abort"})
                self._raise_host_failure()
            if self.on_game_end:
                self.on_game_end()
            if self.seat.broker.run_is_over:
                return

    async def play_against(self, opponent: Participant, deals: Iterable[Seeds], root: int) -> None:
        ports = self.seat.ports
        if not (second := ports.second_seat):
            raise TypeError("The game was opened without a second seat")
        seat = self._seat(OPPONENT, opponent, Ports(second, second, second))
        opposing = asyncio.create_task(self._oppose(seat, second, root))

        async def leave() -> None:
            # The opponent still hears how its games ended.
            await ports.control.close()
            await opposing
            self._raise_host_failure()

        try:
            await self.play(deals)
        except AgentError:
            await leave()
            raise
        else:
            await leave()
        finally:
            if opposing.cancel():
                with suppress(asyncio.CancelledError):
                    await opposing

    def _seat(self, party: str, player: Participant, ports: Ports) -> Seat:
        scenario = self._scenario
        services = [Workbench(player.start_workbench), *filter(None, [player.model])]
        tools = scenario.tools(has_model=player.model is not None)
        link = Link(party, player.channel, self._journal, scenario.manifest.budgets)
        broker = Broker(scenario.manifest, tools, self._run_id)
        seat = scenario.seat(broker, link, ports, self._journal, services)
        self._players[seat] = player
        return seat

    async def _play_game(self, seat: Seat, seeds: Seeds) -> None:
        try:
            await seat.play(seeds, self._scenario.params)
        except Departed:
            if on_departure := self._players[seat].on_departure:
                await on_departure(seat)
            raise

    async def _oppose(self, seat: Seat, second: SecondSeat, root: int) -> None:
        for index in count():
            if not await second.has_next_match():
                return
            seeds = Seeds.from_root(root, index)
            try:
                if self.opponent_fault or self._host_failure:
                    await second.reset(seeds, {})
                else:
                    await self._play_game(seat, seeds)
                    if seat.broker.run_is_over:
                        raise AgentError("The opponent ran out of time")
            except AgentError as error:
                self.opponent_fault = error
            except Exception as error:  # the agent must not be left waiting for a move
                self._host_failure = error
            await second.resign()

    def _raise_host_failure(self) -> None:
        """What went wrong on the host's side is no forfeit, and leaves the run without a result."""
        if self._host_failure:
            raise self._host_failure


def deals_of(root: int, games: int) -> Iterable[Seeds]:
    return (Seeds.from_root(root, index) for index in range(games))
