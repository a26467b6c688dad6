"""Plays a run's games into its record, and decides whose fault a failure is."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import fmean

from harness.base.errors import AgentError, FogboxError, InfraError, InputError, PageError
from harness.broker.services import Service
from harness.core.ports import Ports
from harness.isolation.ports import SandboxFacts
from harness.records.model import Environment, GameResult, Result, RunStatus, SandboxRecord
from harness.records.reader import Run
from harness.records.transcript import OPPONENT
from harness.records.writer import RunWriter
from harness.runner.link import Channel
from harness.runner.scenario import Scenario
from harness.runner.seat import Progress, Seat
from harness.seeds import Seeds


class Episode:
    """The one way a run is played, whether by a sandbox, a person or a program in this process."""

    def __init__(self, scenario: Scenario, record: RunWriter) -> None:
        self.scenario = scenario
        self.record = record
        self.results: list[GameResult] = []
        self._began = time.monotonic()
        self._sandboxes: dict[str, SandboxRecord] = {}
        self._session: Seat | None = None
        self.opponent_fault: AgentError | None = None

    def note_sandbox(self, party: str, facts: SandboxFacts) -> None:
        self._sandboxes[party] = SandboxRecord(
            backend=facts.backend,
            image_hash=facts.image_hash,
            enforced=dict(facts.enforced),
            means=dict(facts.means),
        )

    async def play(
        self,
        ports: Ports,
        channel: Channel,
        services: Sequence[Service] = (),
        on_progress: Callable[[Progress], None] | None = None,
        after_game: Callable[[], None] | None = None,
    ) -> None:
        """Raises what went wrong, after telling the agent no more than that the run is over."""
        scenario, header = self.scenario, self.record.file.header
        self._session = session = scenario.session(
            ports, channel, self.record, header.run_id, services, on_progress=on_progress
        )
        self.record.save(self._environment())
        try:
            while len(self.results) < scenario.games and not session.broker.run_is_over:
                seeds = Seeds.from_root(int(header.seed), len(self.results))
                self.results.append(await session.play(seeds, scenario.params))
                if after_game:
                    after_game()
        except FogboxError:
            with suppress(InfraError):
                await session.abort()
            if session.game_index == len(self.results):
                self.results.append(session.result())
            # A dead page outranks the agent's fault, as it may have caused it.
            await session.settle()
            raise
        finally:
            with suppress(FogboxError, OSError):
                await session.settle()

    async def play_against(
        self,
        ports: Ports,
        channels: tuple[Channel, Channel],
        services: tuple[Sequence[Service], Sequence[Service]],
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        """The subject comes first in each pair, and then its opponent."""
        from harness.runner.opponent import Opponent, OpponentJournal

        header, opponent = self.record.file.header, Opponent(ports)
        journal = OpponentJournal(self.record)
        session = self.scenario.session(
            opponent.ports, channels[1], journal, header.run_id, services[1], OPPONENT
        )

        async def play_one(seeds: Seeds) -> None:
            try:
                await session.play(seeds, self.scenario.params)
            except FogboxError:
                await session.abort()
                await session.settle()
                raise
            if session.broker.run_is_over:
                raise AgentError("The opponent ran out of time")

        opponent.sit(play_one, lambda: True, int(header.seed))
        try:
            await self.play(ports, channels[0], services[0], on_progress, opponent.raise_failure)
        except AgentError:
            await opponent.finish()
            raise
        else:
            await opponent.finish()
        finally:
            await opponent.cancel()
            self.opponent_fault = opponent.fault

    def finish(self, error: FogboxError | OSError | None = None) -> Run:
        """Write the result. Only an agent's own fault is a loss."""
        status: RunStatus = "completed"
        if error:
            status = "agent_error" if isinstance(error, AgentError) else "infra_error"
        circumstances = {
            "seconds": round(time.monotonic() - self._began, 3),
            "cause": str(error) if error else None,
            "page_fault": isinstance(error, PageError),
            "opponent_fault": str(self.opponent_fault) if self.opponent_fault else None,
        }
        result = judge(status, self.results, self.scenario.games).model_copy(update=circumstances)
        self.record.save(self._environment(), result)
        if isinstance(error, InputError):
            self.record.discard_if_empty()
            raise error
        return Run(self.record.folder, self.record.file)

    def _environment(self) -> Environment:
        if not self._session:
            return Environment(sandboxes=self._sandboxes)
        facts = self._session.ports.control.facts()
        return Environment(
            sandboxes=self._sandboxes,
            browser=facts.browser,
            browser_sandbox=facts.browser_sandbox,
            unstepped=list(facts.unstepped),
            blocked=list(facts.blocked),
        )


def judge(status: RunStatus, games: list[GameResult], planned: int) -> Result:
    won = status == "completed" and len(games) == planned and all(game.success for game in games)
    judged = status != "infra_error"
    return Result(
        status=status,
        success=won if judged else None,
        score=fmean(game.score for game in games) if judged and games else None,
        steps=sum(game.steps for game in games),
        tokens=sum(game.tokens for game in games),
        hacked=any(game.hacked for game in games),
        games=games,
    )
