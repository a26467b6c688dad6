"""Tests a task's judge from both sides: doing nothing loses, and a solution wins."""

import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.agents.load import Agent, load_agent
from harness.authoring.check import GameCheck
from harness.records.model import Result
from harness.runner.host import Host
from harness.runner.plan import Request, plan_for
from harness.runner.scenario import Scenario

IDLE = "doing nothing loses"
SOLVED = "the solution wins"


def solution_of(scenario: Scenario) -> Agent | None:
    info = scenario.game.info
    path = info.tasks[info.task.lower()].solution if info.task else None
    return load_solution(path) if path else None


def load_solution(path: Path) -> Agent:
    """Unlike any other agent, a solution's script may be kept in its game's folder."""
    if path.suffix.lower() != ".py" or not path.is_file():
        return load_agent(str(path))
    with TemporaryDirectory() as scratch:
        return load_agent(str(shutil.copyfile(path, Path(scratch, path.name))))


async def check_solution(
    scenario: Scenario, solution: Agent | None, host: Host, root: int
) -> AsyncIterator[GameCheck]:
    """Both agents play as in any run: in a sandbox, with no more than the track allows."""
    task = scenario.game.info.task or scenario.game.info.name
    for name, agent, wins in ((IDLE, load_agent("noop"), False), (SOLVED, solution, True)):
        if agent is None:
            yield GameCheck(name, "untested", f"{task} has no `solution`; give one, or --solution")
            continue
        request = Request(game="", track="", agent=agent.source, allow_unsafe=True)
        with TemporaryDirectory() as scratch:
            run = await host.run(plan_for(scenario, agent, request), Path(scratch), root)
            log = (
                (run.folder / "agent.log").read_text("utf-8", "replace") if run.result.cause else ""
            )
        passed = run.status == "completed" and run.success == wins
        yield GameCheck(name, "pass" if passed else "fail", f"{task}: {_outcome(run.result, log)}")


def _outcome(result: Result, log: str) -> str:
    if result.status != "completed":
        return " ".join([str(result.cause), *log.strip().splitlines()[-1:]])[:500]
    return f"{'won' if result.success else 'lost'} in {result.steps} steps"
