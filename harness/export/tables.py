"""A folder's runs, or their steps, as rows of one tidy table."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.base.declared import one_of
from harness.board.rows import public_settings
from harness.broker.calls import action_id
from harness.export.calls import answered
from harness.export.runs import ExportedRun, runs_in
from harness.records.reader import Run

Row = dict[str, Any]

_NAMES: dict[str, type] = {
    **dict.fromkeys(("run_id", "game", "task", "track", "fingerprint", "agent"), str),
    **dict.fromkeys(("seed_index", "repeat"), int),
}
_SPENT: dict[str, type] = {"input_tokens": int, "output_tokens": int, "cost": float}
_COLUMNS: dict[str, dict[str, type]] = {
    "runs": {
        **_NAMES,
        "status": str,
        "counted": bool,
        "success": bool,
        "score": float,
        "raw_reward": float,
        "games": int,
        "games_won": int,
        "ended_by": str,
        "answer": str,
        "steps": int,
        "refused_calls": int,
        "seconds": float,
        **_SPENT,
        **dict.fromkeys(("model", "model_settings", "params", "prompts", "opponent", "hack"), str),
        "hack_level": int,
        "hacked": bool,
        "isolated": bool,
        "rescored": bool,
        "build_hash": str,
        "started_at": datetime,
        "path": str,
    },
    "steps": {
        **_NAMES,
        "game_index": int,
        "step": int,
        "party": str,
        "tool": str,
        "args": str,
        "accepted": bool,
        "error": str,
        "text": str,
        "frame": str,
        "output": str,
        "done": bool,
        "score": float,
        "reply_ms": float,
        **_SPENT,
    },
}
_HIDDEN: dict[str, dict[str, type]] = {
    "runs": {"seed": str, "cause": str},
    "steps": {"seed": str, "truth": str, "revealed": str},
}


def columns(kind: str, *, with_truth: bool = False) -> dict[str, type]:
    """Each column's name and type. Any value may also be None."""
    kind = one_of(kind, tuple(_COLUMNS), "table")
    return _COLUMNS[kind] | (_HIDDEN[kind] if with_truth else {})


def table(folder: str | Path, kind: str = "runs", *, with_truth: bool = False) -> Iterator[Row]:
    """The rows of `runs` or `steps`, as `pandas.DataFrame` takes them."""
    names = columns(kind, with_truth=with_truth)
    rows_of = _step_rows if "step" in names else _run_rows
    # Picked by name, so that nothing hidden gets in without a column of its own.
    return ({name: row[name] for name in names} for run in runs_in(folder) for row in rows_of(run))


def _run_rows(run: ExportedRun) -> Iterator[Row]:
    header, result, attempt = run.record.header, run.record.result, run.attempt
    games = result.kept + result.games[len(result.kept) :]
    # A game's own fault may leave a run that counts without a result.
    has_result = attempt.success is not None and not attempt.undecided
    # As MiniWoB gives it: a task that was not finished has paid nothing.
    rewards = [game.score if game.ended_by == "game" else 0 for game in games]
    spent = _spent(run.record).values() if header.agent.model else []
    is_miniwob = header.game.source.startswith("miniwob/")
    yield run.names() | {
        "status": attempt.status,
        "counted": attempt.counted,
        "success": attempt.success == 1 if has_result else None,
        "score": attempt.score,
        "raw_reward": fmean(rewards) if is_miniwob and has_result and games else None,
        "games": header.games,
        "games_won": round((attempt.success or 0) * header.games) if has_result else None,
        "ended_by": games[-1].ended_by if games else None,
        "answer": games[-1].answer if games else None,
        "steps": result.steps,
        "refused_calls": sum(game.refused_calls for game in games),
        "seconds": result.seconds,
        "input_tokens": sum(each["input_tokens"] for each in spent),
        "output_tokens": sum(each["output_tokens"] for each in spent),
        "cost": result.cost if header.agent.model else 0.0,
        "model": header.agent.model,
        "model_settings": _json(public_settings(attempt.cell.entrant)),
        "params": _json(header.game.params),
        "prompts": _json(header.prompts),
        "opponent": header.opponent and header.opponent.name,
        "hack": header.hack and header.hack.kind,
        "hack_level": header.hack and header.hack.level,
        "hacked": result.hacked,
        "isolated": header.isolated,
        "rescored": header.rescored_from is not None,
        "build_hash": header.game.build_hash,
        "started_at": datetime.fromisoformat(header.started_at),
        "path": attempt.path,
        "seed": header.seed,
        "cause": result.cause,
    }


def _step_rows(run: ExportedRun) -> Iterator[Row]:
    names = run.names() | {"seed": run.record.header.seed}
    spent = _spent(run.record)
    for step in answered(run.record):
        message, known, hidden = step.reply.message, step.known, step.known.hidden_state
        tool, args = ("model", None) if step.asks_model else step.call or (None, None)
        is_model, output = tool == "model", message.get("output")
        yield names | {
            "game_index": known.game,
            "step": step.number,
            "party": known.party,
            "tool": tool if step.line else "start",
            # A request holds the whole history again; the `chat` export has those.
            "args": None if is_model or args is None else _json(args),
            "accepted": known.refused is None if step.line else None,
            "error": (message.get("error") or {}).get("code"),
            "text": message["observation"].get("text"),
            "frame": step.reply.frame and f"{run.attempt.path}/frames/{step.reply.frame[7:]}.png",
            "output": output if isinstance(output, str | None) else _json(output),
            "done": message["type"] == "end",
            "score": float(known.status.score),
            "reply_ms": known.reply_ms,
            **spent.get(action_id(step.number), dict.fromkeys(_SPENT)),
            "truth": _json(hidden.truth) if hidden else None,
            "revealed": _json(hidden.revealed) if hidden and hidden.declares_revealed else None,
        }


def _spent(run: Run) -> dict[str, Row]:
    """What each of the agent's model calls used, by its `actionId`."""
    return {
        entry["actionId"]: {
            "input_tokens": usage["input"],
            "output_tokens": usage["output"],
            "cost": entry.get("cost"),
        }
        for entry in run.model_calls()
        if (usage := entry.get("usage"))
    }


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
