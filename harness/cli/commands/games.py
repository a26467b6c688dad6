"""`fogbox games`, and the commands for a game's author."""

from pathlib import Path
from typing import Annotated

import typer

from harness.base.errors import InputError
from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, note, print_json, print_table, say

Folder = Annotated[Path, typer.Argument(help="The game's folder.")]


group = typer.Typer(rich_markup_mode=None)
app.add_typer(group, name="games")


@group.callback(invoke_without_command=True)
def games(context: typer.Context, json: options.Json = False) -> None:
    """List the installed games, or make and check your own."""
    if context.invoked_subcommand:
        return
    from harness.games.catalog import find_game, game_names

    infos = []
    for name in game_names(on_missing_extra=note):
        try:
            infos.append(find_game(name).info)
        except InputError as error:
            note(f"{name} is broken: {error}")
    if json:
        rows = [
            {
                "name": info.source,
                "summary": info.summary,
                "score_range": info.score_range,
                "params": dict(info.default_params),
            }
            for info in infos
        ]
        print_json({"games": rows})
    else:
        print_table(["game", "summary"], [(info.source, info.summary) for info in infos])


@group.command()
def show(game: options.Game, json: options.Json = False) -> None:
    """Describe one game, with its parameters and tasks."""
    from harness.games.catalog import find_game

    info = find_game(game).info
    facts = {
        "name": info.name,
        "version": info.version,
        "summary": info.summary,
        "viewport": info.surface.viewport,
        "score_range": info.score_range,
        "params": dict(info.default_params),
        "build_hash": info.build_hash,
    }
    goals = {task.name: task.goal for task in info.tasks.values() if info.task in (None, task.name)}
    if json:
        print_json(facts | {"tasks": goals})
    else:
        say("\n".join(f"{name:<13}{value}" for name, value in facts.items() if value))
        for name, goal in goals.items():
            say(f"{'task':<13}{name}: {goal}")


@group.command()
def new(folder: Folder, json: options.Json = False) -> None:
    """Add game.yaml and an adapter to a web game, or write a sample game in a new folder."""
    from harness.authoring.scaffold import new_game

    files = [str(path) for path in new_game(folder.expanduser())]
    if json:
        print_json({"files": files})
    else:
        say("\n".join(f"wrote {file}" for file in files))
        say(f"Edit them, then run: fogbox games check {folder.resolve()}")


@group.command()
def check(
    game: options.Game,
    track: options.Track = "dom-assisted",
    param: options.Params = None,
    seed: Annotated[int, typer.Option(min=0, help="The root seed.")] = 0,
    steps: Annotated[int, typer.Option(min=1, max=1000, help="Random calls to play.")] = 30,
    solution: Annotated[
        str | None, typer.Option(metavar="AGENT", help="An agent that should win.")
    ] = None,
    backend: options.Backend = None,
    json: options.Json = False,
) -> None:
    """Check that a game loads, repeats by seed, keeps its truth hidden and judges rightly."""
    from harness.authoring.api import check as check_all

    params = options.parse_params(param)
    report = check_all(
        game, track, params, seed, steps, solution, backend, lambda stage: note(f"{stage}...")
    )
    if json:
        checks = [vars(each) for each in report.checks]
        print_json({"passed": report.passed, "checks": checks, "notes": report.notes})
    else:
        for each in report.checks:
            say(f"{each.result:<10}{each.name}: {each.detail}")
        for text in report.notes:
            say(f"{'note':<10}{text}")
    if not report.passed:
        raise typer.Exit(ExitStatus.FINDING)


@group.command()
def vendor(folder: Folder, json: options.Json = False) -> None:
    """Download the addresses under `vendor` in game.yaml into the game's folder."""
    from harness.authoring.download import vendor_assets

    files = {}
    for url, path in vendor_assets(folder.expanduser()):
        note(f"{url} -> {path}")
        files[url] = str(path)
    if json:
        print_json({"files": files})
    elif not files:
        say("Nothing to download: game.yaml lists no `vendor` address that lacks a copy.")
