"""Shortens a script for as long as it still shows a leak."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from harness.audit.compare import compare
from harness.audit.trace import Script, Stage, Trace
from harness.runner.scripted import Step, call_line

MAX_ATTEMPTS = 24


async def shrink(stage: Stage, script: Script, twins: list[Trace]) -> tuple[Script, list[Trace]]:
    """Returns the script, cut after the leak, and the twins' traces of it."""
    seeds = [trace.seeds for trace in twins]
    wait = stage.scenario.manifest.tools.get("wait")
    longest_wait = int(getattr(wait and wait.params.get("ticks"), "max", 1))
    tried: set[tuple[bytes | None, ...]] = set()
    while leak := compare(*twins).leak:
        script = script.cut(leak[0].step)
        for steps in _shorter(script.steps, longest_wait):
            lines = tuple(step.line for step in steps)
            if lines in tried or len(tried) >= MAX_ATTEMPTS:
                continue
            tried.add(lines)
            candidate = replace(script, steps=steps)
            traces = await stage.play_all(candidate, seeds)
            if compare(*traces).leak:
                script, twins = candidate, traces
                break
        else:
            break
    return script, twins


def _shorter(steps: tuple[Step, ...], longest_wait: int) -> Iterator[tuple[Step, ...]]:
    if len(steps) < 2:
        return
    yield steps[-1:]
    if len(merged := _merge_waits(steps, longest_wait)) < len(steps):
        yield merged
    size = len(steps) // 2
    while size:
        for start in range(0, len(steps) - 1, size):
            yield steps[:start] + steps[min(start + size, len(steps) - 1) :]
        size //= 2


def _merge_waits(steps: tuple[Step, ...], longest: int) -> tuple[Step, ...]:
    merged: list[Step] = []
    for waiting, group in groupby(steps, key=lambda step: _ticks_waited(step) > 0):
        if waiting:
            whole, rest = divmod(sum(map(_ticks_waited, group)), longest)
            merged += [Step(call_line("wait", ticks=n)) for n in [longest] * whole + [rest] if n]
        else:
            merged += group
    return tuple(merged)


def _ticks_waited(step: Step) -> int:
    try:
        match json.loads(step.line or b""):
            case {"tool": "wait", "args": {"ticks": int(ticks)}} if type(ticks) is int:
                return min(ticks, 216_000)
    except (ValueError, RecursionError):
        pass
    return 0
