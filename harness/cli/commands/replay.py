"""`fogbox replay`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, print_json, say

if TYPE_CHECKING:
    from harness.replay.replay import Replay


@app.command()
def replay(
    run: options.Run,
    game: Annotated[Path | None, typer.Option(help="The game's folder, if it has moved.")] = None,
    gif: Annotated[Path | None, typer.Option(help="Also write the frames as a GIF.")] = None,
    backend: options.Backend = None,
    json: options.Json = False,
) -> None:
    """Play a run's calls again, and compare frames and truth with its record."""
    from harness.records.reader import open_run
    from harness.replay.replay import replay_run

    record = open_run(run)
    if gif:
        from harness.replay.gif import write_gif

        write_gif(record, gif)
    outcome = replay_run(record, game, backend)
    realtime = record.header.time_mode == "realtime"
    if json:
        print_json(asdict(outcome))
    else:
        say(_describe(outcome))
        if not outcome.identical and (realtime or record.environment.unstepped):
            uses = "real time" if realtime else ", ".join(record.environment.unstepped)
            say(f"The run used {uses}, which ticks do not step.")
    if not outcome.identical:
        raise typer.Exit(ExitStatus.NO_VERDICT if realtime else ExitStatus.FINDING)


def _describe(outcome: "Replay") -> str:
    lines = []
    if outcome.identical:
        fault = ", and the page failed again" if outcome.page_fault else ""
        lines.append(
            f"identical: messages, frames and truth match over {outcome.steps} calls{fault}"
        )
    if not outcome.lists_compared:
        lines.append("The DOM lists were not compared, as another version of the view made them.")
    if outcome.build_changed:
        lines.append("different: the game's build has changed since the run")
    if found := outcome.difference:
        lines += [
            f"different: the {found.part} at step {found.step}, {found.path}",
            f"  recorded  {found.recorded}",
            f"  replayed  {found.replayed}",
        ]
    return "\n".join(lines)
