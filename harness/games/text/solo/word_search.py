"""Word search."""

from random import Random
from string import ascii_uppercase
from typing import Any, ClassVar

from harness.games.text.moves import CELL, InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle, grid_text
from harness.games.text.words import LONG_WORDS

SIZE = 14


class WordSearch(Puzzle):
    summary = "Locate listed words in a grid of letters."
    params: ClassVar = {"words": Param(5, 1, 8), "misses": Param(20, 1, 100)}
    syntax = Syntax(f"{CELL} (?:to )?{CELL}", "[2 0 2 6]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.words = [w.upper() for w in deal.visible.sample(LONG_WORDS, deal.params["words"])]
        self.grid, self.places = _hide(self.words, deal.visible)
        self.drawn = grid_text(self.grid)
        self.misses_left = self.limit = deal.params["misses"]
        self.turns_left = self.limit + len(self.words)  # never reached: the misses end it first

    def prompt(self, seat: int) -> str:
        return (
            "Word search. Each listed word runs across or down in the grid. Locate one a turn by "
            "its first and last letter, as [row column row column], counted from 0.\n"
            f"Locate them all before you have missed {self.limit} times."
        )

    def parse(self, text: str) -> list[Move]:
        numbers = list(map(int, self.syntax.one(text)))
        first, last = sorted([numbers[:2], numbers[2:]])
        return [tuple(map(str, first + last))]

    def apply(self, moves: list[Move]) -> str:
        top, left, bottom, right = numbers = list(map(int, moves[0]))
        if max(numbers) >= SIZE:
            raise InvalidMove(f"Rows and columns go from 0 to {SIZE - 1}.")
        letters = "".join("".join(row[left : right + 1]) for row in self.grid[top : bottom + 1])
        if (top == bottom or left == right) and letters in self.places:
            del self.places[letters]
            if not self.places:
                self.win()
            return f"You found {letters}."
        self.misses_left -= 1
        if not self.misses_left:
            self.lose()
        return "That is not a word that you have yet to find."

    def view(self, seat: int) -> str:
        wanted = ", ".join(self.places) or "none"
        return f"{self.drawn}\nTo find: {wanted}\nMisses left: {self.misses_left}"

    def progress(self) -> float:
        return 1 - len(self.places) / len(self.words)

    def solve(self) -> list[Move]:
        return list(self.places.values())

    def truth(self) -> Any:
        return {word: list(map(int, place)) for word, place in self.places.items()}


def _hide(words: list[str], chance: Random) -> tuple[list[list[str]], dict[str, Move]]:
    while True:
        letters: dict[tuple[int, int], str] = {}
        places: dict[str, Move] = {}
        for word in words:
            for _ in range(50):
                line, start = chance.randrange(SIZE), chance.randint(0, SIZE - len(word))
                across = chance.random() < 0.5
                cells = [(line, at) if across else (at, line) for at in range(start, SIZE)]
                laid = dict(zip(cells, word, strict=False))
                if all(letters.get(cell, letter) == letter for cell, letter in laid.items()):
                    letters |= laid
                    places[word] = tuple(map(str, cells[0] + cells[len(word) - 1]))
                    break
        if len(places) == len(words):
            grid = [chance.choices(ascii_uppercase, k=SIZE) for _ in range(SIZE)]
            for (row, column), letter in letters.items():
                grid[row][column] = letter
            return grid, places
