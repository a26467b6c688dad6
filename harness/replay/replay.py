"""Plays a record's calls again, and compares every message, frame and truth with it."""

import hashlib
import json
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.blocking import run_to_end
from harness.browser.chromium import Chromium
from harness.difference import first_difference
from harness.errors import InputError, PageError
from harness.games.catalog import find_game
from harness.games.ports import Game
from harness.records.model import GameResult
from harness.records.reader import Run
from harness.records.transcript import Sent
from harness.replay.puppet import Puppet, opened
from harness.replay.script import is_abort, recorded_steps
from harness.runner.episode import judge
from harness.runner.plan import Contest
from harness.seeds import Seeds

_JUDGED = ("actionId", "status", "truth", "revealed")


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
    contest = Contest(game, run.manifest(), header.game.params, header.games)
    comparer, difference, page_fault = _Comparer(run), None, False
    try:
        comparer.compare("header", header.fingerprint, contest.fingerprint, "fingerprint")
        comparer.finish(await _play(run, contest, chromium, comparer))
    except _Parted as parted:
        difference = parted.mismatch
    except PageError:
        if not run.result.page_fault:
            raise
        page_fault = True
    changed = game.info.build_hash != header.game.build_hash
    return Replay(not difference and not changed, comparer.steps, difference, changed, page_fault)


async def _play(
    run: Run, contest: Contest, chromium: Chromium, comparer: "_Comparer"
) -> list[GameResult]:
    header, results = run.header, list[GameResult]()
    scripted = ["exec", "model"] if header.agent.model else ["exec"]
    steps = recorded_steps(run)
    async with opened(contest, chromium) as ports:
        puppet = Puppet(contest, ports, comparer, comparer.on_write, header.run_id, scripted)
        session = puppet.session
        while len(results) < header.games and comparer.has_more():
            await puppet.begin(Seeds.from_root(int(header.seed), len(results)))
            while not session.over and (step := next(steps, None)):
                await puppet.play(step)
            results.append(session.result())
            if not session.over:
                break
    return results


class _Comparer:
    """A journal that, in place of writing, checks each entry against the record's next one."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._messages = (
            entry
            for entry in run.transcript()
            if isinstance(entry, Sent) and entry.party == "agent" and not is_abort(entry)
        )
        self._next = next(self._messages, None)
        self._truths = (e for e in run.log("truth") if e.get("party") in ("agent", "workbench"))
        self._checked_frame: str | None = None
        self.steps = 0

    def has_more(self) -> bool:
        return self._next is not None

    def on_write(self, party: str, data: bytes) -> None:
        message = json.loads(data)
        if name := message.get("receipt", {}).get("actionId"):
            self.steps = max(self.steps, int(name.removeprefix("action-")))
        if party != "agent":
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
        if log != "truth" or entry["party"] not in ("agent", "workbench"):
            return
        recorded = next(self._truths, None)
        # A crash or a failed page can come between a reply and its truth.
        if recorded is not None or self._run.status in ("completed", "agent_error"):
            self.compare("truth", _judged(recorded or {}), json.loads(json.dumps(_judged(entry))))

    def finish(self, results: list[GameResult]) -> None:
        self.compare("ending", "more messages" if self._next else "the end", "the end")
        recorded = self._run.result
        if recorded.status in ("completed", "agent_error"):
            replayed = judge(recorded.status, results, self._run.header.games)
            fields = {"success", "score", "hacked"}
            self.compare(
                "result", recorded.model_dump(include=fields), replayed.model_dump(include=fields)
            )

    def compare(self, part: str, recorded: Any, replayed: Any, *keys: str) -> None:
        if found := first_difference(recorded, replayed, keys):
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
