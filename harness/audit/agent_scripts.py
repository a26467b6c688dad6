"""Turns real runs into scripts, as an agent's calls reach what made-up ones do not."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice

from harness.audit.trace import Script
from harness.base.errors import InputError
from harness.records.reader import Run
from harness.runner.scripted import recorded_steps
from harness.seeds import Seeds

_MOST_STEPS = 2000


@dataclass(frozen=True)
class AgentScript:
    """A real agent's calls, and the seeds of the game in which it made them."""

    script: Script
    seeds: Seeds


def scripts_of(runs: Iterable[Run], most: int) -> list[AgentScript]:
    """Those of winning runs first, then of the best scores, then of the longest runs."""
    played = (run for run in runs if run.result.counts and run.result.steps)
    best = nlargest(most, played, lambda run: (bool(run.success), run.score or 0, run.result.steps))
    scripts = []
    for number, run in enumerate(best, start=1):
        # A damaged record has no calls to give.
        with suppress(InputError):
            scripts.append(_script_of(run, number))
    return scripts


def _script_of(run: Run, number: int) -> AgentScript:
    steps = tuple(islice(recorded_steps(run), _MOST_STEPS))
    script = Script(f"{run.header.agent.name}'s calls {number}", steps)
    return AgentScript(script, Seeds.from_root(int(run.header.seed)))
