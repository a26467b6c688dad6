"""`fogbox export`: the agent's side of a run, as AG-UI recordings."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import print_json, say


@app.command()
def export(
    run: options.Run,
    form: Annotated[str, typer.Option("--format", help="json, jsonl or sse.")] = "json",
    out: Annotated[Path, typer.Option(help="The folder to write in.")] = Path("exports"),
    as_json: options.Json = False,
) -> None:
    """Write the agent's side of a run as AG-UI recordings, with no truth or seed."""
    from harness.recording.export import export_run

    files = [str(file) for file in export_run(run, out, form.lower())]
    if as_json:
        print_json({"files": files})
    else:
        say("\n".join(files))
