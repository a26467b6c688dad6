"""Makes a play's twins: with another secret, or with only some of its draws redrawn."""

import random
from dataclasses import replace

from harness.audit.compare import compare, have_parted
from harness.audit.trace import Script, Stage, Trace
from harness.seeds import Redraw, Seeds

# A shuffle's first or last draws decide the cards that come next.
_END_DRAWS = 3


def new_source(rng: random.Random) -> str:
    return f"{rng.getrandbits(128):032x}"


def twin_of(seeds: Seeds, rng: random.Random, like: Redraw | None = None) -> Seeds:
    """Another secret or, given `like`, other values for those draws alone."""
    if like is None:
        return replace(seeds, secret=new_source(rng))
    return replace(seeds, redraw=replace(like, source=new_source(rng), flips=rng.random() < 0.5))


class NearTwins:
    """Twins that keep most of one play's secret, and so may be revealed the same for longer."""

    def __init__(self, stage: Stage, script: Script, base: Trace, rng: random.Random) -> None:
        self._stage = stage
        self._script = script
        self._base = base
        self._rng = rng
        self._draws = base.moments[-1].scene.draws.secret

    async def few(self) -> list[Trace]:
        if self._draws < 2:
            return []
        single, tail = self._rng.randrange(self._draws), self._rng.randrange(1, self._draws)
        return [await self._single(single), await self._tail(tail)]

    async def many(self, parted_at: int, singles: int) -> list[Trace]:
        """Looks for the longest tail that outlasts a parting, then redraws single draws."""
        if self._draws < 2:
            return []
        twins, low, high = list[Trace](), 1, self._draws
        while low < high:
            middle = (low + high) // 2
            twins.append(await self._tail(middle))
            parted = compare(self._base, twins[-1]).parted_at
            low, high = (
                (low, middle) if parted is None or parted > parted_at else (middle + 1, high)
            )
        order = self._rng.sample(range(self._draws), min(self._draws, singles))
        ends = [*range(self._draws)[:_END_DRAWS], *range(self._draws)[-_END_DRAWS:]]
        chosen = list(dict.fromkeys(ends + order))[:singles]
        return [*twins, *[await self._single(number) for number in chosen]]

    async def _single(self, number: int) -> Trace:
        return await self._play(Redraw("secret", new_source(self._rng), number, number + 1, True))

    async def _tail(self, first: int) -> Trace:
        return await self._play(Redraw("secret", new_source(self._rng), first))

    async def _play(self, redraw: Redraw) -> Trace:
        seeds = replace(self._base.seeds, redraw=redraw)
        return await self._stage.play_beside(self._base, self._script, seeds, have_parted)
