"""One step of a run, read from its places: the call, the reply and what stayed on the host."""

import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.base.errors import InputError
from harness.records.frames import Frames
from harness.records.transcript import Received, Sent, read_call
from harness.records.truth import TruthEntry
from harness.viewer.folder import Folder
from harness.viewer.prompt import ModelExchange, read_exchange
from harness.viewer.timeline import LineAt, Timeline, TimelineStep

_PNG = b"\x89PNG\r\n\x1a\n"
_NOT_PERFORMED = {"refused", "unanswered"}
_NOTES = {"refused", "failed", "tokens", "reply_ms", "hack"}

Point = tuple[float, float]


@dataclass(frozen=True)
class Picture:
    """A frame, or the `fault` that keeps it from being shown."""

    name: str
    width: int = 0
    height: int = 0
    fault: str | None = None


@dataclass(frozen=True)
class Mark:
    """Where a call aimed, on the frame that the caller had. `box` is that of a clicked ref."""

    tool: str
    points: list[Point]
    box: list[float] | None = None


@dataclass
class Knowledge:
    """What the host knew. `truth` is as of step `since`, and `changed` names its new fields."""

    status: dict[str, Any] = field(default_factory=dict)
    truth: dict[str, Any] = field(default_factory=dict)
    changed: set[str] = field(default_factory=set)
    since: int | None = None
    revealed: list[Any] = field(default_factory=list)
    withheld: list[Any] = field(default_factory=list)
    notes: list[tuple[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Detail:
    step: TimelineStep
    line: str | None
    call: tuple[str, dict[str, Any]] | None
    message: dict[str, Any]
    earlier: dict[str, Any]
    before: Picture | None
    after: Picture | None
    mark: Mark | None
    exchange: ModelExchange | None
    host: Knowledge


def read_step(folder: Folder, timeline: Timeline, number: int, with_model: bool = True) -> Detail:
    step = timeline.steps[number]
    received = timeline.crossed(step.call)
    line = received.text if isinstance(received, Received) else None
    # A refused line is shown as it came: parsing would hide, say, a repeated key.
    call = read_call(line) if line and step.flags.isdisjoint(_NOT_PERFORMED) else None
    message = _message(timeline, step.message)
    before = timeline.steps[step.before].message if step.before is not None else None
    earlier = _message(timeline, before)
    asked = _logged(timeline, step.asked if with_model else None, "model")
    return Detail(
        step=step,
        line=line,
        call=call,
        message=message,
        earlier=earlier,
        before=_picture(folder, timeline, earlier),
        after=_picture(folder, timeline, message),
        mark=_mark(*call, earlier.get("observation", {})) if call else None,
        exchange=read_exchange(asked[-1]) if asked else None,
        host=_knowledge(timeline, number),
    )


def raw_lines(timeline: Timeline, number: int) -> bytes:
    """The step's lines in the record, with what they keep in parts put back."""
    step = timeline.steps[number]
    lines = [step.message.line()] if step.message else []
    if isinstance(call := timeline.crossed(step.call), Received):
        lines.insert(0, json.dumps({"from": call.party, "line": call.pieces}).encode() + b"\n")
    lines += [json.dumps(timeline.logged(place)).encode() + b"\n" for _, place in step.logs]
    return b"".join(lines)


def read_frame(folder: Folder, run: Path, name: str) -> bytes:
    frames = Frames(run)
    folder.file(frames.path(name))
    return frames.get(name)


def _message(timeline: Timeline, place: LineAt | None) -> dict[str, Any]:
    sent = timeline.crossed(place)
    return sent.message if isinstance(sent, Sent) else {}


def _logged(timeline: Timeline, number: int | None, log: str) -> list[dict[str, Any]]:
    logs = [] if number is None else timeline.steps[number].logs
    return [timeline.logged(place) for name, place in logs if name == log]


def _picture(folder: Folder, timeline: Timeline, message: dict[str, Any]) -> Picture | None:
    if "screenshot" not in (observation := message.get("observation", {})):
        return None
    name = str(observation["screenshot"])
    try:
        image = read_frame(folder, timeline.run.folder, name)
    except InputError as error:
        return Picture(name, fault=str(error).removeprefix(f"{timeline.run.folder}/"))
    if not image.startswith(_PNG) or len(image) < 24:
        return Picture(name, fault="The frame is not a PNG image")
    return Picture(name, *struct.unpack(">II", image[16:24]))


def _point(value: object) -> Point | None:
    match value:
        case {"x": int(x) | float(x), "y": int(y) | float(y)} if abs(x) < 1e6 and abs(y) < 1e6:
            return float(x), float(y)
    return None


def _mark(tool: str, args: dict[str, Any], seen: dict[str, Any]) -> Mark | None:
    path, nodes = args.get("path"), seen.get("dom")
    if points := list(filter(None, map(_point, path[:1000] if isinstance(path, list) else [args]))):
        return Mark(tool, points)
    for node in nodes if isinstance(nodes, list) and "ref" in args else ():
        match node:
            case {"ref": ref, "box": [int(x), int(y), int(w), int(h)]} if ref == args["ref"]:
                return Mark(tool, [(x + w / 2, y + h / 2)], [x, y, w, h])
    return None


def _fields(truth: object) -> dict[str, Any]:
    return truth if isinstance(truth, dict) else {"truth": truth}


def _knowledge(timeline: Timeline, number: int) -> Knowledge:
    step, host = timeline.steps[number], Knowledge()
    own, earlier = (
        next(map(TruthEntry.model_validate, _logged(timeline, each, "truth")), None)
        for each in (number, step.known)
    )
    now, then = (entry.hidden_state if entry else None for entry in (own, earlier))
    if hidden := now or then:
        host.truth = _fields(hidden.truth)
        host.revealed = [hidden.revealed] if hidden.declares_revealed else []
    if now is None:
        host.since = step.known
    elif then:
        before = _fields(then.truth)
        host.changed = {key for key, value in host.truth.items() if value != before.get(key)}
    if latest := own or earlier:
        host.status = vars(latest.status)
    if own:
        host.withheld, host.notes = own.withheld, list(own.as_json(_NOTES).items())
    others = [(log, place) for log, place in step.logs if log not in ("truth", "model")]
    host.notes += [(log, json.loads(place.line())) for log, place in others]
    return host
