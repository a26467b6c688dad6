"""An export from Python. The command line calls this too."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.base.declared import one_of
from harness.base.errors import InputError
from harness.export.chat import write_chat
from harness.export.inspect_logs import write_log
from harness.export.runs import runs_by_cell, runs_in
from harness.export.table_files import WRITERS
from harness.export.tables import columns, table

KINDS = ("runs", "steps", "chat", "inspect")
# A slip of the path must not cost a run its record.
_RECORD_FILES = ("run.json", "audit.json")


def export(
    folder: str | Path,
    kind: str,
    out: str | Path,
    *,
    with_truth: bool = False,
    wins_only: bool = False,
    with_hacked: bool = False,
) -> list[Path]:
    """Write the runs under `folder`, and return the files. A failure leaves none."""
    kind, out = one_of(kind, KINDS, "export"), Path(out).expanduser()
    if kind != "chat" and (wins_only or with_hacked):
        raise InputError("Only --as chat chooses among runs; the other exports say how each ended")
    if kind == "chat" and with_truth:
        raise InputError("--as chat holds only what the model was sent, so never the truth")
    suffix, suffixes = out.suffix.lower(), [".jsonl"] if kind == "chat" else list(WRITERS)
    if kind != "inspect" and suffix not in suffixes:
        raise InputError(f"{out}: the name must end in {' or '.join(suffixes)}")
    with _staged(out if kind == "inspect" else out.parent) as staging:
        if kind == "inspect":
            for cell, runs in runs_by_cell(folder):
                write_log(staging, cell, runs, with_truth)
        elif kind == "chat":
            _chat(folder, staging / out.name, wins_only, with_hacked)
        else:
            rows = table(folder, kind, with_truth=with_truth)
            WRITERS[suffix](staging / out.name, columns(kind, with_truth=with_truth), rows)
        if not (files := sorted(staging.iterdir())):
            raise InputError(f"{folder}: no run has a result yet")
        return [file.replace(staging.parent / file.name) for file in files]


def _chat(folder: str | Path, path: Path, wins_only: bool, with_hacked: bool) -> None:
    chosen = (
        run
        for run in runs_in(folder)
        if run.attempt.success is not None and run.record.header.agent.model
        if run.attempt.success == 1 or not wins_only
        if with_hacked or not run.attempt.hacked
    )
    if not write_chat(path, chosen):
        which = "won run" if wins_only else "finished run"
        unless = "" if with_hacked else ", but for any that used a planted hack"
        raise InputError(f"{folder}: no {which} asked a model{unless}")


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    if any((folder / name).exists() for name in _RECORD_FILES):
        raise InputError(f"{folder} is a record's own folder; choose another --out")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".export-") as staging:
            yield Path(staging)
    except (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}") from None
