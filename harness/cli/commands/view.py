"""`fogbox view`"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import note, print_json, say


@app.command()
def view(
    folder: Annotated[
        Path, typer.Argument(help="A suite's folder, a folder of runs or audits, or one run.")
    ],
    port: Annotated[int, typer.Option(help="On 127.0.0.1. Any free one if unset.")] = 0,
    json: options.Json = False,
) -> None:
    """Browse runs, boards, audits and tracks in a browser, and check recordings."""
    from harness.viewer import view as viewer

    def announce(url: str) -> None:
        if json:
            print_json({"url": url})
        else:
            say(url)
        sys.stdout.flush()
        note("Open this address in a browser, and keep it to yourself. Ctrl-C stops the viewer.")

    with suppress(KeyboardInterrupt):
        viewer.view(folder, announce, port=port)
