"""Rescoring from Python: a folder's runs judged again by today's games, in a new folder."""

import asyncio
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from harness.base.blocking import run_to_end
from harness.base.errors import FogboxError, InputError
from harness.base.walk import walk
from harness.board.results import Attempt, read_results
from harness.games.catalog import find_game
from harness.games.protocol import Game
from harness.games.tasks import with_task
from harness.records.model import Header
from harness.records.reader import Run, open_run
from harness.rescoring.one_run import header_today, rescore_run
from harness.runner.host import Host
from harness.suite import folder as stored
from harness.suite.identity import audit_key
from harness.suite.machine import cores

GameOf = Callable[[Header], Game]


@dataclass
class Rescoring:
    """`runs` counts those that were rescored, and `changed` those whose result is now another."""

    out: str
    runs: int = 0
    changed: int = 0
    changes: list[dict[str, object]] = field(default_factory=list)
    not_rescored: list[dict[str, str]] = field(default_factory=list)


def rescore(
    folder: str | Path,
    out: str | Path,
    *,
    game_folders: Sequence[Path] = (),
    backend: str | None = None,
) -> Rescoring:
    """Only runs that count on a board are played. `game_folders` hold games that have moved."""
    results, new = read_results(folder), Path(out).expanduser().absolute()
    if new.resolve().is_relative_to(results.folder.resolve()):
        raise InputError(f"{out} is inside {folder}, which rescoring leaves as it is")
    if new.exists() and (not new.is_dir() or any(new.iterdir())):
        raise InputError(f"{out} is not empty; rescoring writes a new folder")
    game_of, found = _finder(game_folders), Rescoring(str(new))
    found.not_rescored = [each._asdict() for each in results.damaged]
    try:
        new.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write into {out}: {error.strerror}") from None
    for suite in _suite_folders(results.folder):
        _carry_suite(suite, new / suite.relative_to(results.folder), game_of)
    pending = (each for each in results.attempts if each.counted)

    async def work(host: Host) -> None:
        for attempt in pending:
            try:
                old = open_run(results.folder / attempt.path)
                place = new / (old.folder.name if attempt.path == "." else attempt.path)
                _note(
                    found,
                    attempt,
                    old,
                    await rescore_run(old, game_of(old.header), place, host.chromium),
                )
            except FogboxError as error:
                found.not_rescored.append({"path": attempt.path, "cause": str(error)})

    async def play_all() -> None:
        async with Host(backend) as host:
            await asyncio.gather(*(work(host) for _ in range(2 * cores())))

    run_to_end(play_all())
    found.changes.sort(key=lambda each: str(each["path"]))
    found.not_rescored.sort(key=lambda each: each["path"])
    return found


def _finder(game_folders: Sequence[Path]) -> GameOf:
    moved = {game.info.name: game for game in map(find_game, game_folders)}
    find = cache(find_game)
    return lambda header: with_task(
        moved.get(header.game.name) or find(header.game.source), header.game.task
    )


def _note(found: Rescoring, attempt: Attempt, old: Run, new: Run) -> None:
    before, after = (
        {
            "status": run.status,
            "success": run.success,
            "score": run.score,
            "games_won": sum(game.success for game in run.result.games),
        }
        for run in (old, new)
    )
    found.runs += 1
    if before != after:
        names = {"game": old.header.game.label, "agent": old.header.agent.name}
        found.changed += 1
        found.changes.append({"path": attempt.path, **names, "before": before, "after": after})


def _suite_folders(root: Path) -> Iterator[Path]:
    for folder, below, files in walk(root, lambda _: None):
        if stored.SUITE_FILE in files:
            below.clear()
            yield Path(folder)


def _carry_suite(old: Path, new: Path, game_of: GameOf) -> None:
    """With the same seeds and today's builds, so that `eval` plays just what is missing."""
    suite, cells = stored.read_suite(old), list[stored.Cell]()
    for name in ("runs", "audits"):
        (new / name).mkdir(0o700, parents=True)
    for cell in suite.cells:
        with suppress(InputError):
            header = header_today(cell.header, game_of(cell.header))
            if header.game.build_hash != cell.header.game.build_hash:
                game, control = header.game, header.hack.control if header.hack else None
                key = audit_key(
                    game.name, game.build_hash, game.params, control or header.fingerprint
                )
                cell = cell.model_copy(update={"header": header, "audit": key})
        cells.append(cell)
    for name in ("tracks", *{f"audits/{cell.audit}" for cell in cells}):
        if (old / name).is_dir():
            shutil.copytree(old / name, new / name)
    (new / stored.SUITE_FILE).touch(0o600)
    text = suite.model_copy(update={"cells": cells}).model_dump_json(indent=1)
    (new / stored.SUITE_FILE).write_text(text + "\n", encoding="utf-8")
