"""The commands. Each module adds its own to `app`, and imports its work late, for a quick start."""

import typer

app = typer.Typer(
    help="Evaluate agents on web games, and show that they saw only what was allowed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
