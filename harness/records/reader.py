"""Opens a run's folder. A damaged file is an `InputError` that names the place."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from harness.base.errors import InputError
from harness.records.frames import Frames
from harness.records.model import (
    FORMAT,
    Environment,
    Fault,
    Header,
    Result,
    RunFile,
    RunStatus,
    SeparateRuling,
    Stored,
)
from harness.records.model_log import checked, with_request
from harness.records.parts import PARTS_FILE, PartReader
from harness.records.tally import with_totals
from harness.records.transcript import AGENT, Received, Sent, log_of, parse_entry
from harness.records.truth import TruthEntry

if TYPE_CHECKING:
    from harness.manifest.model import Manifest

RULING_FILE = "ruling.json"

Entry = TypeVar("Entry")
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Run:
    """A run's record, opened for reading."""

    folder: Path
    file: RunFile

    @property
    def header(self) -> Header:
        return self.file.header

    @property
    def environment(self) -> Environment:
        return self.file.environment

    @property
    def result(self) -> Result:
        return self.file.result

    @property
    def status(self) -> RunStatus:
        return self.result.status

    @property
    def success(self) -> bool | None:
        return self.result.success

    @property
    def score(self) -> float | None:
        return self.result.score

    @property
    def frames(self) -> Frames:
        return Frames(self.folder)

    def manifest(self) -> "Manifest":
        from harness.manifest.model import Manifest, Misfit

        try:
            return read_stored(self.folder / "manifest.json", Manifest)
        except Misfit as error:
            raise InputError(f"{self.folder / 'manifest.json'}: damaged ({error})") from None

    def parts(self) -> PartReader:
        return PartReader(lambda: self.folder / PARTS_FILE)

    def transcript(self) -> Iterator[Sent | Received]:
        return self._entries("transcript", partial(parse_entry, parts=self.parts()))

    def truths(self, player: str = AGENT) -> Iterator[TruthEntry]:
        return self._entries(log_of(player, "truth"), TruthEntry.model_validate)

    def log(self, name: str) -> Iterator[dict[str, Any]]:
        """A host-only log as plain JSON: `truth` or, where the run had one, `model`."""
        return self._log(name, with_request)

    def model_calls(self, player: str = AGENT) -> Iterator[dict[str, Any]]:
        """The model log without its long requests, which are most of the work of reading it."""
        return self._log(log_of(player, "model"), checked)

    def summary(self) -> dict[str, Any]:
        agent = self.environment.sandboxes.get("agent")
        return {
            "run": str(self.folder),
            **self.result.model_dump(mode="json"),
            "fingerprint": self.header.fingerprint,
            "game": self.header.game.name,
            "task": self.header.game.task,
            "track": self.header.track,
            "agent": self.header.agent.name,
            "backend": agent.backend if agent else None,
        }

    def _log(self, name: str, parse: Callable[..., Entry]) -> Iterator[Entry]:
        exists = name == "truth" or (self.folder / f"{name}.jsonl").exists()
        return self._entries(name, partial(parse, parts=self.parts())) if exists else iter(())

    def _entries(self, name: str, parse: Callable[[Any], Entry]) -> Iterator[Entry]:
        path = self.folder / f"{name}.jsonl"
        try:
            file = path.open("rb")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        with file:
            for number, line in enumerate(file, start=1):
                # A crash or a full disk may cut the last line short.
                if not line.endswith(b"\n") and (self.result.ruling or not self.result.counts):
                    return
                try:
                    yield parse(json.loads(line))
                except (ValueError, TypeError, RecursionError) as error:
                    raise InputError(f"{path}:{number}: damaged ({error})") from None


def open_run(folder: str | Path) -> Run:
    folder = Path(folder)
    if folder.name == "run.json":
        folder = folder.parent
    try:
        return Run(folder, read_run_file(folder, (folder / RULING_FILE).exists()))
    except InputError:
        if not (folder / "run.json").exists():
            raise InputError(f"{folder}: not a run's folder, as it has no run.json") from None
        raise


class _RulingFile(Stored):
    """A ruling that lies beside `run.json`, as in the results folders of release 0.1."""

    format: Literal[1] = 1
    status: Literal["agent_error", "infra_error"]
    cause: str


def read_run_file(folder: str | Path, has_ruling_file: bool) -> RunFile:
    """A run's `run.json`, with the ruling beside it applied."""
    file = read_stored(f"{folder}/run.json", RunFile)
    if not has_ruling_file:
        return file
    beside = read_stored(f"{folder}/{RULING_FILE}", _RulingFile)
    if beside.status == "agent_error":
        ruling = SeparateRuling(fault="agent", evidence=beside.cause, final=True)
    else:
        fault: Fault = "edit" if beside.cause.endswith("run the suite again") else "machine"
        ruling = SeparateRuling(fault=fault, evidence=beside.cause)
    result = file.result.model_copy(update={"status": beside.status, "ruling": ruling})
    return file.model_copy(update={"result": with_totals(file.header, result)})


def read_stored(path: str | Path, model: type[Model]) -> Model:
    try:
        # Boards read thousands of these, and pathlib would double the time.
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return model.model_validate_json(file.read())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        for detail in error.errors():
            if detail["loc"] == ("format",):
                cause = f"has format {detail['input']!r:.20}, and this Fogbox reads up to {FORMAT}"
                raise InputError(f"{path}: {cause}; upgrade Fogbox") from None
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: damaged ({place and place + ': '}{first['msg']})") from None
