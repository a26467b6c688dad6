"""The `fogbox` command, and the exit status of each kind of failure."""

import importlib
import pkgutil
import signal
import sys
from typing import Annotated

import typer

from harness.base.errors import FogboxError, InputError
from harness.cli import commands
from harness.cli.commands import app
from harness.cli.output import ExitStatus, fail, print_json, say


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"fogbox {version('fogbox')}")
        raise typer.Exit


@app.callback()
def _before_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print Fogbox's version.")
    ] = False,
) -> None:
    from harness.cli.logs import log_to_stderr

    log_to_stderr()


def main() -> None:
    # A polite kill cleans up as Ctrl-C does, also in a background job, which begins deaf to that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        for module in pkgutil.iter_modules(commands.__path__):
            importlib.import_module(f"{commands.__name__}.{module.name}")
        app(prog_name="fogbox")
    except SystemExit as leaving:
        # Typer has already explained a usage error on stderr.
        if "--json" in sys.argv and (
            explain := getattr(leaving.__context__, "format_message", None)
        ):
            print_json({"error": explain()})
        raise
    except InputError as error:
        fail(str(error), ExitStatus.BAD_INPUT)
    except (FogboxError, OSError) as error:
        fail(str(error), ExitStatus.NO_VERDICT)
    except Exception as error:
        # All that pathlib says of a `~` that it cannot expand.
        if type(error) is RuntimeError and "determine home directory" in str(error):
            cause = "A path begins with ~, but that home folder is not known; give it in full"
            fail(cause, ExitStatus.BAD_INPUT)
        # Python's own status for a crash is 1, which here would claim a finding.
        sys.excepthook(type(error), error, error.__traceback__)
        fail(f"Fogbox itself failed: {error!r}", ExitStatus.NO_VERDICT)
