"""`fogbox transcript`"""

import json as jsonlib
import sys
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import note, say

if TYPE_CHECKING:
    from harness.records.reader import Run
    from harness.records.transcript import Received, Sent


@app.command()
def transcript(
    run: options.Run,
    raw: Annotated[
        bool, typer.Option("--raw", help="Print the exact bytes that the agent was sent.")
    ] = False,
    model: Annotated[
        bool, typer.Option("--model", help="Show each request as it was sent to the model.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Show what crossed between the host and the sandboxes, in order."""
    from harness.records.reader import open_run
    from harness.records.transcript import Sent

    record = open_run(run)
    if model:
        _show_model_log(record, json)
        return
    if json:
        _print_list(run, "entries", map(_entry, record.transcript()), record.transcript())
        return
    for entry in record.transcript():
        if not raw:
            say(_line(entry))
        elif isinstance(entry, Sent) and entry.party == "agent":
            sys.stdout.buffer.write(entry.wire_bytes(record.frames))


def _show_model_log(record: "Run", json: bool) -> None:
    if json:
        _print_list(record.folder, "requests", record.log("model"), record.model_calls())
        return
    if not record.header.agent.model:
        note("This run had no model.")
    for entry in record.log("model"):
        for name in ("request", "retried", "response", "usage", "error"):
            if name in entry:
                text = jsonlib.dumps(entry[name], ensure_ascii=False)
                say(f"{entry.get('actionId')} {name}: {text}")


def _print_list(run: Path, name: str, items: Iterable[object], as_stored: Iterable[object]) -> None:
    """One item at a time, as together they may be a hundred times the size of the record."""
    # Damage must be found first, so that the error is the only object printed.
    deque(as_stored, maxlen=0)
    sys.stdout.write(f'{{"run": {jsonlib.dumps(str(run))}, "{name}": [')
    for number, item in enumerate(items):
        sys.stdout.write(", " * bool(number) + jsonlib.dumps(item, allow_nan=False))
    sys.stdout.write("]}\n")


def _entry(entry: "Sent | Received") -> dict[str, Any]:
    from harness.records.transcript import Sent

    if isinstance(entry, Sent):
        return {"to": entry.party, "message": entry.message}
    return {"from": entry.party, "line": entry.text}


def _line(entry: "Sent | Received") -> str:
    fields = _entry(entry)
    if "to" in fields:
        return f"host > {entry.party}: {jsonlib.dumps(fields['message'], ensure_ascii=False)}"
    return f"{entry.party} > host: {fields['line']}"
