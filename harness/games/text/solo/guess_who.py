"""Guess Who."""
# ruff: noqa: SIM905

from itertools import product
from typing import ClassVar

from harness.games.text.questions import QuestionGame, Vocabulary
from harness.games.text.rules import Deal, Param

_NAMES = """abel bruno cyrus dmitri emeka farid gustav hiro ivan jorge kofi lars
    amara bianca carmen delia elif freya greta hana ingrid jolene keiko leila""".split()
_HAIR = ("black hair", "brown hair", "blond hair", "red hair", "grey hair")
_EYES = ("blue eyes", "brown eyes", "green eyes")
_EXTRAS = ("glasses", "hat", "scarf", "earrings", "freckles", "smiling")


class GuessWho(QuestionGame):
    summary = "Single out one of 24 characters with yes-or-no questions."
    params: ClassVar = {"turns": Param(20, 1, 100)}
    vocabulary = Vocabulary(
        {
            "blue eyes": "blue",
            "brown eyes": r"brown eye[sd]?|eyes? (?:\w+ )?brown",
            "green eyes": "green",
            "black hair": "black",
            "brown hair": "brown|brunette",
            "blond hair": "blonde?",
            "red hair": "red|redhead|ginger",
            "grey hair": "gr[ae]y",
            "man": "man|male|boy|guy",
            "woman": "woman|female|girl|lady",
            "glasses": "glasses|eyeglasses|spectacles",
            "hat": "hat|cap|headwear",
            "scarf": "scarf",
            "earrings": "earrings?",
            "freckles": "freckle[sd]",
            "smiling": "smiling|smiles?",
        }
    )

    def __init__(self, deal: Deal) -> None:
        # No two characters of one sex share both hair and eyes, so questions can part them all.
        looks = list(product(_HAIR, _EYES))
        dealt = [
            (sex, *look) for sex in ("man", "woman") for look in deal.visible.sample(looks, 12)
        ]
        self.cast = {
            name: [*basics, *(extra for extra in _EXTRAS if deal.visible.random() < 0.4)]
            for name, basics in zip(_NAMES, dealt, strict=True)
        }
        super().__init__(deal, {name: frozenset(traits) for name, traits in self.cast.items()})

    def prompt(self, seat: int) -> str:
        cast = "\n".join(f"- {name.title()}: {', '.join(t)}" for name, t in self.cast.items())
        return (
            f"Guess Who. Find which of these characters was picked.\n{cast}\n{self.how_to_play()}"
        )
