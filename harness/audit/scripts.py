"""The scripts that twins play, and how many twins play each."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from harness.audit.calls import Caller
from harness.audit.trace import Script
from harness.core.actions import TICKS_PER_SECOND
from harness.manifest.model import Budgets
from harness.runner.scripted import Step, call_line
from harness.seeds import Seeds

IDLE_TICKS = 30 * TICKS_PER_SECOND
MIX_LENGTH = 24
_LONGEST = 100
_MAIN_TOOLS = ("press", "click", "play")
_RESUMED = ", resumed"
_CLICKS: tuple[dict[str, object], ...] = (
    {},
    {"button": "right"},
    {},
    {"count": 2},
    {},
    {"button": "middle"},
)
_REFUSED = (
    b"not json",
    b"\xff",
    b'{"tool":"stop","tool":"stop"}',
    call_line("peek"),
    call_line("stop", why="extra"),
    call_line("wait", ticks=True),
    call_line("wait", ticks=0),
    call_line("click", x=99_999, y=0),
    call_line("click", ref="e99999", x=0),
    call_line("press", key="NoSuchKey"),
    call_line("evaluate", script=1),
    call_line("model", messages=[], tools="web"),
)


@dataclass(frozen=True)
class Trial:
    """Twins share one `seed`, and each is compared with every other. `control` replays one.

    Up to `resumes` times, what is left of the script when they part goes on with new twins.
    `seeds` fixes the first twin. A script that `roams` is likely to get far into the game,
    and one that never `moves` has no call that reaches it.
    """

    script: Script
    twins: int = 2
    control: bool = False
    resumes: int = 0
    seeds: Seeds | None = None
    roams: bool = False
    moves: bool = True

    def after(self, step: int) -> "Trial | None":
        name, left = self.script.name.removesuffix(_RESUMED), self.script.steps[step:]
        if not (left and step and self.resumes):
            return None
        return Trial(Script(name + _RESUMED, left), resumes=self.resumes - 1)


def plan_trials(
    caller: Caller, budgets: Budgets, rng: random.Random, quick: bool
) -> list[list[Trial]]:
    """Waves, the short and broad first: the audit stops after a wave that shows a leak."""
    tours = [
        Trial(_tour(caller, rng, n), twins=3 if quick else 6, control=n == 1, roams=n == 1)
        for n in range(1, 2 if quick else 5)
    ]
    alone = [
        Trial(
            _alone(caller, tool, quick),
            resumes=0 if quick else 4,
            roams=tool in _MAIN_TOOLS,
            moves=tool not in ("stop", "model"),
        )
        for tool in caller.tools
        if tool != "wait"
    ]
    errors = [Trial(script, moves=False) for script in _error_paths(caller, budgets)]
    mixes = [
        Trial(_mix(caller, rng, f"random mix {n}", MIX_LENGTH), control=n == 1, roams=True)
        for n in range(1, 2 if quick else 4)
    ]
    idle = [Trial(_idle(caller, budgets, 30 if quick else 120))]
    solving = Script("the game's solution", tuple(caller.solving()[:_LONGEST]))
    solved = [Trial(solving, seeds=caller.seeds, roams=True)] if solving.steps else []
    return [tours[:1], [*idle, *tours[1:], *alone, *errors, *mixes, *solved]]


def explorations(caller: Caller, rng: random.Random, quick: bool) -> Iterator[Script]:
    """Longer scripts, for a game in which the planned ones got nowhere."""
    if quick and "press" in caller.tools:
        yield Script("every key", _alone(caller, "press", quick=False).steps)
    for number in range(1, 4 if quick else 9):
        yield _mix(caller, rng, f"long mix {number}", _LONGEST)


def _waits(caller: Caller, ticks: int, pieces: int) -> list[Step]:
    if "wait" not in caller.tools:
        return []
    return [caller.step("wait", ticks=math.ceil(ticks / pieces)) for _ in range(pieces)]


def _tour(caller: Caller, rng: random.Random, number: int) -> Script:
    """A little of everything, for many secrets."""
    steps = [Step(_REFUSED[0]), *(caller.step(tool) for tool in caller.tools if tool != "stop")]
    rng.shuffle(steps)
    idle = _waits(caller, IDLE_TICKS, 3) if number % 2 else []
    ending = Step(None) if number % 2 or "stop" not in caller.tools else caller.step("stop")
    return Script(f"tour {number}", (*_waits(caller, 1, 1), *steps, *idle, ending))


def _alone(caller: Caller, tool: str, quick: bool) -> Script:
    if tool == "press":
        steps = [caller.step(tool, key=key) for key in caller.keys()[: 11 if quick else None]]
    else:
        repeats = {"click": 24, "hover": 24, "play": 24, "stop": 1, "model": 2, "exec": 2}
        count = math.ceil(repeats.get(tool, 4) / (1 + 2 * quick))
        ways = _CLICKS if tool == "click" else ({},)
        steps = [caller.step(tool, **ways[number % len(ways)]) for number in range(count)]
    return Script(f"{tool} alone", tuple(steps))


def _error_paths(caller: Caller, budgets: Budgets) -> list[Script]:
    count = min(budgets.refused_calls, 1000)
    refused = [Step(_REFUSED[number % len(_REFUSED)]) for number in range(count)]
    failed = [Step(call_line("exec", code=""))]  # Its workbench leaves without a word.
    steps = [*failed * ("exec" in caller.tools), *refused]
    return [Script("refused calls, to the end of their budget", tuple(steps))]


def _mix(caller: Caller, rng: random.Random, name: str, length: int) -> Script:
    tools = caller.actions() or list(caller.tools)
    weights = [4 if tool in _MAIN_TOOLS else 1 for tool in tools]
    steps = [caller.step(tool) for tool in rng.choices(tools, weights, k=length)]
    return Script(name, tuple(steps))


def _idle(caller: Caller, budgets: Budgets, looks: int) -> Script:
    """Thirty seconds of game time in short looks, the last of which uses up the steps."""
    count = min(budgets.steps, looks)
    steps = _waits(caller, IDLE_TICKS, count)
    fallback = (caller.step(tool) for tool in (caller.actions() or ["stop"])[:1] * count)
    return Script("idle, to the end of the steps", tuple(steps or fallback), max_steps=count)
