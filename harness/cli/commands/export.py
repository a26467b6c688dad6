"""`fogbox export`: runs as tables, conversations, Inspect logs or AG-UI recordings."""

from pathlib import Path
from typing import Annotated

import typer

from harness.base.errors import InputError
from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import print_json, say

_DEFAULT_OUT = {"runs": "runs.csv", "steps": "steps.csv", "chat": "chat.jsonl"}


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(help="A run or, with --as, any folder of runs.")],
    kind: Annotated[
        str | None, typer.Option("--as", help="runs, steps, chat or inspect. AG-UI if unset.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A file, or a folder for inspect and AG-UI. In exports/.")
    ] = None,
    form: Annotated[
        str | None, typer.Option("--format", help="For AG-UI: json, jsonl or sse.")
    ] = None,
    with_truth: Annotated[
        bool, typer.Option("--with-truth", help="Include seeds and hidden state.")
    ] = False,
    wins_only: Annotated[bool, typer.Option("--wins-only", help="For chat: only wins.")] = False,
    with_hacked: Annotated[
        bool, typer.Option("--with-hacked", help="For chat: also runs that used a planted hack.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write runs for other tools, with no seed or truth unless asked."""
    if kind is None:
        from harness.recording.export import export_run

        if with_truth or wins_only or with_hacked:
            raise InputError("These options need --as; an AG-UI recording never holds the truth")
        files = export_run(folder, out or "exports", (form or "json").lower())
    else:
        from harness.export import export as api

        if form:
            raise InputError("--format is for AG-UI; with --as, the name in --out gives the format")
        out = out or Path("exports", _DEFAULT_OUT.get(kind.lower(), ""))
        files = api.export(
            folder, kind, out, with_truth=with_truth, wins_only=wins_only, with_hacked=with_hacked
        )
    if as_json:
        print_json({"files": list(map(str, files))})
    else:
        say("\n".join(map(str, files)))
