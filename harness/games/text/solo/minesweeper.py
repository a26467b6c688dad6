"""Minesweeper."""

from functools import cache
from typing import Any, ClassVar

from harness.games.text.moves import CELL, InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle, grid_text


class Minesweeper(Puzzle):
    summary = "Open every cell that holds no mine."
    params: ClassVar = {
        "size": Param(10, 8, 20),
        "mines": Param(20, 1, 50),
        "turns": Param(100, 1, 400),
    }
    syntax = Syntax(f"(?:open |reveal )?{CELL}", "[3 4]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.size = deal.params["size"]
        self.around = neighbours(self.size)
        cells = range(self.size**2)
        # The mines are laid now, around a start that the player is told, so no move shifts them.
        self.start = deal.visible.choice(cells)
        clear = {self.start, *self.around[self.start]}
        places = [cell for cell in cells if cell not in clear]
        self.mines = set(deal.hidden.sample(places, deal.params["mines"]))
        self.grid = [
            "*" if cell in self.mines else str(len(self.mines.intersection(self.around[cell])))
            for cell in cells
        ]
        self.shown = ["."] * len(cells)

    def prompt(self, seat: int) -> str:
        row, column = divmod(self.start, self.size)
        return (
            f"Minesweeper. The {self.size} by {self.size} grid hides {len(self.mines)} mines. "
            "Open every other cell to win; opening a mine loses.\n"
            "Open one closed cell (.) a turn as [row column], counted from 0. An open cell shows "
            "how many of its eight neighbours are mines.\n"
            f"It is safe to start at [{row} {column}]."
        )

    def cell_of(self, move: Move) -> int:
        row, column = map(int, move)
        if max(row, column) >= self.size:
            raise InvalidMove(f"Rows and columns go from 0 to {self.size - 1}.")
        return row * self.size + column

    def already_open(self) -> str:
        raise InvalidMove("That cell is open already.")

    def apply(self, moves: list[Move]) -> str:
        cell = self.cell_of(moves[0])
        if self.shown[cell] != ".":
            return self.already_open()
        if cell in self.mines:
            self.lose()
            self.shown[cell] = "*"
            return "That was a mine."
        self.flood(self.shown, cell)
        if self.shown.count(".") == len(self.mines):
            self.win()
        return "That cell is safe."

    def flood(self, shown: list[str], start: int) -> None:
        stack = [start]
        while stack:
            if shown[cell := stack.pop()] == ".":
                shown[cell] = self.grid[cell]
                if self.grid[cell] == "0":
                    stack.extend(self.around[cell])

    def draw(self, cells: list[str]) -> str:
        return grid_text([cells[at : at + self.size] for at in range(0, len(cells), self.size)])

    def board(self) -> str:
        return self.draw(self.shown)

    def progress(self) -> float:
        return (len(self.grid) - self.shown.count(".")) / (len(self.grid) - len(self.mines))

    def solve(self) -> list[Move]:
        shown = list(self.shown)
        moves: list[Move] = []
        for cell in sorted(range(len(shown)), key=lambda cell: self.grid[cell] != "0"):
            if shown[cell] == "." and cell not in self.mines:
                self.flood(shown, cell)
                moves.append(tuple(map(str, divmod(cell, self.size))))
        return moves

    def truth(self) -> Any:
        return {"mines": [list(divmod(cell, self.size)) for cell in sorted(self.mines)]}

    def revealed(self, seat: int) -> Any:
        return "".join(self.shown)


@cache
def neighbours(size: int) -> list[list[int]]:
    return [
        [
            r * size + c
            for r in range(max(row - 1, 0), min(row + 2, size))
            for c in range(max(column - 1, 0), min(column + 2, size))
            if (r, c) != (row, column)
        ]
        for row in range(size)
        for column in range(size)
    ]
