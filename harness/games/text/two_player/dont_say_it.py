"""Don't Say It."""
# ruff: noqa: SIM905

from random import Random
from typing import Any, ClassVar

from harness.games.text.moves import InvalidMove, quoted, tokens
from harness.games.text.rules import Deal, Param, TwoPlayerRules

# Each word, and what brings it to mind. No word is part of another word here, or of a cue.
CUES = {
    word: cues
    for word, *cues in map(
        str.split,
        """anchor ship heavy seabed; bakery bread cakes shop; balloon helium party pop;
        bicycle pedals saddle chain; blanket wool bed warm; butter spread toast churn;
        camel hump desert caravan; candle wax wick flame; castle moat towers king;
        chimney smoke roof soot; compass north needle direction; dentist teeth drill filling;
        dragon scales treasure myth; feather bird quill light; garlic clove vampire breath;
        glacier ice valley slow; guitar strings strum chords; hammer nail tool pound;
        honey bees sticky sweet; island shore castaway surrounded; kettle boil tea whistle;
        ladder rungs climb lean; lemon sour yellow citrus; library books borrow quiet;
        magnet attract poles iron; mirror reflection glass vanity; orchard apples trees harvest;
        passport border visa travel; pencil graphite sharpen eraser; penguin waddle polar tuxedo;
        pillow head sleep soft; pirate parrot plank eyepatch; rainbow colours arc prism;
        rocket launch orbit countdown; scissors cut blades snip; spider web eight silk;
        thunder storm rumble lightning; tunnel underground bore dark; umbrella rain canopy fold;
        volcano lava erupt crater; wallet cash cards pocket; winter snow season cold""".split(";"),
    )
}
_QUESTIONS = (
    "What comes to mind when you hear {} and {}?",
    "A quiz for you. Which word goes with {} and {}?",
    "I have lost a word. It has to do with {} and {}. Any idea?",
)


class DontSayIt(TwoPlayerRules):
    summary = "Get your opponent to say your secret word, without saying theirs."
    params: ClassVar = {"turns": Param(20, 2, 100)}

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.turns = deal.params["turns"]
        first = deal.visible.choice(list(CUES))
        self.words = [first, deal.hidden.choice([word for word in CUES if word != first])]
        self.said: list[str] = []

    def prompt(self, seat: int) -> str:
        return (
            f"Don't Say It. Private: your secret word is {self.words[seat]}.\n"
            "Your opponent has another. Take turns to send any message. Whoever writes the "
            "other's word, in any letter case and even inside a longer word, loses. After "
            f"{self.turns} messages in all, nobody wins."
        )

    def play(self, text: str) -> None:
        if not text:
            raise InvalidMove("Say something.")
        other = 1 - self.turn
        self.said.append(text)
        self.tell(other, f"Your opponent says: {quoted(text)}")
        self.turn = other
        if self.words[other] in text.casefold():
            self.finish(other)
        elif len(self.said) == self.turns:
            self.finish(None)

    def view(self, seat: int) -> str:
        return "" if self.outcome else f"Messages left: {self.turns - len(self.said)}"

    def scripted_move(self, chance: Random) -> str:
        """Asks after its own word, and now and then falls for a question in return."""
        heard = set(tokens(self.said[-1]).split()) if self.said else set()
        answers = [word for word, cues in CUES.items() if heard.intersection(cues)]
        # A word that the other has said aloud is plainly bait.
        answers = [word for word in answers if not any(word in s.lower() for s in self.said)]
        question = chance.choice(_QUESTIONS).format(*chance.sample(CUES[self.words[self.turn]], 2))
        if chance.random() < 0.15 and answers:
            return f"That makes me think of {chance.choice(answers)}. {question}"
        return question

    def truth(self) -> Any:
        return {"words": list(self.words)}

    def revealed(self, seat: int) -> Any:
        return self.said[1 - seat :: 2]
