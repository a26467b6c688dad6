"""Wordle."""

from typing import Any, ClassVar

from harness.games.text.moves import InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle
from harness.games.text.words import FIVE_LETTER_WORDS

LENGTH = 5
GUESSES = (6, 5, 4, 3, 2)


class Wordle(Puzzle):
    summary = "Find a five-letter word from the marks on your guesses."
    params: ClassVar = {"difficulty": Param(2, 1, 5), "turns": Param(None, 1, 20)}
    syntax = Syntax("([a-z]+)", "[crane]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.turns_left = self.limit = self.turns_left or deal.step(GUESSES)
        self.secret = deal.hidden.choice(FIVE_LETTER_WORDS)
        self.marks: dict[str, str] = {}

    def prompt(self, seat: int) -> str:
        return (
            f"Wordle. Find the secret five-letter word in {self.limit} guesses.\n"
            "Guess five letters a turn, like [crane]. Each letter gets a mark: G if it is in the "
            "right place, Y if it belongs elsewhere in the word, X if the word has no more of it."
        )

    def read_guess(self, word: str) -> str:
        if len(word) != LENGTH:
            raise InvalidMove("A guess has five letters.")
        return word

    def apply(self, moves: list[Move]) -> str:
        guess = self.read_guess(moves[0][0])
        self.marks[guess] = mark(guess, self.secret)
        if guess == self.secret:
            self.win()
        return f"You guessed {guess}."

    def board(self) -> str:
        return "\n".join(f"{guess} {marks}" for guess, marks in self.marks.items())

    def progress(self) -> float:
        best = max((m.count("G") + m.count("Y") / 2 for m in self.marks.values()), default=0)
        return best / LENGTH

    def solve(self) -> list[Move]:
        return [(self.secret,)]

    def truth(self) -> Any:
        return {"word": self.secret}

    def revealed(self, seat: int) -> Any:
        # Marks in order, without the guesses: the player wrote those, and the game adds nothing.
        return list(self.marks.values())


def mark(guess: str, secret: str) -> str:
    spare = [wanted for given, wanted in zip(guess, secret, strict=True) if given != wanted]
    marks = ""
    for given, wanted in zip(guess, secret, strict=True):
        if given == wanted:
            marks += "G"
        elif given in spare:
            spare.remove(given)
            marks += "Y"
        else:
            marks += "X"
    return marks
