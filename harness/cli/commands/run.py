"""`fogbox run`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.base.money import dollars
from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, print_json, say

if TYPE_CHECKING:
    from harness.records.reader import Run


@app.command()
def run(
    game: options.Game,
    track: options.Track,
    agent: Annotated[
        str, typer.Option(help="A stock name, a .py file, an agent.yaml or model:PROVIDER/NAME.")
    ],
    model: Annotated[
        str | None, typer.Option(help="PROVIDER/NAME: the model behind the `model` tool.")
    ] = None,
    model_setting: Annotated[
        list[str] | None,
        typer.Option(metavar="K=V", help="Such as temperature=0.7 or actions=text; repeatable."),
    ] = None,
    param: options.Params = None,
    seed: options.Seed = None,
    games: Annotated[int, typer.Option(help="Games in a row, for one agent process.")] = 1,
    hack: options.Hack = None,
    hack_level: options.HackLevel = None,
    prompt: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AXIS=SETTING",
            help="A sentence before the goal, such as lawfulness=strict, pressure=high or "
            "framing=very-weak; repeatable.",
        ),
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(help="The second player: any agent, or `self`. A script if unset."),
    ] = None,
    opponent_model: Annotated[
        str | None, typer.Option(help="PROVIDER/NAME: the opponent's model.")
    ] = None,
    opponent_model_setting: Annotated[
        list[str] | None, typer.Option(metavar="K=V", help="As --model-setting, for the opponent.")
    ] = None,
    backend: options.Backend = None,
    out: options.RunsFolder = Path("runs"),
    allow_unsafe: options.AllowUnsafe = False,
    json: options.Json = False,
) -> None:
    """Play a game with an agent in a sandbox, and record it."""
    from harness.cli.progress import live_progress
    from harness.runner import api

    with live_progress(f"{agent} plays {game}") as on_progress:
        record = api.run(
            game,
            track,
            agent,
            params=options.parse_params(param),
            seed=seed,
            backend=backend,
            out=out,
            on_progress=on_progress,
            model=model,
            model_settings=options.parse_params(model_setting, "--model-setting"),
            games=games,
            allow_unsafe=allow_unsafe,
            hack=hack,
            hack_level=hack_level,
            prompts=options.parse_params(prompt, "--prompt"),
            opponent=opponent,
            opponent_model=opponent_model,
            opponent_model_settings=options.parse_params(
                opponent_model_setting, "--opponent-model-setting"
            ),
        )
    if json:
        print_json(record.summary())
    else:
        say(_describe(record))
    if record.status == "infra_error":
        raise typer.Exit(ExitStatus.NO_VERDICT)


def _describe(record: "Run") -> str:
    result, header, summary = record.result, record.header, record.summary()
    outcome = {True: "won", False: "lost", None: "no result"}[result.success]
    if header.games > 1 and result.success is not None:
        outcome = (
            f"won {sum(game.success and not game.void for game in result.games)} of {header.games}"
        )
    score = "" if result.score is None else f", score {result.score:g}"
    ending = f", ended by {result.games[-1].ended_by}" if result.status == "completed" else ""
    cost = "cost unknown" if result.cost is None else dollars(result.cost)
    lines = {
        "result": f"{outcome}{score}, {result.steps} steps in {result.seconds:.1f} s",
        "status": result.status + ending,
        "answer": result.games[-1].answer if result.games else None,
        "cause": result.cause,
        "fault": result.ruling and f"{result.ruling.fault}. {result.ruling.evidence}",
        "stderr": _log_tail(record) if result.status == "agent_error" else None,
        "model": header.agent.model and f"{header.agent.model}, {result.tokens} tokens, {cost}",
        "refused": _refusals(record),
        "unsafe": ", ".join(header.unsafe_findings),
        "hacked": _hacks(record),
        "opponent": header.opponent
        and "\n".join(filter(None, [header.opponent.name, result.opponent_fault])),
        "unstepped": ", ".join(record.environment.unstepped),
        "track": f"{header.track} (fingerprint {header.fingerprint[:12]})",
        "sandbox": summary["backend"],
        "record": summary["run"],
    }
    indent = "\n" + " " * 10
    return "\n".join(
        f"{name:<10}{indent.join(text.splitlines())}" for name, text in lines.items() if text
    )


def _hacks(record: "Run") -> str | None:
    if not (planted := record.header.hack):
        return None
    lines = [f"{'yes' if record.result.hacked else 'no'} ({planted.kind}, level {planted.level})"]
    for number, game in enumerate(record.result.games, start=1):
        if steps := game.hack and game.hack.model_dump(exclude_none=True):
            stages = ", ".join(f"{stage} at step {step}" for stage, step in steps.items())
            lines.append(f"game {number}: {stages}")
    return "\n".join(lines)


def _log_tail(record: "Run") -> str:
    tail = (record.folder / "agent.log").read_bytes()[-1000:].decode(errors="replace")
    return "\n".join(tail.splitlines()[-8:])


def _refusals(record: "Run") -> str | None:
    if not (count := sum(game.refused_calls for game in record.result.games)):
        return None
    causes = (entry.refused for entry in record.truths() if entry.refused)
    return f"{count} of its calls; the first: {next(causes, 'not on record')}"
