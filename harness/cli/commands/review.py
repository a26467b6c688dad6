"""`fogbox review`"""

from dataclasses import asdict
from json import dumps
from typing import Annotated

import typer

from harness.base.errors import InputError
from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, print_json, say


@app.command()
def review(
    file: Annotated[str, typer.Argument(help="A manifest, a stock track, or a saved tool list.")],
    against: Annotated[str | None, typer.Option(help="Show what FILE widens over this.")] = None,
    tier: Annotated[str | None, typer.Option(help="The track that FILE claims to be.")] = None,
    labels: Annotated[str | None, typer.Option(help="Your own classes for a list's tools.")] = None,
    draft_labels: Annotated[
        bool, typer.Option("--draft-labels", help="Print a file for --labels, to correct.")
    ] = False,
    sarif: Annotated[bool, typer.Option("--sarif", help="Print SARIF 2.1.0.")] = False,
    json: options.Json = False,
) -> None:
    """Say what a manifest or a tool list really lets an agent do and learn."""
    from harness.review.render import as_text
    from harness.review.review import review as review_file
    from harness.review.sarif import as_sarif

    result = review_file(file, against, tier, labels)
    if draft_labels:
        if result.kind == "manifest":
            raise InputError(f"{file} is a manifest. Labels are for tool lists")
        draft = {n: {"classes": result.capabilities[n], "pin": p} for n, p in result.pins.items()}
        say(dumps(draft, indent=2))
        return
    if sarif:
        print_json(as_sarif(result))
    elif json:
        print_json(asdict(result))
    else:
        say(as_text(result))
    if result.high_rules:
        raise typer.Exit(ExitStatus.FINDING)
    if result.track == "unknown":
        raise typer.Exit(ExitStatus.NO_VERDICT)
