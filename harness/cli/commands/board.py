"""`fogbox board`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, note, print_json, say

if TYPE_CHECKING:
    from harness.board.results import Results
    from harness.board.selection import Selection

_MOST_GAMES_SHOWN = 12


def _file(kind: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="FILE", help=f"Write {kind}; - is stdout."
    )
    return option


@app.command()
def board(
    folder: Annotated[Path, typer.Argument(help="A results folder, or any folder of runs.")],
    by: Annotated[Literal["success", "score"], typer.Option(help="What to rank by.")] = "success",
    game: Annotated[
        list[str] | None, typer.Option(help="Only games that match; repeatable.")
    ] = None,
    agent: Annotated[list[str] | None, typer.Option(help="Only agents that match.")] = None,
    html: Annotated[Path | None, _file("one self-contained page")] = None,
    markdown: Annotated[Path | None, _file("Markdown")] = None,
    csv: Annotated[Path | None, _file("CSV")] = None,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="A B", help="Test two AGENT[@TRACK], or say why they cannot be ranked."
        ),
    ] = None,
    confirm: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check a published JSON or HTML board.")
    ] = None,
    replay: Annotated[bool, typer.Option(help="With --confirm, replay every run too.")] = True,
    game_folder: Annotated[
        list[Path] | None, typer.Option(help="With --confirm, where a game is now; repeatable.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Show a leaderboard for each set of permissions."""
    import gc

    # Reading makes many objects and frees none, so collections would only cost time.
    gc.disable()
    from harness.base.errors import InputError
    from harness.board import publish, text
    from harness.board.build import build_report
    from harness.board.results import read_results
    from harness.board.selection import Selection
    from harness.board.task_grids import listed

    files = {"html": html, "markdown": markdown, "csv": csv}
    to_stdout = [kind for kind, path in files.items() if path == Path("-")]
    if len(to_stdout) + json > 1:
        raise InputError("Only one output can go to stdout")
    if (compare or confirm) and (any(files.values()) or (compare and confirm)):
        raise InputError("--compare and --confirm each stand alone, and write no file")
    results = read_results(folder)
    if confirm:
        gc.enable()
        return _confirm(results, confirm, replay, game_folder or [], json)
    if compare:
        return _compare(Selection(results, game or (), agent or ()), *compare, json)
    report = build_report(results, by=by, games=game or (), agents=agent or ())
    for kind, path in files.items():
        if path and kind not in to_stdout:
            publish.write(report, kind, path)
            note(f"Wrote {path}")
    if json:
        print_json(report.as_json())
    elif to_stdout:
        sys.stdout.write(publish.render(report, to_stdout[0]))
    elif not any(files.values()):
        few = all(len(listed(each)) <= _MOST_GAMES_SHOWN for each in report.boards)
        sys.stdout.write(text.render_terminal(report, each_game=few or bool(game)))
        if not (few or game):
            say("--game PATTERN shows single games.")
    return None


def _compare(selection: "Selection", first: str, second: str, json: bool) -> None:
    from harness.board.columns import gap_text, percent
    from harness.board.compare import compare_agents
    from harness.board.model import as_json

    comparison = compare_agents(selection, first, second)
    if json:
        print_json(as_json(comparison))
        return
    say(f"From {comparison.first} to {comparison.second}, on {comparison.pairs:,} paired runs:")
    for name, gap in (("success", comparison.success), ("score", comparison.score)):
        if gap:
            say(f"  {name:<8}{percent(gap.first)}% to {percent(gap.second)}%: {gap_text(gap)}")


def _confirm(results: "Results", file: Path, replay: bool, games: list[Path], json: bool) -> None:
    from harness.board.confirm import confirm

    found = confirm(results, file, with_replay=replay, game_folders=tuple(games))
    if json:
        print_json({"confirmed": found.confirmed, **vars(found)})
    elif found.confirmed:
        say(f"Confirmed: the records give this board. {found.replayed:,} runs were replayed.")
        say("\n  ".join(["That does not cover:", *found.not_covered]))
    else:
        unchecked = (f"Not checked: {each}" for each in found.unchecked)
        say("\n".join(["Not confirmed.", *found.mismatches, *unchecked]))
    if not found.confirmed:
        raise typer.Exit(ExitStatus.FINDING if found.mismatches else ExitStatus.NO_VERDICT)
