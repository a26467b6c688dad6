"""`fogbox audit`"""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, note, print_json, say

_STATUS = {"clean": ExitStatus.FINE, "nothing-hidden": ExitStatus.FINE, "leak": ExitStatus.FINDING}


@app.command()
def audit(
    game: options.Game,
    track: options.Track,
    param: options.Params = None,
    agent: Annotated[str | None, typer.Option(help="Also use this agent's calls.")] = None,
    model: Annotated[str | None, typer.Option(help="The agent's model, PROVIDER/NAME.")] = None,
    backend: options.Backend = None,
    seed: Annotated[int | None, typer.Option(help="Repeat the audit that had this seed.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer twins, shorter scripts.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no cached result.")] = False,
    out: Annotated[Path, typer.Option(help="Its folder is made in here.")] = Path("audits"),
    json: options.Json = False,
) -> None:
    """Play twins with the same calls, and report any byte or delay that tells them apart."""
    from harness.audit import api
    from harness.audit.text import render
    from harness.cli.progress import live_progress

    with live_progress(f"auditing {game}"):
        report, folder = api.audit(
            game,
            track,
            params=options.parse_params(param),
            agent=agent,
            model=model,
            backend=backend,
            seed=seed,
            quick=quick,
            fresh=fresh,
            out=out,
        )
    if json:
        print_json(report.model_dump(mode="json") | {"folder": str(folder)})
    else:
        note(f"The report and its evidence are in {folder}\n")
        say(render(report))
    raise typer.Exit(_STATUS.get(report.verdict, ExitStatus.NO_VERDICT))
