"""Writes the agent's side of a run as one recording, or as several linked ones."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness.base.errors import InputError
from harness.recording import rules
from harness.recording.retell import Event, Passage, retell
from harness.recording.rules import Format
from harness.recording.values import Size, measure
from harness.records.reader import open_run

# Room is kept for the last event. The bytes are held down so that the report, too, can be shown.
_ROOM = Size(rules.MAX_VALUES - 20, rules.MAX_TEXT_UNITS - 1000, rules.MAX_REPORT_BYTES * 3 // 4)
# Fixed words, because a run's recorded cause can quote the page or name the host's files.
_FAILURES = {
    "agent_error": "The agent crashed, hung or broke a limit.",
    "infra_error": "The infrastructure failed, so the run has no result.",
    "unfinished": "The run had not finished when it was exported.",
}
# What comes before, between and after the events.
_FRAMING = {
    Format.JSON: ("[\n", ",\n", "\n]\n"),
    Format.JSONL: ("", "\n", "\n"),
    Format.SSE: ("data: ", "\n\ndata: ", "\n\n"),
}
_line = json.JSONEncoder(separators=(",", ":")).encode


def export_run(
    folder: str | Path, out: str | Path = "exports", form: Format | str = Format.JSON
) -> list[Path]:
    """The files written, in order. A damaged record raises InputError and leaves none."""
    if form not in _FRAMING:
        raise InputError(f"The format must be json, jsonl or sse, not {form!r}")
    run, out = open_run(folder), Path(out).expanduser()
    header = run.header
    if not re.fullmatch(r"[0-9A-Za-z][\w-]{0,99}", header.run_id, re.ASCII):
        raise InputError(f"{run.folder / 'run.json'}: damaged (run_id cannot name a file)")
    about = {"game": header.game.label, "track": header.track, "fingerprint": header.fingerprint}
    recordings = _split(header.run_id, retell(run.transcript(), about), run.status)
    before, between, after = _FRAMING[Format(form)]
    try:
        out.mkdir(parents=True, exist_ok=True)
        staging = TemporaryDirectory(dir=out, prefix=".export-")
    except OSError as error:
        raise InputError(f"Cannot use {out} as the output folder: {error.strerror}") from None
    with staging:
        files = []
        for number, lines in enumerate(recordings, 1):
            files.append(Path(staging.name, f"{header.run_id}-{number:04}.{form}"))
            files[-1].write_bytes((before + between.join(lines) + after).encode())
        return [file.replace(out / file.name) for file in files]


def _split(run_id: str, passages: Iterable[Passage], status: str) -> Iterator[list[str]]:
    part, state = _Part(run_id, 1, {}), dict[str, Any]()
    for passage in passages:
        lines, size = _spell(passage.events)
        if not part.has_room_for(size):
            following = _Part(run_id, part.number + 1, state)
            yield part.finished({"continuedIn": following.id})
            part = following
        part.add(lines, size)
        state = passage.state
    yield part.finished({"status": status}) if status == "completed" else part.failed(status)


class _Part:
    def __init__(self, run_id: str, number: int, state: dict[str, Any]) -> None:
        self.number, self.id = number, f"{run_id}-{number:04}"
        self._ids = {"threadId": run_id, "runId": self.id}
        parent = {"parentRunId": f"{run_id}-{number - 1:04}"} if number > 1 else {}
        started = {"type": "RUN_STARTED", **self._ids, **parent}
        self._lines, self._size = _spell([started, {"type": "STATE_SNAPSHOT", "snapshot": state}])

    def has_room_for(self, size: Size) -> bool:
        return (
            self._size.values + size.values <= _ROOM.values
            and self._size.units + size.units <= _ROOM.units
            and self._size.bytes + size.bytes <= _ROOM.bytes
        )

    def add(self, lines: list[str], size: Size) -> None:
        self._lines += lines
        self._size.add(size)

    def finished(self, result: dict[str, str]) -> list[str]:
        return [*self._lines, _line({"type": "RUN_FINISHED", **self._ids, "result": result})]

    def failed(self, status: str) -> list[str]:
        error = {"type": "RUN_ERROR", "message": _FAILURES[status], "code": status}
        return [*self._lines, _line(error)]


def _spell(events: list[Event]) -> tuple[list[str], Size]:
    """The events as ASCII lines, and their size with the bytes counted as written."""
    lines, size = [_line(event) for event in events], measure(events, rules.MAX_DEPTH + 1)
    return lines, Size(size.values - 1, size.units, sum(map(len, lines)))
