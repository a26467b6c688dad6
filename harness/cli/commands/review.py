"""`fogbox review`"""

from dataclasses import asdict
from typing import Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, print_json, say


@app.command()
def review(
    file: Annotated[str, typer.Argument(help="A manifest, a stock track, or a saved tools/list.")],
    against: Annotated[str | None, typer.Option(help="Show what FILE widens over this.")] = None,
    tier: Annotated[str | None, typer.Option(help="The track that FILE claims to be.")] = None,
    sarif: Annotated[bool, typer.Option("--sarif", help="Print SARIF 2.1.0.")] = False,
    json: options.Json = False,
) -> None:
    """Say what a manifest or an MCP tool list really lets an agent do and learn."""
    from harness.review import render
    from harness.review.review import review as review_file

    result = review_file(file, against, tier)
    if sarif:
        print_json(render.as_sarif(result))
    elif json:
        print_json(asdict(result))
    else:
        say(render.as_text(result))
    if result.high_rules:
        raise typer.Exit(ExitStatus.FINDING)
