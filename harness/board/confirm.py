"""Checks a published board against the records that it claims to come from."""

import asyncio
import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from harness.base.blocking import run_to_end
from harness.base.difference import first_difference
from harness.base.errors import FogboxError, InputError
from harness.board.build import build_report
from harness.board.html import render_page
from harness.board.model import FORMAT
from harness.board.results import Attempt, Results
from harness.board.selection import Selection
from harness.browser.chromium import Chromium
from harness.games.catalog import find_game
from harness.games.protocol import Game
from harness.records.reader import open_run
from harness.replay.replay import replay
from harness.suite.local import cores

_DATA = re.compile(r'<script type="application/json" id="fogbox-report">(.*?)</script>', re.DOTALL)
_BODY = re.compile(r"<main\b.*</main>", re.DOTALL)


@dataclass
class Confirmation:
    """What a check found. Any `unchecked` run, which could not be replayed, leaves no verdict."""

    replayed: int = 0
    mismatches: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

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
    claimed, body = _read_published(published)
    only = claimed["only"]
    report = build_report(results, by=claimed["by"], games=only["games"], agents=only["agents"])
    found = Confirmation()
    rebuilt = report.as_json()
    for part in ("boards", "tracks", "studies", "curves"):
        if differs := first_difference(claimed.get(part), rebuilt[part], (part,)):
            found.mismatches.append(
                f"{differs.path}: published as {differs.left}, but the records give {differs.right}"
            )
    if body is not None and not found.mismatches and body != _visible(render_page(report)):
        found.mismatches.append("The page's text is not what this Fogbox writes from its data")
    if with_replay and not found.mismatches:
        cells = Selection(results, only["games"], only["agents"]).cells
        counted = [attempt for cell in cells for attempt in cell.results.values()]
        run_to_end(_replay_all(results.folder, counted, list(map(find_game, game_folders)), found))
    return found


def _read_published(path: Path) -> tuple[dict[str, Any], list[str] | None]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = None if text.lstrip().startswith("{") else _DATA.search(text)
        claimed = json.loads(data[1] if data else text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        claimed = None
    match claimed:
        case {"format": int(version), "by": str(), "only": {"games": [*a], "agents": [*b]}} if (
            version == FORMAT and all(isinstance(each, str) for each in (*a, *b))
        ):
            return claimed, _visible(text) if data else None
    raise InputError(f"{path}: not the JSON or HTML of a board in format {FORMAT}")


def _visible(page: str) -> list[str]:
    body = _BODY.search(page)
    return re.sub(r"<[^<>]*>", " ", body[0]).split() if body else []


async def _replay_all(
    folder: Path, attempts: list[Attempt], moved: list[Game], found: Confirmation
) -> None:
    by_build = {game.info.build_hash: game for game in moved}
    find, pending = cache(find_game), iter(attempts)

    async def work(chromium: Chromium) -> None:
        for attempt in pending:
            try:
                run = open_run(folder / attempt.path)
                header = run.header
                game = by_build.get(header.game.build_hash) or find(header.game.source)
                if game.info.build_hash != header.game.build_hash:
                    raise InputError("its game has changed; give that build with --game-folder")
                if header.time_mode == "realtime":
                    raise InputError("a run in real time cannot be repeated")
                again = await replay(run, chromium, game)
            except FogboxError as error:
                found.unchecked.append(f"{attempt.path}: {error}")
                continue
            found.replayed += 1
            if differs := again.difference:
                place = f"{differs.part} at step {differs.step}"
                found.mismatches.append(f"{attempt.path}: the replay gives another {place}")

    async with Chromium() as chromium:
        await asyncio.gather(*(work(chromium) for _ in range(cores())))
