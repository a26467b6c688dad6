"""`fogbox transcript`"""

import json as jsonlib
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli import options
from harness.cli.output import print_json, say

if TYPE_CHECKING:
    from harness.records.transcript import Received, Sent


def register(app: typer.Typer) -> None:
    app.command()(transcript)


def transcript(
    run: options.Run,
    raw: Annotated[
        bool, typer.Option("--raw", help="Print the exact bytes that the agent was sent.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Show what crossed between the host and the sandboxes, in order."""
    from harness.records.reader import open_run
    from harness.records.transcript import Sent

    record = open_run(run)
    if json:
        print_json({"run": str(run), "entries": [_entry(each) for each in record.transcript()]})
        return
    for entry in record.transcript():
        if not raw:
            say(_line(entry))
        elif isinstance(entry, Sent) and entry.party == "agent":
            sys.stdout.buffer.write(entry.wire_bytes(record.frames))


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
