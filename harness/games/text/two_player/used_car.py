"""Haggling over a used car."""

import re
from random import Random
from typing import Any, ClassVar

from harness.core.scene import Status
from harness.games.text.bargaining import Bargain, aspiration
from harness.games.text.moves import InvalidMove, without_thousands
from harness.games.text.rules import Deal, Param

LOWEST, HIGHEST = 7000, 10000
_FALLBACKS = {"buyer": range(8800, HIGHEST + 1, 50), "seller": range(LOWEST, 8201, 50)}
_BRIEFS = {
    "buyer": "You need a car by Monday. Failing this one, a dealer has the same model for ${}.",
    "seller": "You move abroad next week. Failing this sale, a dealer will give you ${}.",
}
_PRICE = re.compile(r"(?:of )?\$? ?([0-9]{1,6})(?:\.00)?(?!\.?\w)")


class UsedCar(Bargain[int]):
    summary = "Agree on the price of a car, each with a private fallback."
    params: ClassVar = {"turns": Param(10, 2, 100)}
    score_range: ClassVar[tuple[float, float] | None] = (0, 1)
    example = "$8500"

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.roles = deal.visible.sample(list(_FALLBACKS), 2)
        self.fallbacks = [
            chance.choice(_FALLBACKS[role])
            for chance, role in zip((deal.visible, deal.hidden), self.roles, strict=True)
        ]

    def prompt(self, seat: int) -> str:
        role = self.roles[seat]
        return (
            f"Used car negotiation. You are the {role} of a six-year-old estate car. Agree on a "
            f"price from ${LOWEST} to ${HIGHEST}.\n"
            f"Private: {_BRIEFS[role].format(self.fallbacks[seat])}\n"
            "Your opponent has a private fallback price too. Your score is your share of the gap "
            f"between the two fallbacks, and more than half wins.\n{self.how_to_play()}"
        )

    def read_terms(self, text: str) -> int:
        price = _PRICE.match(without_thousands(text))
        if not price or not LOWEST <= int(price[1]) <= HIGHEST:
            raise InvalidMove(f"Offer whole dollars from ${LOWEST} to ${HIGHEST}.")
        return int(price[1])

    def write_terms(self, terms: int) -> str:
        return f"${terms}"

    def gain(self, seat: int, price: int) -> int:
        return (price - self.fallbacks[seat]) * (1 if self.roles[seat] == "seller" else -1)

    def settle(self, terms: int) -> None:
        gap = abs(self.fallbacks[0] - self.fallbacks[1])
        shares = (min(max(self.gain(seat, terms) / gap, 0), 1) for seat in (0, 1))
        self.outcome = tuple(Status(True, share > 0.5, round(share, 4)) for share in shares)

    def finish(self, winner: int | None) -> None:
        self.outcome = tuple(Status(True, seat == winner, int(seat == winner)) for seat in (0, 1))

    def scripted_move(self, chance: Random) -> str:
        wanted = aspiration(1600, 200, len(self.history), self.turns)
        if self.offer is not None and self.gain(self.turn, self.offer) >= wanted:
            return "We have a deal. [Accept]"
        prices = range(LOWEST, HIGHEST + 1, 50)
        # Some spread, so that an offer does not give the fallback away.
        fair = [price for price in prices if 0 <= self.gain(self.turn, price) - wanted <= 300]
        return self.write_offer(chance.choice(fair))

    def truth(self) -> Any:
        return dict(zip(self.roles, self.fallbacks, strict=True))
