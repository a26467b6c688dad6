"""`fogbox rescore`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import print_json, print_table, say


@app.command()
def rescore(
    folder: Annotated[Path, typer.Argument(help="A results folder, or any folder of runs.")],
    out: Annotated[Path, typer.Option(help="A new folder for the rescored runs.")],
    game_folder: Annotated[
        list[Path] | None, typer.Option(help="Where a game is now; repeatable.")
    ] = None,
    backend: options.Backend = None,
    json: options.Json = False,
) -> None:
    """Play recorded calls against today's judge or adapter, with no agent or model."""
    from harness.cli.progress import live_progress
    from harness.rescoring import rescore as api

    with live_progress(f"rescoring {folder}"):
        found = api.rescore(folder, out, game_folders=game_folder or (), backend=backend)
    if json:
        print_json(vars(found))
        return
    if found.changes:
        rows = (
            [
                each["game"],
                each["agent"],
                _shown(each["before"]),
                _shown(each["after"]),
                each["path"],
            ]
            for each in found.changes
        )
        print_table(["game", "agent", "before", "after", "run"], rows)
    for each in found.not_rescored:
        say(f"not rescored: {each['path']}: {each['cause']}")
    say(f"Rescored {found.runs:,} runs into {out}; {found.changed:,} changed.")
    if found.not_rescored:
        say(f"`fogbox eval SUITE --out {out}` plays the other {len(found.not_rescored):,}.")


def _shown(result: Any) -> str:
    outcome = {True: "won", False: "lost", None: "no result"}[result["success"]]
    return outcome if result["score"] is None else f"{outcome}, score {result['score']:g}"
