"""All that a screenshot and its words show. The page has no further say."""

from harness.browser.dom.erasing import erase
from harness.browser.dom.highlights import without_highlights
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase, Phraser
from harness.browser.dom.reading import Word
from harness.browser.dom.roles import things_of
from harness.browser.dom.shapes import find_shapes
from harness.browser.dom.things import Thing, middle, overlaps


class Painting:
    def __init__(self, pixels: Pixels, words: list[Word]) -> None:
        self.words = words
        pixels, plain, self._highlights = without_highlights(pixels, words)
        self._plain = dict(zip(words, plain, strict=True))
        # The screenshot without its words and carets.
        self.bare, inked, self.carets = erase(pixels, plain)
        self._shapes = find_shapes(self.bare, inked, plain)
        self._phraser = Phraser(self.bare, self._shapes.enclosure)
        self._things: dict[tuple[Word, ...], list[Thing]] = {}

    def has(self, words: list[Word]) -> bool:
        """Whether these are its own words, read once more."""
        return len(words) == len(self.words) and all(map(Word.looks_like, words, self.words))

    def phrases(self, words: list[Word]) -> list[Phrase]:
        """Those that some of its words make. A tick in a checkbox is no phrase."""
        plain, shapes = [self._plain[word] for word in words], self._shapes
        found = self._phraser.phrases(plain)
        return [phrase for phrase in found if not shapes.is_toggle[middle(phrase.box)[::-1]]]

    def things(self, words: list[Word]) -> list[Thing]:
        """Its shapes with some of its words, in no order."""
        if (key := tuple(words)) not in self._things:
            self._things[key] = self._find_things(words)
        return list(self._things[key])

    def _find_things(self, words: list[Word]) -> list[Thing]:
        things = things_of(self.phrases(words), self._shapes, self.bare, self.carets)
        for band in self._highlights:
            things = [
                thing.marked("selected", bool(thing.text) and overlaps(thing.box, band))
                for thing in things
            ]
        return things
