"""`fogbox schema`"""

import json

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import say


@app.command()
def schema(as_json: options.Json = False) -> None:
    """Print the JSON Schema of a manifest file."""
    from harness.manifest.schema import file_schema

    say(json.dumps(file_schema(), indent=None if as_json else 1))
