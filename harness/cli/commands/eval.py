"""`fogbox eval`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.base.money import dollars
from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, note, print_json, print_table, say

if TYPE_CHECKING:
    from harness.suite.schedule import Summary


@app.command("eval")
def evaluate(
    suite: Annotated[Path, typer.Argument(help="A YAML file of games, tracks, agents and seeds.")],
    out: Annotated[Path, typer.Option(help="The results folder.")] = Path("results"),
    workers: Annotated[
        int | None, typer.Option(help="Runs at once. By default the number finds itself.")
    ] = None,
    processes: Annotated[
        int | None, typer.Option(help="Processes that share them. By default one for two cores.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster, or `auto`.")
    ] = None,
    backend: options.Backend = None,
    audit: Annotated[bool, typer.Option(help="Audit the games that have no verdict yet.")] = True,
    allow_unsafe: Annotated[
        bool, typer.Option("--allow-unsafe", help="Run tracks with high findings, unranked.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the suite and list what is left to play.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Run a suite of games, tracks, agents and seeds. The same command resumes."""
    from harness.suite import evaluate as api
    from harness.suite.progress import shown_progress

    try:
        with shown_progress() as on_progress:
            summary = api.evaluate(
                suite,
                out,
                workers=workers,
                processes=processes,
                backend=backend,
                ray=ray,
                audit=audit,
                allow_unsafe=allow_unsafe,
                dry_run=dry_run,
                on_progress=on_progress,
            )
    except KeyboardInterrupt:
        note("Stopped. The same command goes on from here.")
        raise
    for cause in summary.damaged:
        note(f"set aside: {cause}")
    for name, cause in summary.failures.items():
        note(f"no result for {name}: {cause}")
    if summary.capped:
        note("max_cost is spent, so no more runs start. Raise it, and the same command goes on.")
    if json:
        print_json(vars(summary))
    else:
        _describe(summary, out, dry_run)
    if summary.failures or (summary.capped and not dry_run):
        raise typer.Exit(ExitStatus.NO_VERDICT)


def _describe(summary: "Summary", out: Path, dry_run: bool) -> None:
    from shlex import quote

    left = summary.runs - summary.completed
    if dry_run:
        cells = [cell | {"most_cost": dollars(cell["most_cost"])} for cell in summary.cells]
        print_table(list(cells[0]), [list(map(_shown, cell.values())) for cell in cells])
        audits = summary.audits - summary.audited
        say(f"Would play {left:,} of {summary.runs:,} runs, and {audits:,} audits.")
        if summary.most_cost is None:
            say("The most that they can cost is unknown; give each model the setting `price`.")
        elif summary.most_cost:
            say(f"They cost at most {dollars(summary.most_cost)}, if all use up their tokens.")
        return
    say(
        f"{summary.completed:,} of {summary.runs:,} runs have a result ({summary.played:,} new): "
        f"{summary.agent_errors:,} agent errors, {summary.usage()}."
    )
    if summary.audits_reused:
        say(
            f"{summary.audits_reused:,} audits reused their scripts' results from this machine's "
            "cache, and played the calls of these runs."
        )
    if summary.undecided:
        say(f"A game's own fault left {summary.undecided:,} of them undecided; the board names it.")
    if summary.failures:
        say("The same command tries the rest again.")
    say(f"See them with: fogbox board {quote(str(out))}")


def _shown(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"{name}={each}" for name, each in value.items())
    return "" if value is None else value
