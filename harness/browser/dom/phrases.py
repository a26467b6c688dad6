"""Joins painted words into phrases by where they lie and how they look, never by their markup."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.colours import apart
from harness.browser.dom.matching import FAINTEST_INK, Pixels
from harness.browser.dom.proposals import is_right_to_left
from harness.browser.dom.reading import Box, Word, mirrored

# Gaps, in ems: a wider one is a space, and a still wider one ends the phrase.
_SPACE, _BREAK = 0.14, 0.95
# Table cells lie this many pixels apart, however large their letters.
_CELL_GAP = 2.5
_OTHER_COLOUR = 110  # Distance in RGB at which a reader sees another colour.
_RULE_OVERHANG = 0.3  # Ems; an underline ends sooner after its words.
_RULE_DEPTH = 0.2  # Ems under the baseline within which fonts put an underline.
_RULE_SHARE, _SHORTEST_RULE = 0.62, 0.4  # Of the word, and in ems: descenders break an underline.
_LEVEL = 0.01  # Pixels of slope that are only rounding.
_OVERLAP = 0.4  # Ems by which kerning may draw a word into the one before.
_OFF_LINE, _RAISED = 0.3, 0.55  # Ems off the baseline; superscripts go further.
_LEVELS = bytes(range(256))

T = TypeVar("T")


@dataclass(frozen=True)
class Phrase:
    text: str
    box: Box
    em: float
    underlined: bool
    colour: tuple[float, ...]
    paper: tuple[float, ...]
    # Where its baseline begins and ends, from the left.
    span: tuple[float, float]

    @property
    def contrast(self) -> float:
        return apart(self.colour, self.paper)


def joined(phrases: Sequence[Phrase]) -> str:
    """Their text, with no space where only a change of colour divides a word."""
    text = phrases[0].text if phrases else ""
    for before, phrase in pairwise(phrases):
        gap = max(phrase.span[0] - before.span[1], before.span[0] - phrase.span[1])
        is_level = phrase.box[1] < before.box[3] - 1
        text += " " * (not is_level or gap > _SPACE * phrase.em) + phrase.text
    return text


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class Phraser:
    """`pixels` has the words erased; `enclosure` numbers a word's painted box."""

    def __init__(self, pixels: Pixels, enclosure: Callable[[Box], int]) -> None:
        self._pixels, self._enclosure = pixels, enclosure
        self._known: dict[tuple[Word, ...], list[Phrase]] = {}

    def phrases(self, words: Sequence[Word]) -> Iterator[Phrase]:
        chains = _level_chains([word for word in words if _is_level(word)])
        if tilted := [word for word in words if not _is_level(word)]:
            chains += _tilted_chains(tilted)
        for chain in chains:
            for near in _split(chain, lambda a, b: not _follows(a, b)):
                if (key := tuple(near)) not in self._known:
                    spelt = _split(near, _are_apart)
                    whole = [_Spelt(parts, self._pixels, self._enclosure) for parts in spelt]
                    self._known[key] = list(_alike(whole))
                yield from self._known[key]


class _Spelt:
    def __init__(self, parts: list[Word], pixels: Pixels, enclosure: Callable[[Box], int]) -> None:
        self.letters = [letter for part in parts for letter in part.letters]
        self.box = parts[0].box if len(parts) == 1 else union(part.box for part in parts)
        self.em = max(part.em for part in parts)
        self.colours = parts[0].colour, parts[-1].colour
        # Over all its letters, so that it does not matter how the page divides them.
        self.colour, self.paper = parts[0].colour, parts[0].paper
        if len(parts) > 1:
            both = [(*part.colour, *part.paper) for part in parts]
            mean = np.average(both, axis=0, weights=[len(part.letters) for part in parts]).tolist()
            self.colour, self.paper = mean[:3], mean[3:]
        self.enclosure = enclosure(self.box)
        self.baseline = round(parts[0].start[1])
        self.start, self.end = parts[0].start[0], parts[-1].end[0]
        self.rule = _rule_under(self, pixels) if _is_level(parts[0]) else None


def _share_rule(a: _Spelt, b: _Spelt) -> bool:
    if a.rule is None or b.rule is None:
        return a.rule is b.rule
    return bool(a.rule[int((a.end + b.start) / 2) :][:1].all())


def _alike(words: list[_Spelt]) -> Iterator[Phrase]:
    for ruled in _split(words, lambda a, b: not _share_rule(a, b)):
        if (rule := ruled[0].rule) is not None:
            # A rule that runs on past the words is a border.
            left, right, reach = (
                ruled[0].box[0],
                ruled[-1].box[2],
                2 + int(ruled[0].em * _RULE_OVERHANG),
            )
            beyond = rule[max(left - reach, 0) : left], rule[right : right + reach]
            if any(side.sum() == reach for side in beyond):
                for word in ruled:
                    word.rule = None

    def differ(a: _Spelt, b: _Spelt) -> bool:
        other_colour = math.dist(a.colours[1], b.colours[0]) > _OTHER_COLOUR
        return a.enclosure != b.enclosure or other_colour or not _share_rule(a, b)

    for same in _split(words, differ):
        letters = [letter for word in same for letter in (" ", *word.letters)][1:]
        box = union(word.box for word in same)
        # The longest word's colours are the best known.
        longest = max(same, key=lambda word: len(word.letters))
        yield Phrase(
            _in_reading_order(letters),
            box,
            same[0].em,
            same[0].rule is not None,
            tuple(longest.colour),
            tuple(longest.paper),
            (same[0].start, same[-1].end),
        )


def _rule_under(word: _Spelt, pixels: Pixels) -> NDArray[np.bool_] | None:
    """If a thin line lies just under the word, which pixels of its row are inked."""
    left, _, right, _ = word.box
    rows = pixels[:, max(word.baseline, 0) : max(word.baseline + 3 + int(word.em * _RULE_DEPTH), 0)]
    shortest = max(_RULE_SHARE * (right - left), _SHORTEST_RULE * word.em)
    if rows.shape[1] < 2 or _count_marks(rows[:, :-1, left:right], word.paper) < shortest:
        return None
    paper = np.array(word.paper, np.int16)[:, None]
    marked = np.abs(rows[:, :, left:right] - paper[:, None]).max(axis=0) >= 2 * FAINTEST_INK
    lengths = marked.sum(axis=1).tolist()
    row = lengths.index(max(lengths[:-1]))
    if lengths[row] < shortest or min(lengths[row:]) > lengths[row] / 2:
        return None
    colour = np.median(rows[:, row, left:right][:, marked[row]], axis=1)
    if math.dist(colour, word.colours[0]) > _OTHER_COLOUR:
        return None
    line: NDArray[np.bool_] = np.abs(rows[:, row] - paper).max(axis=0) >= 2 * FAINTEST_INK
    return line


def _count_marks(patch: Pixels, paper: Sequence[float]) -> int:
    """How many levels are far from the paper's. On so few, bytes are quicker than an array."""
    levels, size, count = patch.tobytes(), patch.size // 3, 0
    for band, level in enumerate(map(int, paper)):
        near = _LEVELS[max(level - 2 * FAINTEST_INK + 1, 0) : max(level + 2 * FAINTEST_INK, 0)]
        count += len(levels[band * size : (band + 1) * size].translate(None, near))
    return count


def _is_level(word: Word) -> bool:
    return abs(word.end[1] - word.start[1]) < _LEVEL and word.end[0] >= word.start[0]


def _offset(a: Word, b: Word) -> tuple[float, float]:
    """Where `b` starts from the end of `a`, in ems along and across the way that `a` runs."""
    x, y, em = b.start[0] - a.end[0], b.start[1] - a.end[1], max(a.em, b.em)
    if not (angle := math.atan2(a.end[1] - a.start[1], a.end[0] - a.start[0])):
        return x / em, y / em
    cos, sin = math.cos(angle), math.sin(angle)
    return (x * cos + y * sin) / em, (y * cos - x * sin) / em


def _are_apart(a: Word, b: Word) -> bool:
    """Letters that touch are one word, however the page divides or colours them."""
    return _offset(a, b)[0] > min(_SPACE, _CELL_GAP / max(a.em, b.em))


def _follows(a: Word, b: Word) -> bool:
    along, across = _offset(a, b)
    return -_OVERLAP < along < _BREAK and abs(across) < (_OFF_LINE if a.em == b.em else _RAISED)


def _level_chains(words: list[Word]) -> list[list[Word]]:
    """A chain of words for each baseline. Raised and lowered letters join what they touch."""
    lines: dict[int, list[Word]] = defaultdict(list)
    ending_at: dict[int, list[tuple[Word, int]]] = defaultdict(list)
    for word in sorted(words, key=lambda word: word.start):
        touched = (
            line
            for before, line in ending_at[round(word.start[0])]
            if before.em != word.em and _follows(before, word)
        )
        line = next(touched, round(word.start[1]))
        lines[line].append(word)
        ending_at[round(word.end[0])].append((word, line))
    return list(lines.values())


def _tilted_chains(words: list[Word]) -> Iterator[list[Word]]:
    words.sort(key=lambda word: word.box)
    starts = np.array([complex(*word.start) for word in words])
    after: dict[Word, Word] = {}
    taken: set[Word] = set()
    for word in words:
        distances = np.abs(starts - complex(*word.end))
        near = np.flatnonzero(distances < word.em)
        for other in (words[index] for index in near[distances[near].argsort()]):
            if other is not word and other not in taken and _follows(word, other):
                after[word] = other
                taken.add(other)
                break
    # Heads first; what then remains runs in a ring.
    left = set(words)
    for head in sorted(words, key=lambda word: word in taken):
        chain, link = [], head
        while link in left:
            left.remove(link)
            chain.append(link)
            link = after.get(link, link)
        if chain:
            yield chain


def _split(items: list[T], between: Callable[[T, T], bool]) -> list[list[T]]:
    groups = [[items[0]]]
    for before, item in pairwise(items):
        if between(before, item):
            groups.append([])
        groups[-1].append(item)
    return groups


def _in_reading_order(letters: list[str]) -> str:
    """From the order on the screen to the order in which right-to-left scripts are typed."""
    text = "".join(letters)
    if not is_right_to_left(text):
        return text
    kinds = [unicodedata.bidirectional(letter[0]) for letter in letters]
    ways = ["R" if k in ("R", "AL") else "L" if k in ("L", "EN", "AN") else "" for k in kinds]
    base = "R" if ways.count("R") >= kinds.count("L") else "L"
    strong = [index for index, way in enumerate(ways) if way]
    for before, after in pairwise(strong):
        numbers = kinds[before] != "L" and " " in letters[before:after]
        if ways[before] == ways[after] and not (ways[before] == "L" and numbers):
            ways[before:after] = [ways[before]] * (after - before)
    runs = []
    for way, group in groupby(zip(ways, letters, strict=True), key=lambda pair: pair[0] or base):
        run = [letter for _, letter in group]
        runs.append("".join(map(mirrored, reversed(run)) if way == "R" else run))
    return "".join(reversed(runs) if base == "R" else runs)
