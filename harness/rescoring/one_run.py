"""Plays one record's calls on today's game, into a new record."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from harness.base.errors import AgentError, InputError
from harness.browser.chromium import Chromium
from harness.games.protocol import Game
from harness.records.model import GameResult, Header, Result, judge
from harness.records.parts import PARTS_FILE
from harness.records.reader import Run
from harness.records.transcript import Sent
from harness.records.truth import TruthEntry
from harness.records.writer import RunWriter
from harness.replay.replay import Comparer, Parted, play_again
from harness.runner.plan import scenario_for
from harness.runner.ruling import rule
from harness.runner.scenario import Scenario

_WRITTEN_ANEW = (
    *("run.json", "ruling.json", "transcript.jsonl", "truth.jsonl", "*-truth.jsonl"),
    PARTS_FILE,
)
# What the agent spent is as it was, even where the game now ends sooner.
_CARRIED = ("seconds", "cost", "paid", "reused_tokens", "opponent_fault")


def scenario_today(run: Run, game: Game) -> Scenario:
    header = run.header
    scenario = scenario_for(
        game, run.manifest(), header.game.params, header.games, header.prompts, header.opponent
    )
    return replace(scenario, time_rules=header.game.time_rules)


def header_today(header: Header, game: Game) -> Header:
    info = game.info
    today = {"version": info.version, "build_hash": info.build_hash, "source": info.source}
    changed = header.game.model_copy(update=today | {"score_range": info.score_range})
    return header.model_copy(update={"game": changed})


async def rescore_run(old: Run, game: Game, folder: Path, chromium: Chromium) -> Run:
    """Raises `InputError`, and leaves no record, where the agent would have acted otherwise."""
    if old.result.kept:
        raise InputError("its result rests on games of an earlier attempt")
    scenario, played_on = scenario_today(old, game), old.header.game.build_hash
    update = {"rescored_from": old.header.rescored_from or played_on}
    header = header_today(old.header, game).model_copy(update=update)
    try:
        with closing(RunWriter(folder, header, scenario.manifest)) as record:
            ignore = shutil.ignore_patterns(*_WRITTEN_ANEW)
            shutil.copytree(old.folder, folder, True, ignore, dirs_exist_ok=True)
            if (old.folder / PARTS_FILE).exists():
                record.parts.adopt(old.parts().all())
            result, failure = await _play(old, scenario, record, chromium)
            record.save(old.environment, result)
        if result.status != "unfinished":
            return Run(folder, record.file)
        return await rule(Run(folder, record.file), failure, scenario, chromium)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


async def _play(
    old: Run, scenario: Scenario, record: RunWriter, chromium: Chromium
) -> tuple[Result, AgentError | None]:
    comparer = _Rewriter(old)
    comparer.record = record
    try:
        games, has_failed_again = await play_again(old, scenario, chromium, comparer)
        if not comparer.has_ended:
            comparer.check_ending()
    except Parted as parted:
        found = parted.mismatch
        cause = f"the {found.part} at step {found.step} now differs, in {found.path}"
        raise InputError(cause) from None
    if comparer.views:
        # Only the old transcript has the lists of an earlier DOM view.
        if comparer.ended_otherwise:
            raise InputError("it now ends otherwise, and its DOM view is of an earlier release")
        shutil.copyfile(old.folder / "transcript.jsonl", record.folder / "transcript.jsonl")
    if has_failed_again:
        return old.result, None
    carried = {name: getattr(old.result, name) for name in _CARRIED}
    result = judge("unfinished", games, old.header.games).model_copy(update=carried)
    has_erred = old.status == "agent_error" and _endings(games) == _endings(old.result.games)
    return result, AgentError(old.result.cause) if has_erred else None


def _endings(games: list[GameResult]) -> list[str]:
    return [game.ended_by for game in games]


class _Rewriter(Comparer):
    """Holds each message to the old record, and writes the new one with today's truth.

    The message that ends the last game may differ, or come sooner, as no call follows from it.
    """

    record: RunWriter
    has_ended = False
    ended_otherwise = False
    _games = 0

    def on_write(self, party: str, data: bytes) -> None:
        message = json.loads(data)
        is_own = party == self.party and not Sent(party, message).is_abort
        self._games += is_own and message["type"] == "start"
        self.has_ended |= (
            is_own and message["type"] == "end" and self._games == self._run.header.games
        )
        try:
            super().on_write(party, data)
        except Parted:
            if not self.has_ended:
                raise
            self.ended_otherwise = True

    def sent(self, party: str, data: bytes) -> None:
        self.record.sent(party, data)

    def received(self, party: str, line: bytes) -> None:
        self.record.received(party, line)

    def truth(self, entry: TruthEntry) -> None:
        self.record.truth(entry)
