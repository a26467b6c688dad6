"""A text game's random numbers, counted, and redrawn where an audit asks."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

from harness.seeds import Seeds, Stream


class Chance(Random):
    """One stream. Without a redraw it gives what `Random` does for the same seed or secret."""

    def __init__(self, seeds: Seeds, stream: Stream) -> None:
        super().__init__(getattr(seeds, stream))
        self.draws = 0
        self._redraw = seeds.redraw if seeds.redraw and seeds.redraw.stream == stream else None
        self._other = Random(self._redraw.source) if self._redraw else None

    def random(self) -> float:
        return self._fraction(super().random())

    def getrandbits(self, bits: int, /) -> int:
        return self._whole(super().getrandbits(bits), bits)

    @contextmanager
    def watching_the_random_module(self) -> Iterator[None]:
        """What the functions of `random` draw counts as drawn from this stream."""
        shared = vars(random)["_inst"]
        own = {name: getattr(shared, name) for name in ("random", "getrandbits")}

        def keep_unless_redrawn(draw: Callable[..., Any], kept: Any, *bits: int) -> Any:
            drawn = draw(kept, *bits)
            # These draws do not follow the seed, so they need no holding when it changes.
            return kept if self._redraw and self._redraw.is_whole else drawn

        watched = {
            "random": lambda: keep_unless_redrawn(self._fraction, own["random"]()),
            "getrandbits": lambda n: keep_unless_redrawn(self._whole, own["getrandbits"](n), n),
        }
        for owner in (shared, random):
            vars(owner).update(watched)
        try:
            yield
        finally:
            for owner in (shared, random):
                vars(owner).update(own)

    def _fraction(self, kept: float) -> float:
        redrawn = int(self._other.random() * 2**53) if self._other else 0
        return self._choose(int(kept * 2**53), redrawn, 53) / 2**53

    def _whole(self, kept: int, bits: int) -> int:
        return self._choose(kept, self._other.getrandbits(bits) if self._other else 0, bits)

    def _choose(self, kept: int, redrawn: int, bits: int) -> int:
        self.draws += 1
        if not (bits and self._redraw and self._redraw.covers(self.draws - 1)):
            return kept
        top_bit = 1 << (bits - 1)
        return (~kept & top_bit) | (redrawn >> 1) if self._redraw.flips else redrawn
