"""An index of a run: a step for each message sent, holding places in the files, not their text."""

import json
import reprlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from harness.base.errors import InputError
from harness.base.terminal import inert
from harness.broker.calls import action_id
from harness.records.exchanges import Exchange, exchanges
from harness.records.model_log import checked, with_request
from harness.records.parts import PARTS_FILE, PartReader
from harness.records.reader import Run, open_run
from harness.records.transcript import OPPONENT, Received, Sent, parse_entry, player_of, read_call
from harness.records.truth import TruthEntry
from harness.viewer.folder import Folder

_LABEL = 60
_MAX_DAMAGE = 20
_NOT_LOGS = {"transcript", Path(PARTS_FILE).stem}

Entry = TypeVar("Entry")


class LineAt(NamedTuple):
    path: Path
    offset: int

    def line(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return file.readline()


@dataclass(slots=True)
class TimelineStep:
    """A line and its reply, which is None if it never came. Numbers refer to other steps.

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
    parts: PartReader
    steps: list[TimelineStep] = field(default_factory=list)
    loose: list[tuple[str, LineAt]] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)

    def crossed(self, place: LineAt | None) -> Sent | Received | None:
        return parse_entry(json.loads(place.line()), self.parts) if place else None

    def logged(self, place: LineAt) -> dict[str, Any]:
        return with_request(json.loads(place.line()), self.parts)

    def outline(self) -> list[tuple[str, int, list[str]]]:
        return [(inert(step.label), step.game, sorted(step.flags)) for step in self.steps]


def read_timeline(folder: Folder, at: str) -> Timeline:
    """A damaged line is named and skipped. Only a damaged `run.json` raises."""
    return _Indexer(folder, open_run(folder.file(at, "run.json").parent)).read()


def _label(text: str) -> str:
    match read_call(text):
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
        self._timeline = Timeline(run, PartReader(partial(folder.file, run.folder, PARTS_FILE)))
        self._steps = self._timeline.steps
        self._games: Counter[str] = Counter()
        self._latest: dict[str, int] = {}
        self._by_action: dict[tuple[str, str], TimelineStep] = {}

    def read(self) -> Timeline:
        entries = self._entries("transcript", _transcript_entry)
        for exchange in exchanges(replace(entry, offset=at.offset) for at, entry in entries):
            if not exchange.ends_exec:
                self._add(exchange)
        names = {path.stem for path in self._timeline.run.folder.glob("*.jsonl")} | {"truth"}
        for name in sorted(names - _NOT_LOGS, key=lambda name: ("truth" not in name, name)):
            log = name.removeprefix(f"{OPPONENT}-")
            if log == "truth":
                self._attach_truth(name)
            else:
                self._attach_log(name, log)
        self._look_back()
        return self._timeline

    def _add(self, exchange: Exchange) -> None:
        party, call, reply = exchange.party, exchange.call, exchange.reply
        message = reply.message if reply else {}
        kind, is_inside = message.get("type", ""), party != player_of(party)
        is_model = exchange.accepted_tool == "model"
        label = "model" if is_model else _label(call.text) if call else kind
        if kind == "start":
            self._games[party] += 1
        elif kind == "exec":
            label = f"exec {' '.join(str(message.get('code'))[:_LABEL].split())}"
        elif label.startswith("exec") and reply and message.get("error") is None:
            label = "exec returns"
        step = TimelineStep(
            party=party,
            game=max(0, self._games[player_of(party)] - 1),
            label=f"{OPPONENT}: {label}" if party == OPPONENT else label,
            call=self._place(call),
            message=self._place(reply),
            before=self._latest.get(party) if call else None,
        )
        marks = {
            "unanswered": not reply,
            "inner": is_inside and kind != "exec",
            "start": kind == "start" and party != OPPONENT,
            "opponent": player_of(party) == OPPONENT,
            "end": kind == "end" and not is_inside,
            "event": message.get("events"),
            "error": message.get("error"),
        }
        step.flags = {name for name, holds in marks.items() if holds}
        if reply:
            # A track's receipts need not hold the number.
            counted = action_id(exchange.number) if exchange.number else None
            step.action_id = reply.action_id or counted
            self._by_action[party, step.action_id or f"{kind} {step.game}"] = step
            self._latest[party] = len(self._steps)
        self._steps.append(step)

    def _place(self, entry: Sent | Received | None) -> LineAt | None:
        path = self._timeline.run.folder / "transcript.jsonl"
        return LineAt(path, entry.offset) if entry else None

    def _attach_truth(self, name: str) -> None:
        for place, entry in self._entries(name, lambda value, _: TruthEntry.model_validate(value)):
            step = self._by_action.get((entry.party, entry.action_id or f"start {entry.game}"))
            marks = {
                "refused": entry.refused,
                "withheld": entry.withheld,
                "truth": entry.hidden_state,
                "hack": entry.hack,
            }
            self._attach(step, "truth", place, [flag for flag, holds in marks.items() if holds])

    def _attach_log(self, name: str, log: str) -> None:
        for place, entry in self._entries(name, checked):
            step = self._by_action.get((player_of(name), str(entry.get("actionId"))))
            # A model call that failed for good was never answered under its own number.
            if not step and log == "model" and self._steps and self._steps[-1].label == "model":
                step = self._steps[-1]
            self._attach(step, log, place, ["model"] if log == "model" else [])

    def _attach(self, step: TimelineStep | None, log: str, at: LineAt, flags: list[str]) -> None:
        (step.logs if step else self._timeline.loose).append((log, at))
        if step:
            step.flags.update(flags)

    def _look_back(self) -> None:
        asked: dict[str, int] = {}
        known: dict[str, int] = {}
        for number, step in enumerate(self._steps):
            seat = player_of(step.party)
            if seat in known and self._steps[known[seat]].game == step.game:
                step.known = known[seat]
            if "truth" in step.flags:
                step.flags.remove("truth")
                known[seat] = number
            if "model" in step.flags:
                asked[seat] = number
            step.asked = asked.get(seat)

    def _entries(
        self, name: str, parse: Callable[[Any, PartReader], Entry]
    ) -> Iterator[tuple[LineAt, Entry]]:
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
                    entry = parse(json.loads(line), self._timeline.parts)
                except (ValueError, TypeError, LookupError, RecursionError) as error:
                    self._note(f"{path.name}:{number}: damaged ({error})")
                except InputError as error:
                    self._note(f"{path.name}:{number}: {str(error).removeprefix(f'{run.folder}/')}")
                else:
                    yield place, entry

    def _note(self, damage: str) -> None:
        if len(self._timeline.damage) < _MAX_DAMAGE:
            self._timeline.damage.append(damage)


def _transcript_entry(value: object, parts: PartReader) -> Sent | Received:
    entry = parse_entry(value, parts)
    if isinstance(entry, Received):
        return entry
    receipt = entry.message.get("receipt", {})
    if not isinstance(receipt, dict) or not isinstance(receipt.get("actionId", ""), str):
        raise ValueError("not a receipt")
    return entry
