"""All that a screenshot and its words show. The page has no further say."""

from harness.browser.dom.erasing import erase
from harness.browser.dom.highlights import without_highlights
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase, phrases_of
from harness.browser.dom.reading import Word
from harness.browser.dom.roles import things_of
from harness.browser.dom.shapes import find_shapes
from harness.browser.dom.things import Thing, middle, overlaps


class Painting:
    def __init__(self, pixels: Pixels, words: list[Word]) -> None:
        pixels, plain, self._highlights = without_highlights(pixels, words)
        self._plain = dict(zip(words, plain, strict=True))
        # The screenshot without its words and carets.
        self.bare, inked, self.carets = erase(pixels, plain)
        self._shapes = find_shapes(self.bare, inked, plain)

    def phrases(self, words: list[Word]) -> list[Phrase]:
        """Those that some of its words make. A tick in a checkbox is no phrase."""
        plain, shapes = [self._plain[word] for word in words], self._shapes
        found = phrases_of(plain, self.bare, shapes.enclosure)
        return [phrase for phrase in found if not shapes.is_toggle[middle(phrase.box)[::-1]]]

    def things(self, words: list[Word]) -> list[Thing]:
        """Its shapes with some of its words, in no order."""
        things = things_of(self.phrases(words), self._shapes, self.bare, self.carets)
        for band in self._highlights:
            things = [
                thing.marked("selected", bool(thing.text) and overlaps(thing.box, band))
                for thing in things
            ]
        return things
