"""What a person is shown (R30 to R32): labelled plain text, for a terminal or a page."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from harness.base.terminal import inert
from harness.recording.rules import MAX_REPORT_BYTES, Breach
from harness.recording.story import Ending, Story, ToldCall, ToldMessage
from harness.strictjson import JsonValue

_ENDINGS = {
    Ending.COMPLETED: "completed",
    Ending.INTERRUPTED: "interrupted, awaiting a person",
    Ending.FAILED: "failed",
}
_CAUTION = "Well formed. That proves neither who sent it, nor that it is true, nor that a call ran."
_COMPACTED = "Data is printed compactly, because indented it would take the report past 1 MiB."
_TOO_LARGE = "The recording is well formed, but its report would exceed 1 MiB and is not shown."


class Section(NamedTuple):
    label: str
    """One line. Recorded names in it are quoted."""
    text: str = ""


@dataclass(frozen=True)
class RecordingReport:
    """A verdict for a person to read: plain text, with control characters made visible."""

    sections: tuple[Section, ...] = ()
    error: str | None = None
    """Set, with no sections, when the report would be too large."""

    def text(self) -> str:
        # Recorded lines are indented, so that none can pass for a label.
        return self.error or "\n".join(
            label + (text and f":\n{text}".replace("\n", "\n  ")) for label, text in self.sections
        )


def report_breach(source: str, breach: Breach) -> RecordingReport:
    lines = (f"Rejected: {source}", f"Rule: {breach.rule}", f"Place: {breach.place}")
    return _report(map(Section, (*lines, f"Cause: {breach.cause}")))


def report_story(source: str, story: Story) -> RecordingReport:
    head = _report([Section(f"Accepted: {source}"), *_summary(story), *_timeline(story)])
    data = {"Final state (read-only, an unverified claim)": story.state}
    if "result" in story.last:
        data["Result (read-only, an unverified claim)"] = story.last["result"]
    for render, notes in ((_indented, []), (_compact, [Section(_COMPACTED)])):
        tail = _report([*notes, *(Section(label, render(value)) for label, value in data.items())])
        report = RecordingReport(head.sections + tail.sections)
        if len(report.text().encode()) < MAX_REPORT_BYTES:  # One byte is left for a last newline.
            return report
    return RecordingReport(error=_TOO_LARGE)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _report(sections: Iterable[Section]) -> RecordingReport:
    return RecordingReport(tuple(Section(inert(label), inert(text)) for label, text in sections))


def _summary(story: Story) -> Iterator[Section]:
    first, last = story.first, story.last
    yield Section(_CAUTION)
    yield Section(f"Ending: {_ENDINGS[story.ending]}")
    parent = f", after {quoted(first['parentRunId'])}" if "parentRunId" in first else ""
    yield Section(f"Run: {quoted(first['runId'])} in thread {quoted(first['threadId'])}{parent}")
    yield Section(f"Events: {story.events}")
    yield Section(f"Steps: {story.steps}")
    if story.ending is Ending.FAILED:
        code = f" (code {quoted(last['code'])})" if "code" in last else ""
        yield Section(f"Recorded reason{code}", last["message"])
        yield Section(f"Open steps: {len(story.open_steps)}")
        yield from (Section(f"Step {quoted(name)} (open)") for name in story.open_steps)
        yield Section(f"Open proposals: {len(story.open_proposals)}")
    for interrupt in story.interrupts:
        label = f"Interrupt {quoted(interrupt['id'])}, reason {quoted(interrupt['reason'])}"
        if "toolCallId" in interrupt:
            label += f", about {quoted(interrupt['toolCallId'])}"
        yield Section(label, interrupt.get("message", ""))
    if story.interrupts:
        yield Section("No decision is taken or sent, and the run may not be resumable.")


def _timeline(story: Story) -> Iterator[Section]:
    for item in story.timeline:
        name = "" if item.name is None else f" {quoted(item.name)}"
        partial = " (partial)" if item.open else ""
        if isinstance(item, ToldMessage):
            yield Section(f"Message {quoted(item.id)} from {item.role}{name}{partial}", item.text)
        else:
            yield Section(f"Proposal {quoted(item.id)} to call{name}{partial}", item.text)
        if isinstance(item, ToldCall) and item.result is not None:
            yield Section("Its result (an unverified claim)", item.result)


def _indented(value: JsonValue) -> str:
    """Indented JSON, cut off past the report's limit, where the compact form takes over."""
    pieces, length = [], 0
    for piece in json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(value):
        pieces.append(piece)
        length += len(piece)
        if length > MAX_REPORT_BYTES:
            break
    return "".join(pieces)


def _compact(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
