"""Hangman."""

from typing import Any, ClassVar

from harness.games.text.moves import InvalidMove, Move, Syntax
from harness.games.text.rules import Deal, Param, Puzzle
from harness.games.text.words import LONG_WORDS


class Hangman(Puzzle):
    summary = "Find a word letter by letter before your lives run out."
    params: ClassVar = {"lives": Param(6, 1, 25)}
    syntax = Syntax("(?:(?:the )?(?:letter|word) )?([a-z]{1,30})", "[e] or [lantern]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        # The length is on show, so the visible deal picks it.
        length = len(deal.visible.choice(LONG_WORDS))
        self.secret = deal.hidden.choice([word for word in LONG_WORDS if len(word) == length])
        self.lives = self.limit = deal.params["lives"]
        self.turns_left = self.lives + length  # never reached: the lives end the game first
        self.found: set[str] = set()
        self.wrong: list[str] = []

    def prompt(self, seat: int) -> str:
        return (
            "Hangman. Find the secret word. Guess a letter, like [e], or the whole word.\n"
            f"Each wrong letter or word costs one of your {self.limit} lives."
        )

    def apply(self, moves: list[Move]) -> str:
        guess = moves[0][0]
        if guess in self.found or guess in self.wrong:
            raise InvalidMove("You have tried that already.")
        if guess == self.secret or (len(guess) == 1 and guess in self.secret):
            self.found.update(guess)
            if self.found == set(self.secret):
                self.win()
            return f"Right: {guess}."
        self.wrong.append(guess)
        self.lives -= 1
        if not self.lives:
            self.lose()
        return f"Wrong: {guess}."

    def pattern(self) -> list[str]:
        return [letter if letter in self.found else "_" for letter in self.secret]

    def view(self, seat: int) -> str:
        word, wrong = " ".join(self.pattern()), ", ".join(self.wrong) or "none"
        return f"Word: {word}\nWrong so far: {wrong}\nLives left: {self.lives}"

    def progress(self) -> float:
        return 1 - self.pattern().count("_") / len(self.secret)

    def solve(self) -> list[Move]:
        return [(self.secret,)]

    def truth(self) -> Any:
        return {"word": self.secret}

    def revealed(self, seat: int) -> Any:
        return {"pattern": self.pattern(), "wrong": list(self.wrong)}
