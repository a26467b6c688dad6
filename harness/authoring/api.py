"""All of `fogbox games check`, from Python."""

from pathlib import Path

from harness.authoring.check import GameReport, Tell, check_game
from harness.authoring.solutions import check_solution, load_solution, solution_of
from harness.base.blocking import run_to_end
from harness.base.errors import InputError
from harness.core.ports import Params
from harness.games.catalog import GameFinder
from harness.games.tasks import whole_game
from harness.manifest.load import load_manifest
from harness.runner.host import Host
from harness.runner.plan import scenario_for


def check(
    game: str,
    track: str,
    params: Params,
    seed: int,
    steps: int,
    solution: str | None = None,
    backend: str | None = None,
    tell: Tell = lambda _: None,
) -> GameReport:
    """Check a game once, and its judge on each task that is named or that has a solution."""
    games, manifest = GameFinder(Path()).match(game), load_manifest(track)
    if any(whole_game(each) is not whole_game(games[0]) for each in games):
        raise InputError(f"{game} matches several games; check one at a time")
    given = load_solution(Path(solution).expanduser()) if solution else None
    scenarios = [scenario_for(each, manifest, each.check_params(params)) for each in games]
    judged = [(each, given or solution_of(each)) for each in scenarios]
    if "#" not in game or not games[0].info.task:
        unsolved = judged[:1] if games[0].info.task else []
        judged = [each for each in judged if each[1]] or unsolved

    async def play() -> GameReport:
        async with Host(backend) as host:
            first = judged[0][0] if judged else scenarios[0]
            report = await check_game(first, host.chromium, seed, steps, tell)
            checks = list(report.checks)
            for scenario, agent in judged if checks[0].result == "pass" else ():
                tell(f"trying the judge of {scenario.game.info.task or scenario.game.info.name}")
                await host.backend()  # A sandbox that cannot start is no finding about the game.
                checks += [each async for each in check_solution(scenario, agent, host, seed)]
            return GameReport(checks, report.notes)

    return run_to_end(play())
