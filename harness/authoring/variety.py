"""Finds seeds that change nothing, and a game that random play never moves."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise

from harness.audit.trace import Script, Trace
from harness.runner.scripted import Step, call_line


def idle_script(played: Trace) -> Script:
    """It waits for as long as each call of the play took."""
    ends = [0]
    for moment in played.moments[1:]:
        ends.append(json.loads(moment.data).get("receipt", {}).get("endTick", ends[-1]))
    waits = (call_line("wait", ticks=end - start) for start, end in pairwise(ends))
    return Script("idle", tuple(map(Step, waits)))


def seed_notes(played: Trace, others: Sequence[Trace]) -> Iterator[str]:
    if others and all(_looks(e) == _looks(played) and _state(e) == _state(played) for e in others):
        yield (
            f"The seed changes nothing: in these calls, {len(others) + 1} seeds gave the same "
            "screens and truths, so more seeds are no new trials. Deal with Math.random in "
            "reset(), or say `varies_by_seed: false` in game.yaml."
        )


def movement_notes(played: Trace, idle: Trace | None) -> Iterator[str]:
    """Without an idle play, as in a text game, nothing moves by itself."""
    looks, state = _looks(played), _state(played)
    still_looks = _looks(idle) if idle else looks[:1] * len(looks)
    still_state = _state(idle) if idle else state[:1] * len(state)
    if played.moments[0].status.done:
        yield "The game is over before the first call."
    elif state == still_state and looks == still_looks:
        yield (
            "Random play never moved the game: no call changed the screen or truth() more than "
            "waiting does. Does reset() get the game past its menu?"
        )
    elif state == still_state:
        yield (
            "Random play never moved the game: calls changed the screen, but not truth() or "
            "status(). Is it still at its menu, or does truth() leave the state out?"
        )


def _looks(trace: Trace) -> list[object]:
    goal = json.loads(trace.moments[0].data)["goal"]
    return [(goal, e.scene.screenshot or e.scene.dom, e.scene.text) for e in trace.moments]


def _state(trace: Trace) -> list[object]:
    return [(each.hidden, each.status) for each in trace.moments]
