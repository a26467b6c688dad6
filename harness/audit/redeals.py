"""Finds the draws that show at once, by dealing again on one page instead of loading it for each.

A page may keep something of its last deal, which could pass for a draw that shows. So a draw counts
only if it looks the same in two rounds of another order, and the plain deal looks as on a new page
before, between and after them. Any doubt leaves the draws to be tried on new pages.
"""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from harness.audit.compare import look_different, truths_differ
from harness.audit.trace import Deal, Moment, Stage, Trace
from harness.base.errors import FogboxError
from harness.seeds import Redraw

# Fewer draws than this are tried as quickly on new pages.
_FEWEST = 3
# Of more draws than this, most are likely to be decoration, so blocks are tried first.
_MANY = 128


@dataclass(frozen=True)
class Shown:
    """Draws that each change the first frame or the goal. `in_truth`: one changes truth() too."""

    draws: frozenset[int] = frozenset()
    in_truth: bool = False


def flipped(block: Sequence[int], source: str) -> Redraw:
    """Other values for these draws of open chance, which are in order."""
    span = range(block[0], block[-1] + 1)
    kept = tuple(sorted(set(span).difference(block)))
    return Redraw("seed", source, span.start, span.stop, flips=True, kept=kept)


async def shown_at_once(stage: Stage, base: Trace, source: str, most: int) -> Shown:
    """Of the draws that `base` made before `start`. At most `most` blocks of them are tried."""
    start = base.moments[0]
    if start.scene.draws.seed >= _FEWEST and not base.facts.unstepped:
        # No game has promised that its `reset` can be called twice.
        with suppress(FogboxError):
            async with stage.dealing(base.seeds) as deal:
                if deal and _is_same(start, await deal(None)):
                    return await _try_each(deal, start, source, most)
    return Shown()


async def _try_each(deal: Deal, start: Moment, source: str, most: int) -> Shown:
    draws, shown = await _worth_trying(deal, start, source, most), dict[int, Moment]()
    for number in draws:
        if look_different(start, moment := await deal(flipped([number], source))):
            shown[number] = moment
    if not _is_same(start, await deal(None)):
        return Shown()
    for number in random.Random(source).sample(list(shown), len(shown)):
        if not _is_same(shown[number], await deal(flipped([number], source))):
            return Shown()
    if not _is_same(start, await deal(None)):
        return Shown()
    return Shown(frozenset(shown), any(truths_differ(start, each) for each in shown.values()))


async def _worth_trying(deal: Deal, start: Moment, source: str, most: int) -> Sequence[int]:
    draws = range(start.scene.draws.seed)
    # Those made as the page loaded are not made again.
    if not look_different(start, await deal(flipped(draws, source))):
        return []
    if len(draws) <= _MANY:
        return draws
    worth, blocks = list[int](), [draws]
    for _ in range(most):
        if not blocks:
            break
        block = blocks.pop()
        if len(block) <= 2:
            worth += block
        elif truths_differ(start, await deal(flipped(block, source))):
            blocks += block[: len(block) // 2], block[len(block) // 2 :]
    return worth


def _is_same(a: Moment, b: Moment) -> bool:
    return not (look_different(a, b) or truths_differ(a, b)) and a.scene.draws == b.scene.draws
