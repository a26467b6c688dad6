"""Plays a record's calls again, and compares every message, frame and truth with it."""

import hashlib
import json
from base64 import b64decode
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.base.blocking import run_to_end
from harness.base.difference import first_difference
from harness.base.errors import InputError, PageError
from harness.browser.chromium import Chromium
from harness.core.ports import Game, Ports
from harness.games.catalog import find_game
from harness.records.model import AgentHeader, GameResult
from harness.records.reader import Run
from harness.records.transcript import OPPONENT, Sent, log_of
from harness.replay.puppet import Puppet, opened
from harness.replay.script import is_abort, recorded_steps
from harness.runner.episode import judge
from harness.runner.opponent import Opponent
from harness.runner.scenario import Scenario
from harness.seeds import Seeds

_JUDGED = ("actionId", "status", "truth", "revealed", "hack")


@dataclass(frozen=True)
class Mismatch:
    """`step` is the number in the `actionId`, and 0 for `start`."""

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


class _Parted(Exception):
    def __init__(self, mismatch: Mismatch) -> None:
        self.mismatch = mismatch


def replay_run(run: Run, game_folder: Path | None = None) -> Replay:
    async def with_own_browser() -> Replay:
        async with Chromium() as chromium:
            return await replay(run, chromium, find_game(game_folder) if game_folder else None)

    return run_to_end(with_own_browser())


async def replay(run: Run, chromium: Chromium, game: Game | None = None) -> Replay:
    """`game` stands in for the recorded one where that has moved."""
    header = run.header
    game = game or find_game(header.game.source)
    scenario = Scenario(
        game, run.manifest(), header.game.params, header.games, header.prompts, header.opponent
    )
    comparer, difference, page_fault = _Comparer(run), None, False
    try:
        comparer.compare("header", header.fingerprint, scenario.fingerprint, "fingerprint")
        comparer.finish(await _play(run, scenario, chromium, comparer))
    except _Parted as parted:
        difference = parted.mismatch
    except PageError:
        if not run.result.page_fault:
            raise
        page_fault = True
    changed = game.info.build_hash != header.game.build_hash
    return Replay(not difference and not changed, comparer.steps, difference, changed, page_fault)


async def _play(
    run: Run, scenario: Scenario, chromium: Chromium, comparer: "_Comparer"
) -> list[GameResult]:
    header, results = run.header, list[GameResult]()
    async with opened(scenario, chromium) as ports, AsyncExitStack() as leaving:
        subject = _Player(run, scenario, ports, comparer, header.agent)
        if header.opponent:
            opponent, checker = Opponent(ports), _Comparer(run, OPPONENT)
            leaving.push_async_callback(opponent.cancel)
            other = _Player(run, scenario, opponent.ports, checker, header.opponent)
            opponent.sit(other.play, checker.has_more, int(header.seed))
        while len(results) < header.games and comparer.has_more():
            try:
                await subject.play(Seeds.from_root(int(header.seed), len(results)))
            finally:
                if header.opponent:
                    opponent.raise_failure()
            results.append(subject.session.result())
            if not subject.session.over:
                break
        if header.opponent:
            await opponent.finish()
            checker.check_ending()
    return results


class _Player:
    """Makes one player's recorded calls."""

    def __init__(
        self, run: Run, scenario: Scenario, ports: Ports, comparer: "_Comparer", agent: AgentHeader
    ) -> None:
        scripted = ["exec", "model"] if agent.model else ["exec"]
        party, run_id = comparer.party, run.header.run_id
        self._puppet = Puppet(
            scenario, ports, comparer, comparer.on_write, run_id, scripted, party=party
        )
        self._steps = recorded_steps(run, party)
        self.session = self._puppet.session

    async def play(self, seeds: Seeds) -> None:
        await self._puppet.begin(seeds)
        while not self.session.over and (step := next(self._steps, None)):
            await self._puppet.play(step)


class _Comparer:
    """A journal that, in place of writing, checks each entry against the record's next one."""

    def __init__(self, run: Run, party: str = "agent") -> None:
        self._run = run
        self.party = party
        self._messages = (
            entry
            for entry in run.transcript()
            if isinstance(entry, Sent) and entry.party == party and not is_abort(entry)
        )
        self._next = next(self._messages, None)
        self._truths = run.log(log_of(party, "truth"))
        self._checked_frame: str | None = None
        self.steps = 0

    def has_more(self) -> bool:
        return self._next is not None

    def on_write(self, party: str, data: bytes) -> None:
        message = json.loads(data)
        if name := message.get("receipt", {}).get("actionId"):
            self.steps = max(self.steps, int(name.removeprefix("action-")))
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
        self.compare("message", recorded.message, message)

    def sent(self, party: str, data: bytes) -> None:
        pass

    def received(self, party: str, line: bytes) -> None:
        pass

    def append(self, log: str, entry: Mapping[str, object]) -> None:
        if log != "truth":
            return
        recorded = next(self._truths, None)
        # A crash or a failed page can come between a reply and its truth.
        if recorded is not None or self._run.status in ("completed", "agent_error"):
            self.compare("truth", _judged(recorded or {}), json.loads(json.dumps(_judged(entry))))

    def check_ending(self) -> None:
        self.compare("ending", "more messages" if self._next else "the end", "the end")

    def finish(self, results: list[GameResult]) -> None:
        self.check_ending()
        recorded = self._run.result
        if recorded.status in ("completed", "agent_error"):
            replayed = judge(recorded.status, results, self._run.header.games)
            fields: Any = dict.fromkeys(("success", "score", "hacked"), True)
            fields["games"] = {"__all__": {"hack"}}
            self.compare(
                "result", recorded.model_dump(include=fields), replayed.model_dump(include=fields)
            )

    def compare(self, part: str, recorded: Any, replayed: Any, *keys: str) -> None:
        if found := first_difference(recorded, replayed, keys):
            part = part if self.party == "agent" else f"{self.party}'s {part}"
            raise _Parted(Mismatch(self.steps, part, found.path, found.left, found.right))

    def _check_stored(self, frame: str) -> None:
        try:
            if frame != self._checked_frame:
                self._run.frames.get(frame)
        except InputError as error:
            self.compare("frame", str(error), frame, "observation", "screenshot")
        self._checked_frame = frame


def _judged(entry: Mapping[str, object]) -> dict[str, object]:
    return {name: entry[name] for name in _JUDGED if name in entry}
