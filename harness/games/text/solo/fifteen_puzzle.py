"""The 15-puzzle."""

from itertools import pairwise
from typing import Any, ClassVar

from harness.games.text.moves import InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle
from harness.games.text.sliding import BESIDE, GAP, SOLVED, STEPS, Board, search, slides, swapped

SHUFFLES = (5, 10, 15, 25, 50)
TURNS = (8, 15, 20, 35, 60)


class FifteenPuzzle(Puzzle):
    summary = "Slide fifteen tiles back into order."
    params: ClassVar = {"difficulty": Param(2, 1, 5), "turns": Param(None, 1, 1000)}
    syntax = Syntax("(?:tile )?(1[0-5]|[1-9])(?: (u|d|l|r|up|down|left|right))?", "[12 up]")
    solved_in_order = True

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.turns_left = self.turns_left or deal.step(TURNS)
        # The boards from the solved one to the present one, without loops.
        self.trail = [SOLVED]
        while len(self.trail) <= deal.step(SHUFFLES):
            onward = [board for board in slides(self.trail[-1]) if board not in self.trail[-2:]]
            self.go_to(deal.visible.choice(onward))

    def prompt(self, seat: int) -> str:
        return (
            "15-puzzle. Put the tiles in order from 1 to 15, row by row, with the gap (__) last.\n"
            "Each turn, slide one tile that is beside the gap into it: name the tile and the way "
            "it moves (up, down, left or right), like [12 up]."
        )

    def go_to(self, board: Board) -> None:
        if board in self.trail:
            del self.trail[self.trail.index(board) :]
        self.trail.append(board)

    def parse(self, text: str) -> list[Move]:
        tile, *named = self.syntax.one(text)
        if named:
            return [(tile, next(way for way in STEPS if way.startswith(named[0])))]
        tiles = self.trail[-1]
        for way, place in BESIDE[tiles.index(int(tile))].items():
            if tiles[place] == GAP:
                return [(tile, way)]
        raise InvalidMove("That tile is not beside the gap.")

    def destination(self, place: int, way: str) -> int:
        target = BESIDE[place].get(way)
        if target is None:
            raise InvalidMove("That would push the tile off the board.")
        if self.trail[-1][target] != GAP:
            raise InvalidMove("A tile can only slide into the gap.")
        return target

    def apply(self, moves: list[Move]) -> str:
        tile, way = moves[0]
        place = self.trail[-1].index(int(tile))
        self.go_to(swapped(self.trail[-1], place, self.destination(place, way)))
        if self.trail[-1] == SOLVED:
            self.win()
        return f"You moved tile {tile} {way}."

    def board(self) -> str:
        return "\n".join(["%2s %2s %2s %2s"] * 4) % tuple(tile or "__" for tile in self.trail[-1])

    def progress(self) -> float:
        return sum(tile == at for at, tile in enumerate(self.trail[-1], 1)) / 15

    def solve(self) -> list[Move] | None:
        trail = self.trail
        by_slides = all(a.index(GAP) != b.index(GAP) for a, b in pairwise(trail))
        if not by_slides or len(trail) - 1 > self.turns_left:
            if not (trail := search(trail[-1], self.turns_left) or []):
                return None
            # Kept, so that the solution does not change while it is being followed.
            self.trail = trail
        moves: list[Move] = []
        for before, after in pairwise(reversed(trail)):
            gap, place = before.index(GAP), after.index(GAP)
            way = next(way for way, target in BESIDE[place].items() if target == gap)
            moves.append((str(before[place]), way))
        return moves

    def truth(self) -> Any:
        return {"tiles": list(self.trail[-1])}
