"""The stock text games by name, and TextArena's other games by their id."""

import re
from importlib import import_module

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.games.text.game import TextGame

_GAMES = {
    "battleship": "two_player.battleship:Battleship",
    "crosswords": "arena.puzzles:Crosswords",
    "dont-say-it": "two_player.dont_say_it:DontSayIt",
    "fifteen-puzzle": "solo.fifteen_puzzle:FifteenPuzzle",
    "guess-the-number": "arena.puzzles:GuessTheNumber",
    "guess-who": "solo.guess_who:GuessWho",
    "hangman": "solo.hangman:Hangman",
    "logic-puzzle": "arena.puzzles:LogicPuzzle",
    "mastermind": "arena.puzzles:Mastermind",
    "minesweeper": "solo.minesweeper:Minesweeper",
    "new-recruit": "arena.two_player:NewRecruit",
    "simple-blind-auction": "arena.two_player:SimpleBlindAuction",
    "simple-negotiation": "arena.two_player:SimpleNegotiation",
    "sudoku": "solo.sudoku:Sudoku",
    "tower-of-hanoi": "solo.tower_of_hanoi:TowerOfHanoi",
    "twenty-questions": "solo.twenty_questions:TwentyQuestions",
    "two-dollar": "arena.two_player:TwoDollar",
    "used-car-negotiation": "two_player.used_car:UsedCar",
    "vendor-negotiation": "two_player.vendor:Vendor",
    "word-search": "solo.word_search:WordSearch",
    "wordle": "solo.wordle:Wordle",
}


def names() -> list[str]:
    return list(_GAMES)


def load(name: str) -> TextGame:
    if place := _GAMES.get(name.lower()):
        module, rules = place.split(":")
        return TextGame(name.lower(), getattr(import_module(f"{__package__}.{module}"), rules))
    if re.search(r"-v\d", name, re.IGNORECASE):
        from harness.games.text.arena.any_game import rules_for

        return TextGame(*rules_for(name))
    raise InputError(f"There is no text game `{name}`{did_you_mean(name, names())}")
