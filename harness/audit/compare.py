"""Judges two twins' traces, and says where a difference entered."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from harness.audit.trace import Moment, Trace
from harness.base.difference import Difference, excerpts, first_difference
from harness.manifest.model import Manifest

Layer = Literal["game", "projection", "model request"]


@dataclass(frozen=True)
class Comparison:
    """How twins compared: `equal` moments, and then a `leak`, their parting or the script's end.

    `compared` and `played` count only the moments at which the game moved.
    """

    equal: int
    compared: int
    played: int
    truths_differ: bool
    leak: tuple[Moment, Moment] | None = None
    parted_at: int | None = None


def compare(left: Trace, right: Trace) -> Comparison:
    pairs = list(zip(left.moments, right.moments, strict=False))
    truths_differ = any(_differ(a.hidden.truth, b.hidden.truth) for a, b in pairs)
    played = sum(a.game_moved for a, _ in pairs)
    equal = compared = 0
    for a, b in pairs:
        if _have_parted(a, b):
            return Comparison(equal, compared, played, truths_differ, parted_at=a.step)
        compared += a.game_moved
        if (a.step, a.party, a.data) != (b.step, b.party, b.data):
            return Comparison(equal, compared, played, truths_differ, leak=(a, b))
        equal += 1
    # A message that only one twin was sent, after the last that both were.
    for longer, shorter in ((left, right), (right, left)):
        if len(longer.moments) > equal:
            extra = longer.moments[equal]
            nothing = Moment(extra.step, extra.party, b"", shorter.moments[-1].scene)
            leak = (extra, nothing) if longer is left else (nothing, extra)
            return Comparison(equal, compared, played, truths_differ, leak=leak)
    return Comparison(equal, compared, played, truths_differ)


def _have_parted(a: Moment, b: Moment) -> bool:
    if a.hidden.declares_revealed:
        return _differ(a.hidden.revealed, b.hidden.revealed)
    return (a.scene.screenshot, a.scene.text) != (b.scene.screenshot, b.scene.text)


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
