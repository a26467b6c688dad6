"""Tower of Hanoi."""

from typing import Any, ClassVar

from harness.games.text.moves import InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle

DISKS = (3, 4, 5, 6, 7)
TURNS = (14, 25, 45, 80, 150)


class TowerOfHanoi(Puzzle):
    summary = "Move a stack of disks to the last peg, never a larger on a smaller."
    params: ClassVar = {"difficulty": Param(3, 1, 5), "turns": Param(None, 1, 1000)}
    syntax = Syntax("(?:from )?([abc]) ?(?:to )?([abc])", "[A C]")
    solved_in_order = True

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.turns_left = self.turns_left or deal.step(TURNS)
        self.tower = list(range(deal.step(DISKS), 0, -1))
        self.pegs = {"a": list(self.tower), "b": [], "c": []}

    def prompt(self, seat: int) -> str:
        return (
            f"Tower of Hanoi. Move all {len(self.tower)} disks from peg A to peg C.\n"
            "Move one top disk a turn, like [A C]. A larger disk may never go on a smaller one. "
            "Pegs are listed from bottom to top, and a larger number is a larger disk."
        )

    def check_move(self, source: list[int], target: list[int]) -> None:
        if not source:
            raise InvalidMove("That peg is empty.")
        if target and target[-1] < source[-1]:
            raise InvalidMove("A larger disk may not go on a smaller one.")

    def apply(self, moves: list[Move]) -> str:
        source, target = moves[0]
        if source == target:
            raise InvalidMove("Name two different pegs.")
        self.check_move(self.pegs[source], self.pegs[target])
        self.pegs[target].append(disk := self.pegs[source].pop())
        if self.pegs["c"] == self.tower:
            self.win()
        return f"You moved disk {disk} from {source.upper()} to {target.upper()}."

    def board(self) -> str:
        return "\n".join(f"{peg.upper()}: {disks}" for peg, disks in self.pegs.items())

    def progress(self) -> float:
        placed = sum(self.pegs["c"][:n] == self.tower[:n] for n in range(1, len(self.tower) + 1))
        return placed / len(self.tower)

    def solve(self) -> list[Move] | None:
        if any(disks != sorted(disks, reverse=True) for disks in self.pegs.values()):
            return None
        place = {disk: peg for peg, disks in self.pegs.items() for disk in disks}
        moves: list[Move] = []

        def gather(largest: int, target: str) -> None:
            for disk in range(largest, 0, -1):
                if place[disk] != target:
                    gather(disk - 1, ({"a", "b", "c"} - {place[disk], target}).pop())
                    moves.append((place[disk], target))
                    place[disk] = target

        gather(len(self.tower), "c")
        return moves

    def truth(self) -> Any:
        return {peg.upper(): list(disks) for peg, disks in self.pegs.items()}
