"""`fogbox schema`"""

import json

import typer

from harness.cli import options
from harness.cli.output import say


def register(app: typer.Typer) -> None:
    app.command()(schema)


def schema(as_json: options.Json = False) -> None:
    """Print the JSON Schema of a manifest file."""
    from harness.manifest.schema import file_schema

    say(json.dumps(file_schema(), indent=None if as_json else 1))
