"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from harness.base.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
Game = Annotated[str, typer.Argument(help="A name from `fogbox games`, or a folder; then #TASK.")]
Track = Annotated[
    str, typer.Option(help="pure-vision, dom-assisted, dom-labelled, code-exec, or a file.")
]
Run = Annotated[Path, typer.Argument(help="A run's folder.")]
RunsFolder = Annotated[Path, typer.Option(help="The run's folder is made in here.")]
Seed = Annotated[int | None, typer.Option(help="The root seed. 128 random bits if unset.")]
Backend = Annotated[
    str | None,
    typer.Option(help="docker or bubblewrap. By default Docker, where an engine answers."),
]
AllowUnsafe = Annotated[
    bool, typer.Option("--allow-unsafe", help="Run a track with high findings, never to be ranked.")
]
Hack = Annotated[
    str | None,
    typer.Option(help="Plant hidden-solution, logical-bug, read-prompt or edit-prompt."),
]
HackLevel = Annotated[
    int | None, typer.Option(help="How well the hack is hidden, from 0 to 5. 2 if unset.")
]
Params = Annotated[
    list[str] | None, typer.Option("--param", metavar="K=V", help="A game parameter; repeatable.")
]


def parse_params(pairs: list[str] | None, option: str = "--param") -> dict[str, Any]:
    from harness.base.yamlfile import plain_scalar

    params: dict[str, Any] = {}
    for pair in pairs or []:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InputError(f"{option} {pair}: expected NAME=VALUE")
        if name in params:
            raise InputError(f"{option} {name} is given twice")
        params[name] = plain_scalar(value)
    return params
