"""Writes a run's folder as the run goes."""

import json
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO, Protocol

from harness.manifest.model import Manifest
from harness.records.frames import Frames
from harness.records.model import Environment, Header, Result, RunFile
from harness.records.model_log import as_stored
from harness.records.parts import PARTS_FILE, PartWriter
from harness.records.reader import Run
from harness.records.transcript import log_of, player_of, received_entry, sent_entry
from harness.records.truth import TruthEntry


class Journal(Protocol):
    """Where a seat puts what crossed and what only the host knew."""

    def sent(self, party: str, data: bytes) -> None: ...

    def received(self, party: str, line: bytes) -> None: ...

    def truth(self, entry: TruthEntry) -> None: ...

    def append(self, log: str, entry: Mapping[str, object]) -> None:
        """Add to a service's host-only log, such as `model`."""


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.partial")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def with_result(run: Run, result: Result) -> Run:
    """Replace the result in a run's folder."""
    file = run.file.model_copy(update={"result": result})
    _write_run_file(run.folder, file)
    return Run(run.folder, file)


def _write_run_file(folder: Path, file: RunFile) -> None:
    write_atomically(folder / "run.json", file.model_dump_json(indent=1) + "\n")


class RunWriter:
    """A run's folder. It begins as unfinished, so a crash never passes for a result."""

    def __init__(self, folder: Path, header: Header, manifest: Manifest) -> None:
        # It holds the seed and the truth.
        folder.mkdir(parents=True, mode=0o700)
        self.folder = folder
        self.frames = Frames(folder)
        self.parts = PartWriter(partial(self._write, PARTS_FILE))
        self.file = RunFile(header=header)
        self._open_files: dict[str, BinaryIO] = {}
        self._closing = ExitStack()
        self.save()
        (folder / "manifest.json").write_text(manifest.model_dump_json(), encoding="utf-8")
        for name in ("transcript.jsonl", "truth.jsonl", "agent.log"):
            self.stream(name)

    def stream(self, name: str) -> BinaryIO:
        if name not in self._open_files:
            self._open_files[name] = self._closing.enter_context((self.folder / name).open("ab"))
        return self._open_files[name]

    def sent(self, party: str, data: bytes) -> None:
        self._write("transcript.jsonl", sent_entry(party, data, self.frames))

    def received(self, party: str, line: bytes) -> None:
        self._write("transcript.jsonl", received_entry(party, line, self.frames, self.parts))

    def truth(self, entry: TruthEntry) -> None:
        self.append(log_of(player_of(entry.party), "truth"), entry.as_json())

    def append(self, log: str, entry: Mapping[str, object]) -> None:
        self._write(f"{log}.jsonl", json.dumps(as_stored(entry, self.parts)).encode() + b"\n")

    def save(self, environment: Environment | None = None, result: Result | None = None) -> None:
        self.file = RunFile(
            header=self.file.header,
            environment=environment or self.file.environment,
            result=result or self.file.result,
        )
        _write_run_file(self.folder, self.file)

    def discard_if_empty(self) -> None:
        """Bad input that is found before anything has crossed leaves no record."""
        if not (self.folder / "transcript.jsonl").stat().st_size:
            shutil.rmtree(self.folder)

    def close(self) -> None:
        self._closing.close()
        self.parts.forget()

    def _write(self, name: str, data: bytes) -> None:
        file = self.stream(name)
        file.write(data)
        file.flush()
