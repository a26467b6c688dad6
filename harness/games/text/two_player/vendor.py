"""A brand and a vendor settle the discounts of a sale."""

import re
from itertools import product
from random import Random
from typing import Any, ClassVar

from harness.games.text.bargaining import Bargain, aspiration
from harness.games.text.moves import InvalidMove
from harness.games.text.rules import Deal, Param

DISCOUNTS = (0, 15, 20, 30)
_PRODUCTS = ("kettle", "lamp", "blender", "headset", "rucksack", "camera", "heater", "scales")
_ROLES = (("brand manager", "sales"), ("vendor", "profit"))

Discounts = tuple[int, ...]


class Vendor(Bargain[Discounts]):
    summary = "Agree on five discounts that meet your private target and not your opponent's."
    params: ClassVar = {"turns": Param(20, 2, 100)}
    example = "15%, 20%, 0%, 30%, 15%"

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.products = deal.visible.sample(_PRODUCTS, 5)
        # For each seat and product, what each discount brings in.
        self.takings: list[list[dict[int, int]]] = [[], []]
        for _ in self.products:
            price, units = deal.visible.randrange(40, 201, 5), deal.visible.randrange(100, 401, 10)
            lift, cost = deal.visible.uniform(0.02, 0.04), deal.hidden.uniform(0.55, 0.68) * price
            for takings, spent in zip(self.takings, (0, cost), strict=True):
                margins = {cut: price * (1 - cut / 100) - spent for cut in DISCOUNTS}
                takings.append({c: round(m * units * (1 + lift * c)) for c, m in margins.items()})
        self.ranges = [
            (sum(min(row.values()) for row in rows), sum(max(row.values()) for row in rows))
            for rows in self.takings
        ]
        self.targets = [
            round(low + (high - low) * chance.uniform(0.55, 0.75))
            for (low, high), chance in zip(self.ranges, (deal.visible, deal.hidden), strict=True)
        ]

    def prompt(self, seat: int) -> str:
        role, measure = _ROLES[seat]
        table = "\n".join(
            f"- {name}: " + ", ".join(f"{cut}% ${amount}" for cut, amount in row.items())
            for name, row in zip(self.products, self.takings[seat], strict=True)
        )
        return (
            f"Vendor negotiation. You are the {role}. Agree on a discount of 0, 15, 20 or 30% for "
            "each of five products, in the order below. Deep discounts raise the brand's sales "
            f"and cut the vendor's profit.\nPrivate: your {measure} at each discount:\n{table}\n"
            f"Private: your target is ${self.targets[seat]} in all. You win if the deal meets "
            f"your target and not your opponent's.\n{self.how_to_play()}"
        )

    def read_terms(self, text: str) -> Discounts:
        terms = tuple(map(int, re.findall(r"-?[0-9]{1,6}", text)))
        if len(terms) != len(self.products) or not set(terms) <= set(DISCOUNTS):
            raise InvalidMove("Offer five discounts, each 0, 15, 20 or 30.")
        return terms

    def write_terms(self, terms: Discounts) -> str:
        return ", ".join(f"{cut}%" for cut in terms)

    def total(self, seat: int, terms: Discounts) -> int:
        return sum(row[cut] for row, cut in zip(self.takings[seat], terms, strict=True))

    def settle(self, terms: Discounts) -> None:
        met = [seat for seat in (0, 1) if self.total(seat, terms) >= self.targets[seat]]
        self.finish(met[0] if len(met) == 1 else None)

    def scripted_move(self, chance: Random) -> str:
        low, high = self.ranges[self.turn]
        # It wants a deal, and in the end takes a near miss. Otherwise it could never be beaten.
        last = self.targets[self.turn] - (high - low) / 20
        wanted = aspiration(high, last, len(self.history), self.turns)
        if self.offer is not None and self.total(self.turn, self.offer) >= wanted:
            return "I can live with that. [Accept]"
        # Concede product by product, for as long as the deal is still good enough.
        rows = self.takings[self.turn]
        terms = [max(row, key=row.__getitem__) for row in rows]
        spare = high - max(wanted, self.targets[self.turn])
        for at, cut in chance.sample(list(product(range(len(rows)), DISCOUNTS)), 10):
            if 0 < (loss := rows[at][terms[at]] - rows[at][cut]) <= spare:
                terms[at], spare = cut, spare - loss
        return self.write_offer(tuple(terms))

    def truth(self) -> Any:
        profits = [list(row.values()) for row in self.takings[1]]
        return {"targets": list(self.targets), "profits": profits}
