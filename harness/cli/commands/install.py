"""`fogbox games install`."""

from pathlib import Path
from typing import Annotated

import typer

from harness.base.errors import InputError
from harness.cli import options
from harness.cli.commands.games import group
from harness.cli.output import note, print_json, say


@group.command()
def install(
    collection: Annotated[str, typer.Argument(help="What to install: puzzles.")],
    source: Annotated[
        Path | None,
        typer.Option(help="A folder or archive of its source, in place of Debian's package."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Build Simon Tatham's forty puzzles, once, and add them as puzzles/NAME."""
    from harness.games.puzzles import catalog
    from harness.games.puzzles.install import install as install_puzzles

    if collection.strip().lower() != "puzzles":
        raise InputError(f"Cannot install {collection!r}; the only collection is `puzzles`")
    folder = install_puzzles(source and source.expanduser(), note)
    names = [f"puzzles/{name}" for name in catalog.names()]
    if json:
        print_json({"folder": str(folder), "games": names})
    else:
        say(f"{len(names)} puzzles are in {folder}. Try: fogbox play puzzles/net")
