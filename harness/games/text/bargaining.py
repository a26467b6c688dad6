"""Offers, answers and talk, as the negotiation games read them."""

import re
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from harness.games.text.moves import InvalidMove, one_line, quoted
from harness.games.text.rules import Deal, TwoPlayerRules

_COMMAND = re.compile(
    r"\[ ?(?P<answer>accept|reject|deny)\W{0,2}\]"
    r"|\[ ?(?:offer|propose):? ?\](?P<after>[^\[\]\n]*)"
    r"|\[ ?(?:offer|propose)\b(?P<inside>[^\[\]]*)\]",
    re.IGNORECASE,
)
_BARE_COMMAND = re.compile(
    r"^(?:i )?(?:(?P<answer>accept|reject|deny)[.!]?|(?:offer|propose)\b(?P<inside>.*))$",
    re.IGNORECASE | re.MULTILINE,
)
_NO_BRACKETS = str.maketrans("[]", "()")

Terms = TypeVar("Terms")


@dataclass(frozen=True)
class Utterance:
    """A player's message. `talk` holds no square bracket, so it cannot pass for a command."""

    talk: str
    accepts: bool
    rejects: bool
    offer: str | None


def read_message(text: str) -> Utterance:
    pattern = _COMMAND if _COMMAND.search(text) else _BARE_COMMAND
    answers, offers = set(), set()
    for match in pattern.finditer(text):
        if match["answer"]:
            answers.add(match["answer"].lower() == "accept")
        else:
            offers.add(one_line(match[match.lastgroup or 0]).strip(": "))
    if len(answers) > 1 or len(offers) > 1:
        raise InvalidMove("Send at most one answer and one offer.")
    talk = one_line(pattern.sub(" ", text)).translate(_NO_BRACKETS)
    return Utterance(talk, True in answers, False in answers, offers.pop() if offers else None)


def read_decision(text: str) -> Utterance:
    """Reads a message in a game that ends on an acceptance, so no offer may come with one."""
    message = read_message(text)
    if message.accepts and message.offer is not None:
        raise InvalidMove("Either accept or make an offer.")
    return message


def aspiration(first: float, last: float, turn: int, turns: int) -> float:
    """What a scripted player holds out for: `first` at the start, `last` on its last turn."""
    return first + (last - first) * min(turn / max(turns - 2, 1), 1)


class Bargain(TwoPlayerRules, Generic[Terms]):
    """Players take turns to offer terms, until one accepts or the turns run out."""

    forgiven = 3
    example: str

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.turns = deal.params["turns"]
        self.offer: Terms | None = None
        self.history: list[tuple[str, bool, str | None]] = []

    @abstractmethod
    def read_terms(self, text: str) -> Terms: ...

    @abstractmethod
    def write_terms(self, terms: Terms) -> str: ...

    @abstractmethod
    def settle(self, terms: Terms) -> None: ...

    def how_to_play(self) -> str:
        return (
            f"You take turns, {self.turns} in all. On yours, write any message, with "
            f"[Offer {self.example}], [Accept] or [Reject] if you wish. An offer stands for one "
            "turn. Without a deal, nobody wins."
        )

    def play(self, text: str) -> None:
        message, other = read_decision(text), 1 - self.turn
        if message.accepts and self.offer is None:
            raise InvalidMove("There is no offer to accept.")
        terms = None if message.offer is None else self.read_terms(message.offer)
        offered = None if terms is None else self.write_terms(terms)
        self.history.append((message.talk, message.accepts, offered))
        if message.talk:
            self.tell(other, f"Your opponent says: {quoted(message.talk)}")
        if self.offer is not None:
            self.tell(other, f"Your offer was {'accepted' if message.accepts else 'turned down'}.")
            if message.accepts:
                self.settle(self.offer)
                return
        self.offer, self.turn = terms, other
        if len(self.history) == self.turns:
            self.finish(None)

    def view(self, seat: int) -> str:
        if self.outcome:
            return ""
        offer = "none" if self.offer is None else self.write_terms(self.offer)
        return f"Offer on the table: {offer}\nTurns left: {self.turns - len(self.history)}"

    def revealed(self, seat: int) -> Any:
        return [list(each) for each in self.history[1 - seat :: 2]]

    def write_offer(self, terms: Terms) -> str:
        return f"[Offer {self.write_terms(terms)}]"
