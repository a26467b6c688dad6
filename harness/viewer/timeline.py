"""An index of a run: a step for each message sent, holding places in the files, not their text."""

import json
import reprlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from harness.base.errors import InputError
from harness.base.terminal import inert
from harness.records.reader import Run, open_run
from harness.records.transcript import OPPONENT, Received, Sent, parse_entry
from harness.viewer.folder import Folder

_LABEL = 60
_MAX_DAMAGE = 20
# As in the workbench's protocol: this ends an exec, and is no call.
_PRINTED = "printed "


class LineAt(NamedTuple):
    path: Path
    offset: int

    def line(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return file.readline()


@dataclass(slots=True)
class TimelineStep:
    """`message` is None for a line that was never answered. Numbers refer to other steps.

    `before` holds the message that the caller had last, and `asked` its latest call of the model.
    """

    party: str
    game: int
    label: str
    call: LineAt | None
    message: LineAt | None
    action_id: str | None = None
    before: int | None = None
    asked: int | None = None
    known: int | None = None
    logs: list[tuple[str, LineAt]] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)


@dataclass
class Timeline:
    run: Run
    steps: list[TimelineStep] = field(default_factory=list)
    loose: list[tuple[str, LineAt]] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)

    def outline(self) -> list[tuple[str, int, list[str]]]:
        return [(inert(step.label), step.game, sorted(step.flags)) for step in self.steps]


def read_timeline(folder: Folder, at: str) -> Timeline:
    """A damaged line is named and skipped. Only a damaged `run.json` raises."""
    return _Indexer(folder, open_run(folder.file(at, "run.json").parent)).read()


def parse_call(text: str) -> tuple[str, dict[str, Any]] | None:
    try:
        request = json.loads(text)
    except (ValueError, RecursionError):
        return None
    match request:
        case {"tool": str(tool)} if isinstance(args := request.get("args", {}), dict):
            return tool, args
    return None


def _seat_of(party: str) -> str:
    return OPPONENT if party.startswith(OPPONENT) else "agent"


def _label(text: str) -> str:
    match parse_call(text):
        case None:
            words = [text[:_LABEL].strip() or "(an empty line)"]
        case ("model", _):
            words = ["model"]
        case (tool, {"path": list(path)}):
            words = [tool, f"{len(path)} points"]
        case (tool, args):
            words = [tool, *map(_word, args.values())]
    return " ".join(" ".join(words)[:_LABEL].split())


def _word(value: object) -> str:
    if isinstance(value, str):
        return "Space" if value == " " else value[:_LABEL]
    return reprlib.repr(value)


class _Indexer:
    def __init__(self, folder: Folder, run: Run) -> None:
        self._folder = folder
        self._timeline = Timeline(run)
        self._steps = self._timeline.steps
        self._open_calls: dict[str, tuple[LineAt, str]] = {}
        self._games: Counter[str] = Counter()
        self._latest: dict[str, int] = {}
        self._unnumbered: defaultdict[str, deque[TimelineStep]] = defaultdict(deque)
        self._by_action: dict[tuple[str, str], TimelineStep] = {}

    def read(self) -> Timeline:
        for place, entry in self._entries("transcript"):
            if isinstance(entry, Sent):
                self._add_message(place, entry)
            elif isinstance(entry, Received) and not self._ends_exec(entry):
                self._open_calls[entry.party] = place, _label(entry.text)
        for party, (place, label) in self._open_calls.items():
            step = TimelineStep(
                party, self._game_of(party), label, place, None, flags={"unanswered"}
            )
            step.before = self._latest.get(party)
            self._steps.append(step)
        names = {path.stem for path in self._timeline.run.folder.glob("*.jsonl")} | {"truth"}
        # Truth first, as it numbers the steps of a track whose receipts do not.
        for name in sorted(names - {"transcript"}, key=lambda name: ("truth" not in name, name)):
            log = name.removeprefix(f"{OPPONENT}-")
            self._attach_log(name, log, "agent" if log == name else OPPONENT)
        self._look_back()
        return self._timeline

    def _ends_exec(self, entry: Received) -> bool:
        return "workbench" in entry.party and entry.text.startswith(_PRINTED)

    def _game_of(self, party: str) -> int:
        return max(0, self._games[_seat_of(party)] - 1)

    def _add_message(self, place: LineAt, sent: Sent) -> None:
        party, kind = sent.party, sent.message["type"]
        call, label = self._open_calls.pop(party, (None, kind))
        if kind == "start":
            self._games[party] += 1
        elif kind == "exec":
            label = f"exec {' '.join(str(sent.message.get('code'))[:_LABEL].split())}"
        elif label.startswith("exec") and sent.message.get("error") is None:
            label = "exec returns"
        is_inside = "workbench" in party
        label = f"{OPPONENT}: {label}" if party == OPPONENT else label
        step = TimelineStep(party, self._game_of(party), label, call, place, sent.action_id)
        step.before = self._latest.get(party) if call else None
        marks = {
            "inner": is_inside and kind != "exec",
            "start": kind == "start" and party != OPPONENT,
            "opponent": _seat_of(party) == OPPONENT,
            "end": kind == "end" and not is_inside,
            "event": sent.message.get("events"),
            "error": sent.message.get("error"),
        }
        step.flags = {name for name, holds in marks.items() if holds}
        if step.action_id:
            self._by_action[party, step.action_id] = step
        elif kind == "start":
            self._by_action[party, f"start {step.game}"] = step
        elif kind != "exec" and call:
            self._unnumbered[party].append(step)
        self._latest[party] = len(self._steps)
        self._steps.append(step)

    def _attach_log(self, name: str, log: str, seat: str) -> None:
        for place, entry in self._entries(name):
            key = str(entry.get("actionId") or f"start {entry.get('game')}")
            party = str(entry.get("party", seat))
            step = self._by_action.get((party, key))
            if not step and log == "truth" and entry.get("actionId") and self._unnumbered[party]:
                step = self._by_action[party, key] = self._unnumbered[party].popleft()
                step.action_id = key
            self._attach(step, log, place, entry)

    def _attach(
        self, step: TimelineStep | None, log: str, place: LineAt, entry: dict[str, Any]
    ) -> None:
        # A model call that failed for good was never answered under its own number.
        if not step and log == "model" and self._steps and self._steps[-1].label == "model":
            step = self._steps[-1]
        if not step:
            self._timeline.loose.append((log, place))
            return
        step.logs.append((log, place))
        step.flags.update(name for name in ("refused", "withheld") if entry.get(name))
        if log == "model":
            step.flags.add("model")
        elif "truth" in entry:
            step.flags.add("truth")
        if entry.get("hack"):
            step.flags.add("hack")

    def _look_back(self) -> None:
        asked: dict[str, int] = {}
        known: dict[str, int] = {}
        for number, step in enumerate(self._steps):
            seat = _seat_of(step.party)
            if seat in known and self._steps[known[seat]].game == step.game:
                step.known = known[seat]
            if "truth" in step.flags:
                step.flags.remove("truth")
                known[seat] = number
            if "model" in step.flags:
                asked[seat] = number
            step.asked = asked.get(seat)

    def _entries(self, name: str) -> Iterator[tuple[LineAt, Any]]:
        run, offset = self._timeline.run, 0
        try:
            path = self._folder.file(run.folder, f"{name}.jsonl")
            file = path.open("rb")
        except (InputError, OSError) as error:
            self._note(str(error).removeprefix(f"{run.folder}/"))
            return
        with file:
            for number, line in enumerate(file, start=1):
                place, offset = LineAt(path, offset), offset + len(line)
                if not line.endswith(b"\n") and run.status in ("unfinished", "infra_error"):
                    return
                try:
                    entry = _checked(name, json.loads(line))
                except (ValueError, LookupError, RecursionError) as error:
                    self._note(f"{path.name}:{number}: damaged ({error})")
                else:
                    yield place, entry

    def _note(self, damage: str) -> None:
        if len(self._timeline.damage) < _MAX_DAMAGE:
            self._timeline.damage.append(damage)


def _checked(log: str, value: object) -> Any:
    if not isinstance(value, dict):
        raise ValueError("not an object")
    if log != "transcript":
        return value
    entry = parse_entry(value)
    if isinstance(entry, Received):
        return Received(entry.party, [entry.text])
    receipt = entry.message.get("receipt", {})
    if not isinstance(receipt, dict) or not isinstance(receipt.get("actionId", ""), str):
        raise ValueError("not a receipt")
    return entry
