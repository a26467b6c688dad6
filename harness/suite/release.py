"""Lets a results folder of release 0.1 go on where it stopped, though some hashes have changed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import structlog

from harness.agents.load import Agent
from harness.base.errors import InputError
from harness.games.builds import builds_of
from harness.games.protocol import Game
from harness.isolation.cache import digest_of
from harness.manifest.fingerprint import fingerprint
from harness.manifest.model import Manifest
from harness.records.model import Header, RunFile
from harness.records.reader import read_stored
from harness.records.transcript import AGENT, OPPONENT
from harness.runner.scenario import Scenario
from harness.suite import folder as stored
from harness.suite.identity import Entrant, identify

# Not dom-assisted: the view of that release is no longer made, so its boards take no more runs.
_TRACKS = {
    "pure-vision": "b8d9698e3aa2d0d4e128d44b9f603874",
    "code-exec": "87107583e49b80be3d47adeecf2d2c8e",
}
_SANDBOX_PACKAGE = "7c23360f7dd5595b036e068740f9f0eca3a65a3993ec603659b71b693570f3e9"
_MODEL_AGENT = "sha256:293c57f50b7faa0fab92fac9c15422f6dfaa743d0ff1d7f7b652c76c8f761c5b"

log = structlog.get_logger()


def stock_track(out: Path, file: stored.SuiteFile, name: str, today: Manifest) -> Manifest:
    """A stock track as the folder has it, so that its runs and the new ones share a board."""
    headers, current = [cell.header for cell in file.cells], fingerprint(today)
    if any(header.fingerprint == current for header in headers):
        return today
    planted = today.hack and (today.hack.kind, today.hack.level)
    for header in headers:
        hack = header.hack
        control = hack.control if hack else header.fingerprint
        if control == _TRACKS.get(name) and (hack and (hack.kind, hack.level)) == planted:
            log.info("keeping the permissions that this folder began with", track=name)
            return read_stored(stored.manifest_path(out, header.fingerprint), Manifest)
    return today


def released_builds(file: stored.SuiteFile) -> set[str]:
    """The builds that the folder has only under the release's rules of time."""
    builds: dict[bool, set[str]] = {True: set(), False: set()}
    for game in (cell.header.game for cell in file.cells):
        builds[game.time_rules == 1].add(game.build_hash)
    return builds[True] - builds[False]


def with_folder_time(scenario: Scenario, released: set[str]) -> Scenario:
    """A game goes on under the rules that it began with, so that no row mixes two kinds of deal."""
    info = scenario.game.info
    if info.surface.kind != "browser" or not (released and released & builds_of(scenario.game)):
        return scenario
    _tell_of_time(info.name)
    return replace(scenario, time_rules=1)


@cache
def _tell_of_time(game: str) -> None:
    log.warning("keeping the date and time rules that this folder began with", game=game)


def renamed_hashes(
    out: Path, file: stored.SuiteFile, games: Iterable[Game], agents: Iterable[Agent]
) -> dict[str, str]:
    """The folder's old hashes with today's for the same game or agent. The first match holds."""
    builds = {cell.header.game.build_hash for cell in file.cells}
    found = {
        former: game.info.build_hash
        for game in games
        for former in (builds & builds_of(game)) - {game.info.build_hash}
    }
    for agent in agents:
        if agent.unpinned_hash and agent.unpinned_hash not in file.renamed:
            seats = _seats_of(file, agent.unpinned_hash)
            if seats and not _ran_on_another_image(out, seats, agent):
                found[agent.unpinned_hash] = agent.hash
    return found | file.renamed


def finished_rows(headers: list[Header], is_finished: Callable[[Header], bool]) -> list[Header]:
    """The headers, with the release's stock model agent in each row that it played to the end.

    Today's plays differently, so it continues no such row. It gets its own once runs are missing.
    """
    rows: dict[Entrant, list[int]] = {}
    for index, header in enumerate(headers):
        rows.setdefault(identify(header).entrant, []).append(index)
    chosen = list(headers)
    for row in rows.values():
        former = (_with_released_model_agent(headers[index]) for index in row)
        if any(_has_model_agent(headers[index]) for index in row) and all(map(is_finished, former)):
            for index in row:
                chosen[index] = _with_released_model_agent(headers[index])
    return chosen


def _has_model_agent(header: Header) -> bool:
    players = header.agent, header.opponent
    return any(player and player.scaffold == "stock model agent" for player in players)


def _with_released_model_agent(header: Header) -> Header:
    players = {"agent": header.agent, "opponent": header.opponent}
    return header.model_copy(
        update={
            role: player.model_copy(update={"hash": _MODEL_AGENT})
            for role, player in players.items()
            if player and player.scaffold == "stock model agent"
        }
    )


def _seats_of(file: stored.SuiteFile, agent_hash: str) -> list[tuple[stored.Cell, str]]:
    return [
        (cell, party)
        for cell in file.cells
        for party, player in ((AGENT, cell.header.agent), (OPPONENT, cell.header.opponent))
        if player and player.hash == agent_hash
    ]


def _ran_on_another_image(out: Path, seats: list[tuple[stored.Cell, str]], agent: Agent) -> bool:
    if not (image := agent.program.image):
        return False
    expected = f"sha256:{digest_of([image, _SANDBOX_PACKAGE])}"
    for cell, party in seats:
        for path in (out / "runs" / cell.folder).glob("*/run.json"):
            try:
                sandbox = read_stored(path, RunFile).environment.sandboxes.get(party)
            except InputError:
                continue
            if sandbox and sandbox.image_hash != expected:
                return True
    return False
