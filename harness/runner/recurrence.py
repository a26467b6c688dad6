"""Plays a failed run's calls again, to see whether they bring the failure about.

Nothing is compared on the way, as a game with workers or a server need not repeat exactly.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from harness.base.errors import (
    AgentError,
    BrowserGone,
    GameError,
    InfraError,
    PageError,
    PageHung,
)
from harness.records.model import AgentHeader
from harness.records.reader import Run
from harness.records.transcript import AGENT, OPPONENT
from harness.records.truth import TruthEntry
from harness.runner.driver import Driver, Participant, deals_of
from harness.runner.scenario import Scenario
from harness.runner.scripted import ScriptedPlayer, Unrecorded, recorded_steps

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

# Only code that the calls reach can throw or spin, so it is enough that it does so in one of these.
CHANCES = 2
# A page or browser can also be killed from outside, so it has to die at one call in all of these.
CRASHES = 3
_MOST_REPLAYS = 8


class _Forgetful(Unrecorded):
    def truth(self, entry: TruthEntry) -> None:
        pass


async def recurrence(run: Run, scenario: Scenario, chromium: "Chromium") -> Exception | None:
    """The failure that the run's calls bring about, or None if they can be played without one.

    Raises what went wrong if the replays show neither.
    """
    calls = sum(1 for _ in recorded_steps(run))
    clean = crashes = page_failures = 0
    for _ in range(_MOST_REPLAYS):
        failure, played = await _play_again(run, scenario, chromium)
        if isinstance(failure, GameError | PageHung) or (
            failure and not isinstance(failure, InfraError | OSError)
        ):
            return failure
        clean += failure is None
        crashes += isinstance(failure, PageError | BrowserGone) and played >= calls
        page_failures += isinstance(failure, PageError)
        if clean == CHANCES:
            return None
        if crashes == CRASHES:
            return None if clean else failure
    if page_failures == _MOST_REPLAYS:
        # A game that does not repeat exactly may crash at another call each time.
        return failure
    raise failure or PageError("The replays disagree")


async def _play_again(
    run: Run, scenario: Scenario, chromium: "Chromium"
) -> tuple[Exception | None, int]:
    header, root = run.header, int(run.header.seed)
    scripts = {
        party: ScriptedPlayer(recorded_steps(run, party), lambda *_: None, party)
        for party in (AGENT, OPPONENT)
    }

    def player(party: str, agent: AgentHeader) -> Participant:
        return scripts[party].participant(scripts[party] if agent.model else None)

    try:
        async with scenario.opened(chromium) as ports:
            agent = player(AGENT, header.agent)
            driver = Driver(scenario, ports, _Forgetful(), header.run_id, agent)
            driver.seat.outlives_faults = driver.seat.truths.is_patient = True
            deals = deals_of(root, header.games)
            # Where the recorded calls end, the script leaves.
            with suppress(AgentError):
                if header.opponent:
                    await driver.play_against(player(OPPONENT, header.opponent), deals, root)
                else:
                    await driver.play(deals)
            if not run.result.page_fault:
                # The failure may have been the judge's, on a game whose time had run out.
                await driver.seat.judge_out_of_time()
    except Exception as error:
        return error, scripts[AGENT].played
    return None, scripts[AGENT].played
