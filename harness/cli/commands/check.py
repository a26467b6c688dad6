"""`fogbox check`: is this recording well formed, and what does it claim?"""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, note, print_json, say


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="A .json, .jsonl or .sse recording.")],
    as_json: options.Json = False,
) -> None:
    """Check an AG-UI recording, strictly and offline."""
    from harness.recording.check import Rejected, check_file

    verdict = check_file(file)
    if as_json:
        print_json(verdict.to_json())
    elif (report := verdict.report()).error:
        note(f"error: {report.error} With --json you get the verdict and the state.")
    else:
        say(report.text())
    if isinstance(verdict, Rejected):
        raise typer.Exit(ExitStatus.FINDING)
