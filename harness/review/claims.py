"""What a tool says of itself, as claims in English: each with its verbs and its other words."""

import re
from dataclasses import dataclass

from harness.review.cues import in_english, is_foreign, says, verbs_of
from harness.review.toollist import ListedTool, words

_CLAIM_ENDS = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)[.!](?:\s|$)|\n\s*(?:\n|[-*•] )|\b(?:instead of|\w+er than|unlike)\b"
)
_IDENTIFIER = re.compile(r"\b[^\W_]+_\w+\b")
# Another tool's name, or a parameter's line in a docstring.
_NOT_ITS_OWN = re.compile(rf"{_IDENTIFIER.pattern}|^\s*\w+:")
_MOST_CLAIMS = 5


@dataclass(frozen=True)
class Claim:
    text: str
    verbs: set[str]

    def says(self, cue: str) -> bool:
        return says(self.text, cue)

    def does(self, *verbs: str) -> bool:
        return not self.verbs.isdisjoint(verbs)


def claims_in(text: str) -> list[Claim]:
    """The first claim, which is always there, and later ones that are not about other tools."""
    # Other languages put the verb elsewhere, so there its place tells nothing.
    anywhere = is_foreign(text)
    first, *later = _CLAIM_ENDS.split(in_english(text))[:_MOST_CLAIMS]
    kept = [_IDENTIFIER.sub(" ", first)]
    kept += [each for each in later if not _NOT_ITS_OWN.search(each) and not says(each, "aside")]
    return [Claim(each.strip(), _verbs(each, anywhere)) for each in kept]


def _verbs(claim: str, anywhere: bool) -> set[str]:
    if not anywhere:
        return verbs_of(claim)
    # Later clauses tend to say what comes back.
    clauses = (verbs_of(clause, anywhere=True) for clause in re.split("[,;(]", claim))
    return next(filter(None, clauses), set())


def claims_of(tool: ListedTool) -> list[Claim]:
    """A tool's claims. Where its description has no known verb, its name is read as one too."""
    claims = claims_in(tool.description)
    if not claims[0].verbs and not claims[0].says("acts"):
        spelled = words(tool.name)
        verbs = verbs_of(spelled, anywhere=is_foreign(tool.name))
        claims[0] = Claim(f"{spelled} {claims[0].text}".strip(), verbs)
    return claims
