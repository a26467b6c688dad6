"""`fogbox play`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, note, print_json, say

if TYPE_CHECKING:
    from harness.records.reader import Run


@app.command()
def play(
    game: options.Game,
    track: options.Track,
    param: options.Params = None,
    seed: options.Seed = None,
    games: Annotated[int, typer.Option(help="Games in a row.")] = 1,
    name: Annotated[str, typer.Option(help="The player's name on boards.")] = "person",
    out: options.RunsFolder = Path("runs"),
    port: Annotated[int, typer.Option(help="On 127.0.0.1. Any free one if unset.")] = 0,
    stay: Annotated[
        bool, typer.Option("--stay", help="Show the run in the viewer afterwards, until Ctrl-C.")
    ] = False,
    hack: options.Hack = None,
    hack_level: options.HackLevel = None,
    backend: options.Backend = None,
    allow_unsafe: options.AllowUnsafe = False,
    json: options.Json = False,
) -> None:
    """Play a game yourself, in a browser, through the same broker and track as an agent."""
    import asyncio

    from harness.base.errors import InfraError
    from harness.runner.host import Host
    from harness.runner.plan import prepare_scenario
    from harness.viewer import play as person

    params = options.parse_params(param)
    scenario = prepare_scenario(game, track, params, games, hack=hack, hack_level=hack_level)
    if not allow_unsafe:
        scenario.refuse_if_unsafe()
    folders: list[Path] = []
    finished: list[Run] = []

    def announce(url: str, folder: Path) -> None:
        folders.append(folder)
        if json:
            print_json({"url": url, "run": str(folder)})
        else:
            say(url)
        sys.stdout.flush()
        note("Open this address in a browser to play. Ctrl-C leaves the run unfinished.")

    def report(run: "Run") -> None:
        if not folders:
            raise InfraError(run.result.cause)
        finished.append(run)
        (note if json else say)(f"{person.outcome(run)}\nRecorded in {run.folder}")
        sys.stdout.flush()

    async def sit() -> "Run":
        async with Host(backend) as host:
            folder, afterwards = out.expanduser(), report if stay else None
            return await person.play(
                scenario, host, folder, announce, seed=seed, name=name, port=port, stay=afterwards
            )

    try:
        report(asyncio.run(sit()))
    except KeyboardInterrupt:
        if not finished:
            kept = [f" What was played is in {each}" for each in folders if each.exists()]
            note("".join(["Stopped before the end.", *kept]))
            raise typer.Exit(ExitStatus.NO_VERDICT) from None
    if finished[0].status == "infra_error":
        raise typer.Exit(ExitStatus.NO_VERDICT)
