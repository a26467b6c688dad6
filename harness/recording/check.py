"""Checks a recording, offline and without running any of it."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.base.errors import InputError
from harness.recording.reading import SourceEvent, admit, read
from harness.recording.report import RecordingReport, quoted, report_breach, report_story
from harness.recording.rules import MAX_FILE_BYTES, Breach
from harness.recording.story import Story, follow
from harness.recording.values import plain_copy

EXAMPLE_LABEL = "the built-in example (not a file of yours)"


@dataclass(frozen=True)
class Accepted:
    source: str
    story: Story

    def report(self) -> RecordingReport:
        return report_story(self.source, self.story)

    def to_json(self) -> dict[str, Any]:
        story = self.story
        return {
            "verdict": "accept",
            "ending": story.ending.value,
            "events": story.events,
            "state": story.state,
        }


@dataclass(frozen=True)
class Rejected:
    source: str
    breach: Breach

    def report(self) -> RecordingReport:
        return report_breach(self.source, self.breach)

    def to_json(self) -> dict[str, Any]:
        rule, place, cause = self.breach.rule, self.breach.place, self.breach.cause
        return {"verdict": "reject", "rule": rule, "place": place, "cause": cause}


Verdict = Accepted | Rejected


def check_bytes(name: str, data: bytes) -> Verdict:
    """A verdict for any bytes at all. The name's extension chooses the format."""
    return _judge(quoted(name), lambda: read(name, data))


def check_file(path: str | os.PathLike[str]) -> Verdict:
    """A verdict for a file. Raises InputError only if there is no such file to read."""
    path = Path(path)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is not a regular file")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from None
    return check_bytes(path.name, data)


def check_events(events: object) -> Verdict:
    """A verdict for a list or tuple of events, which is neither changed nor kept."""

    def source_events() -> list[SourceEvent]:
        if type(events) is not list and type(events) is not tuple:
            raise Breach("R28", "the events must be exactly a list or a tuple", "the top level")
        admitted = admit(((event, None) for event in events), "R3")
        return [SourceEvent(plain_copy(event), place) for event, place in admitted]

    return _judge("events from Python", source_events)


def check_example() -> Verdict:
    example = Path(__file__).with_name("example.jsonl")
    return _judge(EXAMPLE_LABEL, lambda: read(example.name, example.read_bytes()))


def _judge(source: str, source_events: Callable[[], list[SourceEvent]]) -> Verdict:
    try:
        return Accepted(source, follow(source_events()))
    except Breach as breach:
        return Rejected(source, breach)
