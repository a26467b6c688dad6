"""Finds the games whose seeds all gave one deal, and so are no independent trials."""

from collections.abc import Iterable

from harness.records.model import DealDigest


def is_one_deal(dealt: Iterable[tuple[str, DealDigest]]) -> bool:
    """From each played game with its root seed: they began alike, and nothing else told them apart.

    Chance in play would, and so would equal moves that ended differently.
    """
    seeds, starts, ends = set[str](), set[str](), dict[str, str]()
    for seed, deal in dealt:
        if deal.has_chance or ends.setdefault(deal.moves, deal.end) != deal.end:
            return False
        seeds.add(seed)
        starts.add(deal.start)
    return len(seeds) > 1 and len(starts) == 1
