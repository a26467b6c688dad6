"""Games in which a question master answers yes or no, by rule."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from harness.games.text.moves import InvalidMove, Move, Syntax, bracketed, tokens
from harness.games.text.rules import Deal, Param, Puzzle

_QUESTION = "?"
_NEGATION = re.compile(r"\b(?:not|no|non|without|lacks?|cannot|can t)\b")
_JOINER = re.compile(r" (and|or|but) ")
_SPELLING = re.compile(
    r"\b(start|begin|end|contain|include|have)\w* (?:with |in )?(?:the |an? )?(?:letter )?([a-z])$"
)


class Vocabulary:
    """Traits, each with a pattern for the ways to name it. Earlier ones are matched first."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self.traits = list(patterns)
        self._pattern = re.compile("|".join(rf"\b({each})\b" for each in patterns.values()))

    def named_in(self, text: str) -> list[str]:
        return [self.traits[(match.lastindex or 1) - 1] for match in self._pattern.finditer(text)]


class QuestionGame(Puzzle):
    """A game of guessing a thing by its traits. `things` maps each possible answer to them."""

    params: ClassVar = {"turns": Param(21, 1, 100)}
    syntax = Syntax("(?:an? |the )?([a-z]+)", "a question, or a final guess in brackets")
    vocabulary: ClassVar[Vocabulary]
    forgiven = 5

    def __init__(self, deal: Deal, things: Mapping[str, frozenset[str]]) -> None:
        super().__init__(deal)
        self.things = things
        self.secret = deal.hidden.choice(list(things))
        self.answers: list[bool] = []

    def how_to_play(self) -> str:
        return (
            "Each turn, ask one yes-or-no question or make your one final guess, which is the "
            "name alone in square brackets. The guess needs a turn too.\nThe question master "
            "answers by rule. It understands `not`, `and` and `or`, a name, the name's letters "
            '("Does it start with S?", "Does it contain the letter E?") and these traits: '
            f"{', '.join(self.vocabulary.traits)}."
        )

    def parse(self, text: str) -> list[Move]:
        guesses = self.syntax.find(text)
        if guesses and (bracketed(text) or guesses[0][0] in self.things) and text[-1] != "?":
            return [self.syntax.one(text)]
        if len(guesses) == 1 and bracketed(text):
            return guesses
        if text.count("?") > 1:
            raise InvalidMove("Ask one question a turn.")
        # What comes before the question's own sentence is the player thinking aloud.
        sentences = re.split(r"[.!\n]", text.partition("?")[0].rstrip(".!"))
        return [(_QUESTION, tokens(sentences[-1]))]

    def apply(self, moves: list[Move]) -> str:
        if moves[0][0] == _QUESTION:
            self.answers.append(self._answer(moves[0][1]))
            return "Yes." if self.answers[-1] else "No."
        if moves[0][0] not in self.things:
            raise InvalidMove("That is not one of the possible answers.")
        if moves[0][0] == self.secret:
            self.win()
            return "That is right."
        self.lose()
        return "That is wrong."

    def _answer(self, question: str) -> bool:
        parts = _JOINER.split(question.removesuffix(" or not"))
        joiners = {"or" if joiner == "or" else "and" for joiner in parts[1::2]}
        if len(joiners) > 1:
            raise InvalidMove("Do not mix `and` with `or` in one question.")
        answers = [self._holds(clause) for clause in parts[::2]]
        return any(answers) if "or" in joiners else all(answers)

    def _holds(self, clause: str) -> bool:
        # Whether a clause is understood never depends on the secret.
        if spelling := _SPELLING.search(clause):
            verb, letter = spelling.groups()
            part = {"start": self.secret[0], "begin": self.secret[0], "end": self.secret[-1]}
            facts = [letter in part.get(verb, self.secret)]
        else:
            traits = self.vocabulary.named_in(clause)
            facts = [trait in self.things[self.secret] for trait in traits]
            facts += [word == self.secret for word in clause.split() if word in self.things]
        if not facts:
            raise InvalidMove("The question master knows only the names and the listed traits.")
        return all(facts) != bool(_NEGATION.search(clause))

    def solve(self) -> list[Move]:
        return [(self.secret,)]

    def truth(self) -> Any:
        return {"answer": self.secret}

    def revealed(self, seat: int) -> Any:
        return list(self.answers)
