"""Judges two twins' traces, and says where a difference entered."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from harness.audit.trace import Moment, Trace
from harness.base.difference import Difference, excerpts, first_difference
from harness.manifest.model import Manifest

Layer = Literal["game", "projection", "model request"]


@dataclass(frozen=True)
class Comparison:
    """How twins compared: `equal` moments, and then a `leak`, their parting or the script's end.

    `compared` and `played` count the moments at which the game moved, once the truths had differed.
    `passed_a_reveal`: something was revealed to both alike, and that step was compared.
    """

    equal: int = 0
    compared: int = 0
    played: int = 0
    truths_differ: bool = False
    passed_a_reveal: bool = False
    leak: tuple[Moment, Moment] | None = None
    parted_at: int | None = None


def compare(left: Trace, right: Trace) -> Comparison:
    pairs = list(zip(left.moments, right.moments, strict=False))
    split = next((n for n, (a, b) in enumerate(pairs) if truths_differ(a, b)), None)
    by_chance = any(t.seeds.redraw and t.seeds.redraw.stream == "seed" for t in (left, right))
    equal, leak, parted_at = 0, None, None
    for a, b in pairs:
        # Open chance may decide what is visible, so a draw is hidden only once it has not shown.
        # After twins have made unequal numbers of draws, visible ones differ too.
        may_show = by_chance and (split is None or equal <= split or a.scene.draws != b.scene.draws)
        if have_parted(a, b) or (may_show and look_different(a, b)):
            parted_at = a.step
            break
        if (a.step, a.party, a.data) != (b.step, b.party, b.data):
            leak = a, b
            break
        equal += 1
    else:
        leak = _unanswered(left, right, equal)
    judged = equal + bool(leak)
    if split is None or (by_chance and judged <= split):
        return Comparison(equal, leak=leak, parted_at=parted_at)
    return Comparison(
        equal,
        compared=sum(each.game_moved for each in left.moments[split:judged]),
        played=sum(each.game_moved for each in left.moments[split:]),
        truths_differ=True,
        passed_a_reveal=reveals(left.moments[max(0, split - 1) : judged]),
        leak=leak,
        parted_at=parted_at,
    )


def _unanswered(left: Trace, right: Trace, equal: int) -> tuple[Moment, Moment] | None:
    """A message that only one twin was sent, after the last that both were."""
    for longer, shorter in ((left, right), (right, left)):
        if len(longer.moments) > equal and not shorter.was_cut:
            extra = longer.moments[equal]
            nothing = Moment(extra.step, extra.party, b"", shorter.moments[-1].scene)
            return (extra, nothing) if longer is left else (nothing, extra)
    return None


def have_parted(a: Moment, b: Moment) -> bool:
    if a.hidden.declares_revealed:
        return _differ(a.hidden.revealed, b.hidden.revealed)
    return _frame(a) != _frame(b)


def look_different(a: Moment, b: Moment) -> bool:
    """In the frame or the goal."""
    if _frame(a) != _frame(b):
        return True
    return a.step == 0 and a.data != b.data and locate(a, b).keys == ("goal",)


def truths_differ(a: Moment, b: Moment) -> bool:
    return _differ(a.hidden.truth, b.hidden.truth)


def reveals(moments: Sequence[Moment]) -> bool:
    """Whether `revealed()` changes in one play."""
    return any(_differ(a.hidden.revealed, b.hidden.revealed) for a, b in pairwise(moments))


def _frame(moment: Moment) -> object:
    return moment.scene.screenshot, moment.scene.text


def _differ(left: Any, right: Any) -> bool:
    return first_difference(left, right) is not None


def locate(a: Moment, b: Moment) -> Difference:
    """The JSON path of the difference; `$` where only the spelling or the framing differs."""
    try:
        found = first_difference(json.loads(a.data), json.loads(b.data))
    except ValueError:
        found = None
    return found or excerpts((), *(each.data.decode(errors="replace") for each in (a, b)))


def layer_of(a: Moment, b: Moment, keys: tuple[str | int, ...], manifest: Manifest) -> Layer:
    """The game's, if the manifest lets that field cross and the game handed over two values."""
    if "model" in (a.party, b.party):
        return "model request"
    declared = manifest.observation
    handed: list[Any] = []
    for moment in (a, b):
        scene, status = moment.scene, moment.status
        match keys:
            case ("goal",):
                return "game"
            case ("output",) if moment.tool == "evaluate":
                return "game"
            case ("type",):
                handed.append(status.done)
            case ("observation", "state", str(name), *_) if name in declared.state:
                handed.append(scene.shown)
            case ("observation", "reward") if declared.reward:
                handed.append(status.score)
            case ("observation", "outcome", str(name)) if name in manifest.end:
                handed.append(getattr(status, name))
            case ("observation", str(name), *_) if name in declared.sights:
                handed.append(getattr(scene, name))
            case ("events", *_):
                handed.append((_declared_events(scene.events, manifest), scene.shown.get("score")))
            case _:
                return "projection"
    return "game" if handed[0] != handed[1] else "projection"


def _declared_events(events: Any, manifest: Manifest) -> list[Any]:
    return [
        {name: event.get(name) for name in declared.fields}
        for event in events
        if isinstance(event, dict) and (declared := manifest.events.get(str(event.get("kind"))))
    ]
