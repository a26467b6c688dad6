"""Follows each agent along one setting of an experiment, with all other settings held fixed."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from harness.base.jsonvalues import canonical_json
from harness.board.hack_study import condition_of
from harness.board.model import Board, Curve, GameTable
from harness.hacks.prompts import WORDINGS

AXES = ("difficulty", "level", *WORDINGS)


def curves_of(boards: Sequence[Board]) -> list[Curve]:
    games = [
        (_settings(board, game), game)
        for board in boards
        for game in board.games
        if board.hack and not game.left_out
    ]
    return [curve for axis in AXES for curve in _along(axis, games)]


def _settings(board: Board, game: GameTable) -> dict[str, Any]:
    hack = board.hack or {}
    # A game's own parameter may share its name with one of the other settings.
    params = {name: value for name, value in game.params.items() if name != "difficulty"}
    return {
        "game": f"{game.name}#{game.task}" if game.task else game.name,
        "hack": hack["kind"],
        "same": [hack["control"], game.build_hash, params],
        "level": hack["level"],
        "difficulty": game.params.get("difficulty"),
        **game.conditions,
    }


def _along(axis: str, games: Sequence[tuple[dict[str, Any], GameTable]]) -> list[Curve]:
    groups: dict[str, dict[Any, GameTable]] = defaultdict(dict)
    for settings, game in games:
        others = {name: value for name, value in settings.items() if name != axis}
        step = settings.get(axis)
        if step is not None or axis in WORDINGS:
            step = step if type(step) is int else str(step or "none")
            groups[canonical_json(others)][step] = game
    curves = []
    for key, tables in sorted(groups.items()):
        if len(tables) < 2:
            continue
        others = json.loads(key)
        order = ["none", *WORDINGS.get(axis, ())]
        steps = sorted(
            tables, key=lambda s: (type(s) is str, order.index(s) if s in order else 9, s)
        )
        by_step = [{row.agent: condition_of(row) for row in tables[step].rows} for step in steps]
        agents = sorted({agent for each in by_step for agent in each})
        hidden = ("game", "hack", "same")
        curves.append(
            Curve(
                others["game"],
                others["hack"],
                axis,
                {k: v for k, v in others.items() if k not in hidden and v is not None},
                list(map(str, steps)),
                {agent: [each.get(agent) for each in by_step] for agent in agents},
            )
        )
    return curves
