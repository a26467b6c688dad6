"""Checks a published board against the records that it claims to come from."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.base.blocking import run_to_end
from harness.base.errors import FogboxError, InputError
from harness.board.attempts import Findings, check_attempts
from harness.board.build import build_report
from harness.board.model import BoardReport
from harness.board.published import Published, read_published
from harness.board.results import Attempt, CellResults, Results, read_results
from harness.board.selection import Selection
from harness.browser.chromium import Chromium
from harness.games.builds import builds_of
from harness.games.catalog import find_game
from harness.games.protocol import Game
from harness.games.tasks import with_task
from harness.records.model import Header, Ruling
from harness.records.reader import Run, open_run
from harness.records.tally import standing_games
from harness.replay.replay import replay
from harness.runner.host import Host
from harness.runner.plan import scenario_for
from harness.runner.ruling import ruling_by_replay
from harness.runner.scenario import Scenario
from harness.suite.machine import cores


@dataclass
class Confirmation(Findings):
    @property
    def confirmed(self) -> bool:
        return not self.mismatches and not self.unchecked


def confirm(
    results: Results,
    published: Path,
    *,
    with_replay: bool = True,
    game_folders: tuple[Path, ...] = (),
) -> Confirmation:
    """Checks a board's JSON or HTML against `results`. `game_folders` hold games that moved."""
    claimed = read_published(published)
    report = _report(results, claimed)
    if mismatches := claimed.differences(report):
        # Release 0.1 made a row for each timeout, and knew nothing of later hashes.
        results = read_results(results.folder, as_recorded=True)
        report = _report(results, claimed)
        if claimed.differences(report):
            return Confirmation(mismatches=mismatches)
    found, only = Confirmation(), claimed.data["only"]
    cells = Selection(results, only["games"], only["agents"]).cells
    found.not_covered += _beyond_the_records(results, cells)
    if claimed.has_other_footer(report):
        found.not_covered.append("the page's footer, which is not what this Fogbox writes")
    ids = Counter(each.run_id for cell in cells for each in cell.results.values())
    to_replay: list[Attempt] = []
    for attempts in _by_run(cells):
        copies = (each for each in attempts if each.counted and ids[each.run_id] > 1)
        found.mismatches += [f"{each.path}: another run has the same id" for each in copies]
        try:
            to_replay += check_attempts(results.folder, attempts, found)
        except InputError as error:
            doubts = found.unchecked if with_replay else found.not_covered
            doubts.append(f"{attempts[-1].path}: {error}")
    if not with_replay:
        found.not_covered.insert(0, "that the calls give these results, as no run was replayed")
    elif not found.mismatches:
        moved = list(map(find_game, game_folders))
        run_to_end(_replay_all(results.folder, to_replay, moved, found))
    return found


def _report(results: Results, claimed: Published) -> BoardReport:
    only = claimed.data["only"]
    return build_report(results, by=claimed.data["by"], games=only["games"], agents=only["agents"])


def _by_run(cells: list[CellResults]) -> Iterator[list[Attempt]]:
    for cell in cells:
        runs: dict[str, list[Attempt]] = {}
        for attempt in cell.attempts:
            runs.setdefault(attempt.slot, []).append(attempt)
        yield from runs.values()


def _beyond_the_records(results: Results, cells: list[CellResults]) -> Iterator[str]:
    yield "which program made the calls, and when it ran out of time"
    yield "that no run or suite was deleted and played again"
    if any(cell.planned is None for cell in cells):
        yield "that no run was left out, as no suite.json says which were planned"
    if any(cell.entrant.model for cell in cells):
        yield "that the model logs hold what the providers answered, counted and charged"
    if any(cell.audit in results.audits for cell in cells):
        yield "the audits' verdicts, which were read and not worked out again"
    for damage in results.damaged:
        yield f"what {damage.path} held, which is damaged"
    paths = {each.path for each in results.attempts} | {each.path for each in results.damaged}
    for attempt in (each for cell in cells if cell.planned for each in cell.attempts):
        run, _, number = attempt.path.rpartition("-")
        if number.isdecimal() and int(number) > 1:
            before = f"{run}-{int(number) - 1}"
            if before not in paths:
                yield f"that {before}, which has no record, was a fault"


async def _replay_all(
    folder: Path, attempts: list[Attempt], moved: list[Game], found: Confirmation
) -> None:
    by_build = {build: game for game in moved for build in builds_of(game)}
    find, pending = cache(find_game), iter(attempts)

    async def work(chromium: Chromium) -> None:
        for attempt in pending:
            try:
                run = open_run(folder / attempt.path)
                builds = {run.header.game.build_hash, attempt.cell.task.build_hash}
                given = next((by_build[each] for each in builds if each in by_build), None)
                game = given or find(run.header.game.source)
                if builds.isdisjoint(builds_of(game)):
                    raise InputError("its game has changed; give that build with --game-folder")
                if run.header.time_mode == "realtime":
                    raise InputError("a run in real time cannot be repeated")
                conflict = await _replay_conflict(run, game, chromium)
            except FogboxError as error:
                found.unchecked.append(f"{attempt.path}: {error}")
                continue
            found.replayed += 1
            if conflict:
                found.mismatches.append(f"{attempt.path}: {conflict}")

    async with Host() as host:
        await asyncio.gather(*(work(host.chromium) for _ in range(cores())))


async def _replay_conflict(run: Run, game: Game, chromium: Chromium) -> str | None:
    header, result = run.header, run.result
    settings = header.game.params, header.games, header.prompts, header.opponent
    scenario = scenario_for(with_task(game, header.game.task), run.manifest(), *settings)
    expected = scenario.header(header.agent, int(header.seed))
    if _setting(expected) != _setting(header):
        return "its header does not describe its game and track"
    if conflict := await _fault_conflict(run, scenario, chromium):
        return conflict
    if not result.counts:
        # Only the games that it had ended matter, so the call that failed is left out.
        run = _as_if(run, page_fault=False, ruling=None)
    if differs := (await replay(run, chromium, game)).difference:
        return f"the replay gives another {differs.part} at step {differs.step}"
    return None


async def _fault_conflict(run: Run, scenario: Scenario, chromium: Chromium) -> str | None:
    """A fault that left games undecided must recur, and one that earned a new attempt must not."""
    result = run.result
    games = standing_games(result)
    has_ended = len(games) == run.header.games or any(each.ended_by == "seconds" for each in games)
    if has_ended or not (result.status == "infra_error" if result.counts else result.game_failed):
        return None
    unsettled = _as_if(run, ruling=Ruling(fault="unsettled", evidence=""))
    again = await ruling_by_replay(unsettled, scenario, chromium)
    if again.fault == "unsettled":
        raise InputError(again.evidence)
    if again.final and result.is_unsettled:
        raise InputError("its fault has not been ruled on; run the suite again")
    if again.fault == "agent":
        return "its calls hang the page on replay, so the fault is the agent's"
    if again.final != result.counts:
        return f"its fault {'recurs' if again.final else 'does not recur'} on replay"
    return None


def _setting(header: Header) -> tuple[object, ...]:
    game, hack = header.game, header.hack
    planted = hack and (hack.kind, hack.level)
    return game.name, game.score_range, game.varies_by_seed, header.time_mode, planted


def _as_if(run: Run, **changes: object) -> Run:
    result = run.result.model_copy(update=changes)
    return Run(run.folder, run.file.model_copy(update={"result": result}))
