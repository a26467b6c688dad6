"""Battleship."""

from itertools import pairwise
from random import Random
from typing import Any

from harness.games.text.moves import InvalidMove, Syntax
from harness.games.text.rules import Deal, TwoPlayerRules

ROWS = "ABCDE"
SIZE = len(ROWS)
CELLS = [f"{row}{column}" for row in ROWS for column in range(SIZE)]
SHIPS = {"carrier": 5, "battleship": 4, "cruiser": 3, "submarine": 3, "destroyer": 2}
_LINES = [CELLS[at * SIZE : (at + 1) * SIZE] for at in range(SIZE)]
_LINES += [CELLS[at::SIZE] for at in range(SIZE)]
_PAIRS = [pair for line in _LINES for pair in pairwise(line)]
_BESIDE = {cell: [b if a == cell else a for a, b in _PAIRS if cell in (a, b)] for cell in CELLS}
_SHOT = Syntax("(?:(?:fire|shoot) (?:at )?)?([a-z]) ([0-9]{1,3})", "[B3]")


class Battleship(TwoPlayerRules):
    summary = "Sink your opponent's fleet on a five by five sea."

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.fleets = [_place_fleet(deal.visible), _place_fleet(deal.hidden)]
        self.afloat = [{cell for ship in f.values() for cell in ship} for f in self.fleets]
        # For each seat, whether each of its shots hit.
        self.shots: list[dict[str, bool]] = [{}, {}]

    def prompt(self, seat: int) -> str:
        fleet = "\n".join(f"- {name}: {' '.join(at)}" for name, at in self.fleets[seat].items())
        return (
            "Battleship. You each have the same five ships on a sea of rows A to E and columns 0 "
            "to 4. Take turns to fire at one cell, like [B3]. The first to hit every cell of the "
            f"other's fleet wins.\nPrivate: your ships are at\n{fleet}"
        )

    def play(self, text: str) -> None:
        cell, seat, other = "".join(_SHOT.one(text)).upper(), self.turn, 1 - self.turn
        if cell not in CELLS:
            raise InvalidMove("Rows go from A to E, and columns from 0 to 4.")
        if cell in self.shots[seat]:
            raise InvalidMove("You have fired there already.")
        hit = self.shots[seat][cell] = cell in self.afloat[other]
        self.afloat[other].discard(cell)
        result = f"at {cell}: {'hit' if hit else 'miss'}."
        self.tell(seat, f"You fired {result}")
        self.tell(other, f"Your opponent fired {result}")
        self.turn = other
        if not self.afloat[other]:
            self.finish(seat)

    def view(self, seat: int) -> str:
        marks = {cell: "X" if hit else "o" for cell, hit in self.shots[seat].items()}
        rows = (
            " ".join([line[0][0], *(marks.get(c, ".") for c in line)]) for line in _LINES[:SIZE]
        )
        own = f"Cells of your own fleet still afloat: {len(self.afloat[seat])}"
        return "\n".join(["Your shots (X hit, o miss):", "  0 1 2 3 4", *rows, own])

    def scripted_move(self, chance: Random) -> str:
        shots = self.shots[self.turn]
        untried = [cell for cell in CELLS if cell not in shots]
        near_a_hit = [cell for cell in untried if any(map(shots.get, _BESIDE[cell]))]
        return f"[{chance.choice(near_a_hit or untried)}]"

    def truth(self) -> Any:
        return [{name: list(cells) for name, cells in fleet.items()} for fleet in self.fleets]

    def revealed(self, seat: int) -> Any:
        return {"fired": dict(self.shots[seat]), "taken": list(self.shots[1 - seat])}


def _place_fleet(chance: Random) -> dict[str, list[str]]:
    while True:
        fleet: dict[str, list[str]] = {}
        taken: set[str] = set()
        for name, length in SHIPS.items():
            places = [line[at : at + length] for line in _LINES for at in range(SIZE - length + 1)]
            if free := [place for place in places if taken.isdisjoint(place)]:
                fleet[name] = chance.choice(free)
                taken.update(fleet[name])
        if len(fleet) == len(SHIPS):
            return fleet
