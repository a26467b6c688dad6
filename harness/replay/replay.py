"""Plays a record's calls again, and compares every message, frame and truth with it."""

import hashlib
import json
from base64 import b64decode
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from harness.base.blocking import run_to_end
from harness.base.difference import first_difference
from harness.base.errors import AgentError, FogboxError, GameError, InputError, PageError
from harness.browser.chromium import Chromium
from harness.games.builds import builds_of
from harness.games.catalog import find_game
from harness.games.protocol import Game
from harness.games.tasks import with_task
from harness.manifest.views import has_earlier_view
from harness.records.model import AgentHeader, GameResult, judge
from harness.records.reader import Run
from harness.records.tally import with_totals
from harness.records.transcript import AGENT, OPPONENT, Sent, player_of
from harness.records.truth import TruthEntry
from harness.replay.recorded_views import RecordedViews, without_view
from harness.runner.driver import Driver, Participant, deals_of
from harness.runner.host import Host
from harness.runner.plan import scenario_for
from harness.runner.ruling import void_if_out_of_range
from harness.runner.scenario import Scenario
from harness.runner.scripted import ScriptedPlayer, Unrecorded, recorded_steps

_HIDDEN = {"truth", "revealed", "judge_truth"}
_JUDGED = {"action_id", "status", "hack", *_HIDDEN}


@dataclass(frozen=True)
class Mismatch:
    """Where a replay first differs. `step` is the number in the `actionId`, and 0 for `start`."""

    step: int
    part: str
    path: str
    recorded: str
    replayed: str


@dataclass(frozen=True)
class Replay:
    identical: bool
    steps: int
    difference: Mismatch | None
    build_changed: bool
    page_fault: bool
    # False for the DOM lists of an earlier view, which can only be taken from the record.
    lists_compared: bool = True


class Parted(Exception):
    """Ends a replay at its first difference."""

    def __init__(self, mismatch: Mismatch) -> None:
        self.mismatch = mismatch


def replay_run(run: Run, game_folder: Path | None = None, backend: str | None = None) -> Replay:
    async def with_own_browser() -> Replay:
        async with Host(backend) as host:
            return await replay(run, host.chromium, find_game(game_folder) if game_folder else None)

    return run_to_end(with_own_browser())


async def replay(run: Run, chromium: Chromium, game: Game | None = None) -> Replay:
    """Play a record again. `game` stands in for the recorded one where that has moved."""
    header = run.header
    game = with_task(game or find_game(header.game.source), header.game.task)
    scenario = scenario_for(
        game, run.manifest(), header.game.params, header.games, header.prompts, header.opponent
    )
    scenario = replace(scenario, time_rules=header.game.time_rules)
    comparer, difference, page_fault = Comparer(run), None, False
    try:
        comparer.compare("header", header.fingerprint, scenario.fingerprint, "fingerprint")
        results, page_fault = await play_again(run, scenario, chromium, comparer)
        comparer.finish(results)
    except Parted as parted:
        difference = parted.mismatch
    changed = header.game.build_hash not in builds_of(game)
    identical, lists_compared = not difference and not changed, not comparer.views
    return Replay(identical, comparer.steps, difference, changed, page_fault, lists_compared)


async def play_again(
    run: Run, scenario: Scenario, chromium: Chromium, comparer: "Comparer"
) -> tuple[list[GameResult], bool]:
    """The games' results, and whether the game failed again as it did on record."""
    header, root, recorded = run.header, int(run.header.seed), run.result
    results, has_failed = list[GameResult](), False
    # A deal that failed left no message.
    has_ended = [game for game in recorded.games if game.ended_by != "abort"]
    failed_deal = len(has_ended) if recorded.counts and recorded.game_failed else None
    deals = takewhile(
        lambda _: comparer.has_more() or len(results) == failed_deal, deals_of(root, header.games)
    )
    try:
        async with scenario.opened(chromium) as ports:
            if has_earlier_view(scenario.manifest) and scenario.game.info.surface.kind == "browser":
                comparer.views = RecordedViews(run, ports.player)
            played = replace(ports, player=comparer.views or ports.player)
            agent = comparer.player(header.agent)
            driver = Driver(scenario, played, comparer, header.run_id, agent)
            results, driver.seat.truths.is_patient = driver.seat.results, True
            driver.seat.outlives_faults = any(game.fault for game in recorded.games)
            if header.opponent and comparer.opponent:
                await driver.play_against(comparer.opponent.player(header.opponent), deals, root)
            else:
                try:
                    await driver.play(deals)
                except AgentError:
                    if recorded.games and recorded.games[-1].ended_by == "seconds":
                        await driver.seat.judge_out_of_time()
    except AgentError:
        # Where the recorded calls end early, the script leaves as the agent did.
        pass
    except FogboxError as error:
        if not (recorded.game_failed and isinstance(error, GameError | PageError | InputError)):
            raise
        has_failed = True
    if results and recorded.games and recorded.games[-1].ended_by == "seconds":
        update = {
            "success": driver.seat.status.success,
            "score": driver.seat.status.score,
            "ended_by": "seconds",
        }
        results[-1] = results[-1].model_copy(update=update)
    return results, has_failed


def _with_tools_by_name(message: dict[str, Any]) -> dict[str, Any]:
    """A tool's wording and schema are Fogbox's own. The fingerprint holds what it allows."""
    match message.get("tools"):
        case list(tools):
            names = [tool.get("name") if isinstance(tool, dict) else tool for tool in tools]
            return message | {"tools": sorted(names, key=str)}
    return message


class Comparer(Unrecorded):
    """A journal that, in place of writing, checks each entry against the record's next one."""

    def __init__(self, run: Run, party: str = AGENT) -> None:
        self._run = run
        self.party = party
        self.opponent = (
            type(self)(run, OPPONENT) if run.header.opponent and party == AGENT else None
        )
        self._messages = (
            entry
            for entry in run.transcript()
            if isinstance(entry, Sent) and entry.party == party and not entry.is_abort
        )
        self._next = next(self._messages, None)
        self._truths = run.truths(party)
        self._checked_frame: str | None = None
        self.steps = 0
        self.views: RecordedViews | None = None

    def player(self, agent: AgentHeader) -> Participant:
        script = ScriptedPlayer(recorded_steps(self._run, self.party), self.on_write, self.party)
        return script.participant(script if agent.model else None)

    def has_more(self) -> bool:
        return self._next is not None

    def on_write(self, party: str, data: bytes) -> None:
        message = json.loads(data)
        if Sent(party, message).is_abort:
            return
        if name := message.get("receipt", {}).get("actionId"):
            self.steps = max(self.steps, int(name.removeprefix("action-")))
        if self.views:
            self.views.follow(party)
        if party != self.party:
            return
        recorded, self._next = self._next, next(self._messages, None)
        if recorded is None:
            self.compare("ending", "the page failed", "the page answered")
            return
        if image := message["observation"].get("screenshot"):
            digest = f"sha256:{hashlib.sha256(b64decode(image)).hexdigest()}"
            self.compare("frame", recorded.frame, digest, "observation", "screenshot")
            self._check_stored(digest)
            message["observation"]["screenshot"] = digest
        expected = without_view(recorded.message) if self.views else recorded.message
        self.compare("message", _with_tools_by_name(expected), _with_tools_by_name(message))

    def truth(self, entry: TruthEntry) -> None:
        if self.opponent and player_of(entry.party) == OPPONENT:
            self.opponent.truth(entry)
            return
        recorded = next(self._truths, None)
        if entry.truth_missing:
            # The replay is ending, for a cause that is reported in its place.
            return
        # A crash or a failed page can come between a reply and its truth.
        result = self._run.result
        if recorded or (result.counts and not (result.status == "completed" and result.cause)):
            judged = _JUDGED - _HIDDEN if recorded and recorded.truth_missing else _JUDGED
            replayed = json.loads(json.dumps(entry.as_json(judged)))
            self.compare("truth", recorded.as_json(judged) if recorded else {}, replayed)

    def check_ending(self) -> None:
        if self.opponent:
            self.opponent.check_ending()
        self.compare("ending", "more messages" if self._next else "the end", "the end")

    def finish(self, results: list[GameResult]) -> None:
        self.check_ending()
        header, recorded = self._run.header, self._run.result
        if recorded.counts:
            replayed = judge(recorded.status, results, header.games)
            if recorded.ruling:
                games = [void_if_out_of_range(game, header) for game in results]
                replayed = with_totals(header, recorded.model_copy(update={"games": games}))
            fields: Any = dict.fromkeys(("success", "score", "hacked"), True)
            fields["games"] = {"__all__": {"hack", "void"}}
            self.compare(
                "result", recorded.model_dump(include=fields), replayed.model_dump(include=fields)
            )

    def compare(self, part: str, recorded: Any, replayed: Any, *keys: str) -> None:
        if found := first_difference(recorded, replayed, keys):
            part = part if self.party == AGENT else f"{self.party}'s {part}"
            raise Parted(Mismatch(self.steps, part, found.path, found.left, found.right))

    def _check_stored(self, frame: str) -> None:
        try:
            if frame != self._checked_frame:
                self._run.frames.get(frame)
        except InputError as error:
            self.compare("frame", str(error), frame, "observation", "screenshot")
        self._checked_frame = frame
