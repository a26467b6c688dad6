"""Four of TextArena's one-player games. Moves are checked here, and turns counted exactly."""

from random import Random
from typing import Any, ClassVar

from harness.games.text.arena.adapter import Arena
from harness.games.text.moves import CELL, NUMBER, InvalidMove, Move, Syntax, written
from harness.games.text.rules import Deal, Param, Puzzle


class ArenaPuzzle(Puzzle):
    needs_textarena = True
    env_id: ClassVar[str]
    amendment: ClassVar[str] = ""

    def __init__(self, deal: Deal, chance: Random, **settings: Any) -> None:
        super().__init__(deal)
        self.arena = Arena(self.env_id, chance, self.news, max_turns=self.turns_left, **settings)
        self.env = self.arena.env
        self.game = self.arena.state.game_state

    def prompt(self, seat: int) -> str:
        return f"{self.arena.prompts[0]}\n{self.amendment}".strip()

    def board(self) -> str:
        return self.arena.boards[0]

    def apply(self, moves: list[Move]) -> str:
        self.arena.step(" ".join(map(written, moves)))
        if self.arena.state.done:
            self.win()  # its own turn limit comes one turn after ours
        return ""

    def progress(self) -> float:
        return float(self.env._get_percentage_completion())


class GuessTheNumber(ArenaPuzzle):
    summary = "Find a number from hints of higher and lower."
    env_id = "GuessTheNumber-v0-hardcore"
    params: ClassVar = {"highest": Param(50, 2, 999_999), "turns": Param(10, 1, 100)}
    syntax = Syntax(NUMBER, "[25]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, deal.hidden, max_number=deal.params["highest"])

    def solve(self) -> list[Move]:
        return [(str(self.env.game_number),)]

    def truth(self) -> Any:
        return {"number": self.env.game_number}

    def revealed(self, seat: int) -> Any:
        return [hint for _, hint in self.game["guess_history"]]


class Mastermind(ArenaPuzzle):
    summary = "Break a code of four different digits from black and white pegs."
    env_id = "Mastermind-v0-hard"
    params: ClassVar = {"digits": Param(8, 4, 9), "turns": Param(30, 1, 100)}
    syntax = Syntax(" ?".join(["([0-9])"] * 4), "[1 2 3 4]")

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, deal.hidden, num_numbers=deal.params["digits"])

    def solve(self) -> list[Move]:
        return [tuple(map(str, self.game["secret_code"]))]

    def truth(self) -> Any:
        return {"code": list(self.game["secret_code"])}

    def revealed(self, seat: int) -> Any:
        return [[guess["black"], guess["white"]] for guess in self.game["history"]]


class Crosswords(ArenaPuzzle):
    summary = "Fill in a crossword of three rare words."
    env_id = "Crosswords-v0-hardcore"
    params: ClassVar = {"turns": Param(30, 1, 200)}
    syntax = Syntax(f"{CELL} ([a-z])", "[4 2 d]")
    takes_batches = True
    amendment = (
        "A response may hold several guesses. They are entered in order up to the first wrong "
        "one, which ends the turn."
    )

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, deal.visible)
        self.answer = {
            (str(row), str(column)): letter.lower()
            for row, letters in enumerate(self.game["solution"])
            for column, letter in enumerate(letters)
            if letter != "."
        }
        self.blank = dict(self.answer)

    def apply(self, moves: list[Move]) -> str:
        if any((row, column) not in self.answer for row, column, _ in moves):
            raise InvalidMove("A letter goes only in a cell of a word.")
        right: list[Move] = []
        verdict = "Every letter is right."
        for row, column, letter in moves:
            if letter != self.answer[row, column]:
                # TextArena would call this an invalid move, which costs no turn.
                verdict = f"[{row} {column} {letter}] is wrong."
                break
            if self.blank.pop((row, column), None):
                right.append((row, column, letter))
        if right:
            super().apply(right)
        return verdict

    def solve(self) -> list[Move]:
        return [(*cell, letter) for cell, letter in self.blank.items()]

    def truth(self) -> Any:
        return {word: list(place) for word, place in self.game["placed_words"].items()}


class LogicPuzzle(ArenaPuzzle):
    summary = "Match three people to their things from a few clues."
    env_id = "LogicPuzzle-v0"
    params: ClassVar = {"turns": Param(30, 1, 200)}
    syntax = Syntax("([a-z]+) ([a-z]+) ([ox])", "[alice park X]")
    takes_batches = True
    amendment = "One move may hold several marks. The puzzle is solved when every cell is right."

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, deal.visible)
        self.answer = {
            (row, column): mark.lower()
            for grid in self.env.game_board_solution.values()
            for row, marks in grid.items()
            for column, mark in marks.items()
        }
        self.marks: dict[tuple[str, str], str] = {}

    def parse(self, text: str) -> list[Move]:
        moves = super().parse(text)
        return [(a, b, mark) if (a, b) in self.answer else (b, a, mark) for a, b, mark in moves]

    def apply(self, moves: list[Move]) -> str:
        marks = {(row, column): mark for row, column, mark in moves}
        if not marks.keys() <= self.answer.keys():
            raise InvalidMove("Name a row and a column of one grid.")
        if changed := [(*at, mark) for at, mark in marks.items() if self.marks.get(at) != mark]:
            self.marks |= marks
            earlier = len(self.news[0])
            super().apply(list(changed))
            del self.news[0][earlier:]  # a line for each mark, in an order that varies by process
        return f"Marks changed: {len(changed)}."

    def progress(self) -> float:
        # TextArena's own count prints a line.
        return len(self.marks.items() & self.answer.items()) / len(self.answer)

    def solve(self) -> list[Move]:
        return [(*at, mark) for at, mark in self.answer.items() if self.marks.get(at) != mark]

    def truth(self) -> Any:
        return [list(cell) for cell, mark in self.answer.items() if mark == "o"]
