"""Sudoku."""

from random import Random
from typing import Any, ClassVar

from harness.games.text.moves import CELL, NUMBER, InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle, grid_text

DIGITS = range(1, 10)
ROWS = [range(row * 9, row * 9 + 9) for row in range(9)]
COLUMNS = [range(column, 81, 9) for column in range(9)]
BOXES = [
    [top + left + row + column for row in (0, 9, 18) for column in range(3)]
    for top in (0, 27, 54)
    for left in (0, 3, 6)
]
PEERS = [
    {peer for unit in (*ROWS, *COLUMNS, *BOXES) if cell in unit for peer in unit} - {cell}
    for cell in range(81)
]


class Sudoku(Puzzle):
    summary = "Fill a nine by nine grid so that no digit repeats in a row, column or box."
    params: ClassVar = {"clues": Param(70, 45, 80), "turns": Param(100, 1, 400)}
    syntax = Syntax(f"{CELL} {NUMBER}", "[1 4 7]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.answer, self.clues = make_puzzle(deal.visible, deal.params["clues"])
        self.blanks = [cell for cell in range(81) if cell not in self.clues]
        self.entries: dict[int, int] = {}

    def prompt(self, seat: int) -> str:
        return (
            "Sudoku. Fill each blank (.) so that every row, column and 3 by 3 box holds the "
            "digits 1 to 9 once each.\nEnter one digit a turn as [row column digit], counted "
            "from 1. You may overwrite your own entries; you are not told whether one is right."
        )

    def is_digit(self, digit: int) -> bool:
        return 1 <= digit <= 9

    def is_right(self, cell: int) -> bool:
        return self.entries.get(cell) == self.answer[cell]

    def apply(self, moves: list[Move]) -> str:
        row, column, digit = map(int, moves[0])
        if row not in DIGITS or column not in DIGITS or not self.is_digit(digit):
            raise InvalidMove("Row, column and digit each go from 1 to 9.")
        cell = (row - 1) * 9 + column - 1
        if cell in self.clues:
            raise InvalidMove("That cell holds a clue.")
        self.entries[cell] = digit
        if all(map(self.is_right, self.blanks)):
            self.win()
        return f"Row {row}, column {column} now holds {digit}."

    def board(self) -> str:
        cells = self.clues | self.entries
        return grid_text([[cells.get(cell, ".") for cell in row] for row in ROWS], first=1)

    def progress(self) -> float:
        return sum(map(self.is_right, self.blanks)) / len(self.blanks)

    def solve(self) -> list[Move]:
        wrong = (cell for cell in self.blanks if self.entries.get(cell) != self.answer[cell])
        return [(str(cell // 9 + 1), str(cell % 9 + 1), str(self.answer[cell])) for cell in wrong]

    def truth(self) -> Any:
        return {"grid": "".join(map(str, self.answer))}


def make_puzzle(chance: Random, clue_count: int) -> tuple[list[int], dict[int, int]]:
    """A cell is blanked only while its peers force it, so the answer is the only one."""
    while True:
        answer = [0] * 81
        fill(answer, 0, chance)
        clues = dict(enumerate(answer))
        for cell in chance.sample(range(81), 81):
            if len({clues[peer] for peer in PEERS[cell] if peer in clues}) == 8:
                del clues[cell]
            if len(clues) == clue_count:
                return answer, clues


def fill(grid: list[int], cell: int, chance: Random) -> bool:
    if cell == 81:
        return True
    taken = {grid[peer] for peer in PEERS[cell]}
    free = [digit for digit in DIGITS if digit not in taken]
    chance.shuffle(free)
    for digit in free:
        grid[cell] = digit
        if fill(grid, cell + 1, chance):
            return True
    grid[cell] = 0
    return False
