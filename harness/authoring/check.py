"""A game author's quick test: it loads, it repeats by seed, and truth stays out of messages."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from harness.audit.calls import Caller
from harness.audit.compare import compare, locate
from harness.audit.trace import Moment, Script, Stage, Trace
from harness.authoring.variety import idle_script, movement_notes, seed_notes
from harness.base.difference import first_difference
from harness.base.errors import FogboxError
from harness.browser.chromium import Chromium
from harness.manifest.offer import offer_tools
from harness.runner.scenario import Scenario
from harness.seeds import Seeds, derive

Tell = Callable[[str], None]

TWINS = 4
OTHER_SEEDS = 4
THINKING_SECONDS = 2.0
REPEATS = "repeats by seed"
SECRECY = "keeps truth out of messages"


@dataclass(frozen=True)
class GameCheck:
    name: str
    result: Literal["pass", "fail", "untested"]
    detail: str


@dataclass(frozen=True)
class GameReport:
    checks: Sequence[GameCheck]
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return all(check.result != "fail" for check in self.checks)


async def check_game(
    scenario: Scenario, chromium: Chromium, root: int, steps: int = 30, tell: Tell = lambda _: None
) -> GameReport:
    """`tell` hears of each stage as it begins."""
    seeds, info = Seeds.from_root(root), scenario.game.info
    in_browser = info.surface.kind == "browser"
    tell("loading the game")
    if in_browser:
        # Outside the `try`: a browser that will not start is no finding about the game.
        await chromium.start()
    try:
        with TemporaryDirectory() as scratch:
            stage = Stage(scenario, chromium, Path(scratch))
            script = await random_script(stage, seeds, steps)
            tell(f"playing {steps} random calls")
            first = await stage.play(script, seeds)
            # These play side by side, so the repeat runs under load.
            tell(f"playing them again, slowly, and with {TWINS} other secrets")
            twins = [replace(seeds, secret=derive(root, f"twin/{n}")) for n in range(TWINS)]
            plays = [(script, each) for each in (seeds, *twins)]
            thinking = _thinking(script, first) if in_browser else script
            slow, again, *others = await stage.play_each([(thinking, seeds), *plays])
            tell("playing other seeds, and only waiting")
            varied = await _play_other_seeds(stage, script, first, root)
            can_wait = in_browser and "wait" in scenario.tools(has_model=False)
            idle = await stage.play(idle_script(first), seeds) if can_wait else None
    except FogboxError as error:
        return GameReport([GameCheck("loads", "fail", str(error))])
    loads = GameCheck("loads", "pass", f"it answered {len(first.moments) - 1} random calls")
    repeats = compare_repeat(first, again)
    if repeats.result == "pass" and (paused := compare_repeat(first, slow)).result == "fail":
        detail = f"it depends on how long the agent thinks: after a pause, {paused.detail}"
        repeats = replace(paused, detail=detail)
    secrecy = (
        compare_twins(first, others)
        if repeats.result == "pass"
        else GameCheck(SECRECY, "untested", "twins can be compared only in a game that repeats")
    )
    notes = [
        *seed_notes(first, varied),
        *movement_notes(first, idle),
        *_play_notes(scenario, first),
        *_page_notes([first, slow, again, *others]),
    ]
    return GameReport([loads, repeats, secrecy], list(dict.fromkeys(notes)))


def _thinking(script: Script, played: Trace) -> Script:
    """The script of an agent that stops to think before its first call and before its last."""
    last = played.moments[-1].step
    return replace(script, pauses={1: THINKING_SECONDS / 2, last: THINKING_SECONDS})


async def _play_other_seeds(stage: Stage, script: Script, first: Trace, root: int) -> list[Trace]:
    """Up to the first that differs. A game with few deals may give the same one twice."""
    played: list[Trace] = []
    for number in range(1, OTHER_SEEDS + 1) if stage.scenario.game.info.varies_by_seed else ():
        played.append(await stage.play(script, Seeds.from_root(root, number)))
        if not any(seed_notes(first, played)):
            break
    return played


async def random_script(stage: Stage, seeds: Seeds, steps: int) -> Script:
    scenario, rng = stage.scenario, random.Random(seeds.seed)
    surface = scenario.game.info.surface
    first_look = await stage.play(Script("start", ()), seeds, ask_solution=surface.kind == "text")
    caller = Caller(offer_tools(scenario.manifest, surface, ()), first_look, rng)
    tools = caller.actions() or ["stop"]
    weights = [4 if tool in ("press", "click", "play") else 1 for tool in tools]
    return Script("random", tuple(map(caller.step, rng.choices(tools, weights, k=steps))))


def compare_repeat(first: Trace, again: Trace) -> GameCheck:
    for a, b in zip(first.moments, again.moments, strict=False):
        found = locate(a, b) if a.data != b.data else first_difference(_known(a), _known(b))
        if found:
            detail = f"with the same seed and calls, {found.path} differs at step {a.step}"
            return GameCheck(REPEATS, "fail", detail)
    return GameCheck(REPEATS, "pass", f"{len(first.moments)} messages and truths were equal")


def _known(moment: Moment) -> dict[str, object]:
    return vars(moment.hidden) | {"status": vars(moment.status)}


def compare_twins(first: Trace, twins: Sequence[Trace]) -> GameCheck:
    has_revealed = first.moments[0].hidden.declares_revealed
    comparisons = [compare(first, twin) for twin in twins]
    for leak in (each.leak for each in comparisons if each.leak):
        same = "revealed() is" if has_revealed else "the frames are"
        detail = (
            f"{locate(*leak).path} follows the secret at step {leak[0].step}, while {same} equal"
        )
        return GameCheck(SECRECY, "fail", detail)
    equal = sum(each.equal for each in comparisons if each.truths_differ)
    if not equal:
        detail = "no two secrets gave different truths that looked alike; hide with secretRandom"
        return GameCheck(SECRECY, "untested", detail)
    caveat = "" if has_revealed else "; pixels were not judged, as there is no revealed()"
    return GameCheck(SECRECY, "pass", f"{equal} messages to twins were equal{caveat}")


def _play_notes(scenario: Scenario, played: Trace) -> Iterator[str]:
    moments = played.moments
    if not json.loads(moments[0].data)["goal"]:
        yield "The goal is empty, so an agent is not told what to do."
    if all(each.hidden.truth is None for each in moments):
        yield "truth() gave only null, so records will say nothing of the game's state."
    bounds = scenario.game.info.score_range
    for moment in moments:
        if bounds and not bounds[0] <= moment.status.score <= bounds[1]:
            yield "A score was outside score_range."
        if moment.game_moved and len(moment.scene.events) > len(json.loads(moment.data)["events"]):
            yield "An event was withheld: the track does not declare it, or shown() disagrees."


def _page_notes(plays: Sequence[Trace]) -> Iterator[str]:
    for facts in (play.facts for play in plays):
        for feature in facts.unstepped:
            yield f"Ticks do not step this, so runs may not repeat: {feature}"
        for request in facts.blocked:
            hint = " (if it is needed, list it under `vendor`)" if "://" in request else ""
            yield f"Blocked: {request}{hint}"
