"""Logs for Inspect AI: a `.eval` archive for each cell, with a sample for each run."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from harness.board.results import CellResults
from harness.export.calls import Answered, answered
from harness.export.chat import function_of
from harness.export.conversations import Asked, Requests
from harness.export.runs import ExportedRun
from harness.export.turn_pool import TurnPool
from harness.models.chat import Image, Turn
from harness.records.reader import Run
from harness.suite.identity import digest, identify

Json = dict[str, Any]

_SUMMARISED = ("id", "epoch", "input", "target", "scores", "metadata", "total_time", "uuid")
_STOP_REASONS = {"length": "max_tokens"}


def write_log(
    folder: Path, cell: CellResults, runs: Iterable[ExportedRun], with_truth: bool
) -> Path | None:
    """Holds the runs that count on a board. A cell with none has no log."""
    header, key = cell.header, digest(identify(cell.header))[:22]
    started = min((each.started_at for each in cell.attempts), default=header.started_at)
    task = re.sub(r"\W+", "-", f"{header.game.label} {header.track}", flags=re.ASCII)[:80]
    path = folder / f"{started[:19].replace(':', '-')}+00-00_{task.replace('_', '-')}_{key}.eval"
    summaries, seeds = [], dict[str, int]()
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for run in runs:
            if run.attempt.counted:
                position = seeds.setdefault(run.attempt.seed, len(seeds))
                index = position if run.attempt.seed_index is None else run.attempt.seed_index
                requests = Requests(run.record)
                sample = _sample(run, index + 1, requests, with_truth)
                name = f"samples/{sample['id']}_epoch_{sample['epoch']}.json"
                archive.writestr(name, requests.with_images(json.dumps(sample)))
                summaries.append({name: sample[name] for name in _SUMMARISED} | {"completed": True})
        if summaries:
            archive.writestr("summaries.json", json.dumps(summaries))
            archive.writestr("header.json", json.dumps(_header(cell, key, started, summaries)))
    if not summaries:
        path.unlink()
    return path if summaries else None


def _header(cell: CellResults, key: str, started: str, summaries: list[Json]) -> Json:
    header, ids = cell.header, sorted({each["id"] for each in summaries})
    spec = {
        **dict.fromkeys(("eval_id", "run_id", "task_id"), key),
        "created": started,
        "task": f"{header.game.label} on {header.track}",
        "task_args": header.game.params,
        "solver": header.agent.name,
        "model": header.agent.model or f"none/{header.agent.name}",
        "dataset": {"name": header.game.label, "samples": len(ids), "sample_ids": ids},
        "config": {"epochs": max(each["epoch"] for each in summaries)},
        "packages": header.versions,
        "metadata": {"fingerprint": header.fingerprint, "build_hash": header.game.build_hash},
    }
    scores = []
    for name in ("success", "score"):
        values = [each["scores"][name]["value"] for each in summaries if name in each["scores"]]
        if values:
            metrics = {"mean": {"name": "mean", "value": fmean(values)}}
            scores.append({"name": name, "scorer": name, "metrics": metrics})
    count = len(summaries)
    return {
        "version": 2,
        "status": "success",
        "eval": spec,
        "results": {"total_samples": count, "completed_samples": count, "scores": scores},
        "stats": {"started_at": started, "completed_at": cell.latest},
    }


def _sample(run: ExportedRun, number: int, requests: Requests, with_truth: bool) -> Json:
    record, attempt = run.record, run.attempt
    moment, goal = record.header.started_at, ""
    messages: list[Json] = []
    events: list[Json] = []
    pool = TurnPool()
    for step in answered(record):
        output = step.reply.message.get("output")
        if step.line is None:
            goal = goal or step.reply.message.get("goal", "")
            messages.append({"role": "user", "content": _seen(record, step)})
        elif step.known.tool != "model":
            messages += _exchange(record, step)
            call, answer = messages[-2]["tool_calls"][0], messages[-1]
            events.append({"event": "tool", **call, "result": answer["content"]})
        elif output:
            asked = requests.read(step.line, output)
            pool.add(asked.chat.turns)
            events.append(_model_event(record.header.agent.model or "", asked))
        if with_truth and (hidden := step.known.hidden_state):
            events.append({"event": "info", "source": "truth", "data": hidden.truth})
    turns, ranges = pool.arranged()
    for event, refs in zip((e for e in events if e["event"] == "model"), ranges, strict=True):
        event["input_refs"] = refs
    results = {"success": attempt.success, "score": attempt.score}
    ended = datetime.fromisoformat(moment) + timedelta(seconds=attempt.seconds)
    about = {"status": attempt.status, "steps": attempt.steps, "hacked": attempt.hacked}
    return {
        "id": number,
        "epoch": attempt.repeat + 1,
        "uuid": attempt.run_id,
        "input": goal,
        "target": "",
        "messages": messages,
        # A record keeps the order of events, and no time for each.
        "events": [event | {"timestamp": moment, "working_start": 0} for event in events],
        "events_data": {"messages": list(map(_message, turns)), "calls": []},
        "scores": {name: {"value": value} for name, value in results.items() if value is not None},
        "metadata": run.names() | about | ({"seed": attempt.seed} if with_truth else {}),
        "started_at": moment,
        "completed_at": ended.isoformat(),
        "total_time": attempt.seconds,
    }


def _exchange(run: Run, step: Answered) -> list[Json]:
    name, arguments = step.call or ("(not a call)", {"line": step.line and step.line.text})
    call = {"id": step.known.action_id, "function": name, "arguments": arguments}
    answer = {"tool_call_id": call["id"], "function": name, "content": _seen(run, step)}
    return [{"role": "assistant", "content": "", "tool_calls": [call]}, {"role": "tool", **answer}]


def _seen(run: Run, step: Answered) -> list[Json]:
    message = step.reply.message
    told = {name: message.get(name) for name in ("goal", "events", "output", "error")}
    told |= message["observation"] | {"screenshot": None}
    parts = [
        {"type": "text", "text": each if isinstance(each, str) else json.dumps({name: each})}
        for name, each in told.items()
        if each
    ]
    if frame := step.reply.frame:
        url = f"data:image/png;base64,{b64encode(run.frames.get(frame)).decode()}"
        parts.append({"type": "image", "image": url})
    return parts


def _model_event(model: str, asked: Asked) -> Json:
    answer = _message(asked.turns[-1])
    usage, finish = asked.output["usage"], asked.output["finish_reason"]
    return {
        "event": "model",
        "model": model,
        "input": [],
        "tools": [{"description": ""} | each for each in asked.chat.functions],
        "tool_choice": {"required": "any", "none": "none"}.get(
            asked.chat.tool_choice or "", "auto"
        ),
        "config": {},
        "output": {
            "model": model,
            "choices": [{"message": answer, "stop_reason": _STOP_REASONS.get(finish, finish)}],
            "usage": {
                "input_tokens": usage["prompt_tokens"],
                "output_tokens": usage["completion_tokens"],
                "total_tokens": usage["total_tokens"],
            },
        },
    }


def _message(turn: Turn) -> Json:
    parts = [
        {"type": "image", "image": part.url}
        if isinstance(part, Image)
        else {"type": "text", "text": part}
        for part in turn.parts
    ]
    message: Json = {"role": turn.role, "content": parts}
    for call in turn.calls:
        arguments = function_of(call)["arguments"]
        arguments = arguments if isinstance(arguments, dict) else {"unparsed": call.arguments}
        made = {"id": call.id, "function": call.name, "arguments": arguments}
        message.setdefault("tool_calls", []).append(made)
    if turn.answers:
        message |= {"tool_call_id": turn.answers.id, "function": turn.answers.name}
    return message
