"""`fogbox probe`"""

from dataclasses import asdict

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, print_json, print_table, say


@app.command()
def probe(backend: options.Backend = None, json: options.Json = False) -> None:
    """Test the sandbox from inside, against canaries that are set up on this host."""
    from harness.diagnostics.probe import probe as probe_sandbox

    report = probe_sandbox(backend)
    if json:
        print_json(asdict(report))
    else:
        rows = ([check.name, check.outcome, check.detail] for check in report.checks)
        print_table(["check", "outcome", "what got through"], rows)
        say(f"{report.backend}: {'contained' if report.contained else 'NOT contained'}.")
        say("Flaws in the kernel and hardware side channels were not tested.")
    if not report.contained:
        raise typer.Exit(ExitStatus.FINDING)
