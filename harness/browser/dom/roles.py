"""Names each painted thing for what it looks like. Tags and attributes play no part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from harness.browser.dom.colours import apart, chroma, colour_at, main_colour, spelt
from harness.browser.dom.fields import (
    Contents,
    border_of,
    field_role,
    has_grip,
    is_centred,
    is_like,
    take_icons,
)
from harness.browser.dom.marks import FIELDS, has_ring, is_dim, with_focus
from harness.browser.dom.matching import Pixels
from harness.browser.dom.phrases import Phrase, joined, union
from harness.browser.dom.reading import Box
from harness.browser.dom.selection import with_selection
from harness.browser.dom.shapes import SMALLEST_PICTURE, Panel, Shapes
from harness.browser.dom.things import Thing, in_reading_order

_BUTTON_FACE = (239, 239, 239)  # Chromium's own button.
_LEAST_PADDING = 2  # Pixels; a highlight hugs its text, and a button does not.
_OFF_LEVEL, _OFF_LEVEL_SHARE = 0.8, 0.2  # In ems and of the height; ink sits unevenly in a line.
_LINE_OVERLAP = 2  # Pixels by which descenders may reach the next line.
_MOST_LABELS = 2  # A box with more phrases is a card.
_WIDEST_PART = 20  # Pixels; a field's icon, stepper or scroll bar is no wider.
_HUG = 0.45  # Ems; a selection reaches no further beside its words.
_GREYED_FILL, _GREYED_BORDER = range(3, 9), 75  # Levels from the page, in Chromium's greyed field.


def things_of(
    phrases: Sequence[Phrase], shapes: Shapes, pixels: Pixels, carets: Sequence[Box]
) -> list[Thing]:
    """The things, in no order. `pixels` has the words and the `carets` erased."""
    texts: dict[int, list[Phrase]] = defaultdict(list)
    pictures: dict[int, list[Box]] = defaultdict(list)
    for phrase in phrases:
        texts[shapes.enclosure(phrase.box)].append(phrase)
    for picture in shapes.pictures:
        pictures[shapes.enclosure(picture)].append(picture)
    entered = {shapes.enclosure(caret) for caret in carets}
    held = {
        index: Contents(panel, in_reading_order(texts[index]), pictures[index], index in entered)
        for index, panel in enumerate(shapes.panels)
    }
    roles = _roles(held, shapes, pixels)

    found = list(_loose(texts[-1], pictures[-1], pixels))
    for index, contents in held.items():
        if roles[index] == "textbox":
            found += _loose(*take_icons(contents, pixels), pixels)
        if role := roles[index]:
            found.append((_named(role, contents, pixels), next(iter(contents.phrases), None)))
        else:
            found += _loose(contents.phrases, contents.pictures, pixels)
    worded = [
        (index, phrase)
        for index, (thing, phrase) in enumerate(found)
        if phrase and thing.role not in FIELDS
    ]
    things = with_selection([thing for thing, _ in found], worded, pixels)
    return with_focus(things + shapes.toggles, pixels, carets)


def _roles(held: dict[int, Contents], shapes: Shapes, pixels: Pixels) -> dict[int, str | None]:
    """Each panel's role, or None for a mere backdrop. A field's parts are taken out of `held`."""
    sides = Counter(side for panel in shapes.panels for side in _sides(panel.inner))
    groups = {shapes.enclosure(toggle.box) for toggle in shapes.toggles}
    roles: dict[int, str | None] = {}
    open_to_doubt = []
    for index, panel in enumerate(shapes.panels):
        if index not in held:
            continue
        whole = None if index in groups else _with_parts(index, held, pixels)
        role = _role(whole, pixels) if whole else None
        # Fields have borders of their own.
        is_cell = any(sides[side] > 1 for side in _sides(panel.inner))
        if whole and role == "textbox" and is_cell:
            role = None if whole.phrases or whole.pictures else "box"
        if whole and panel.parts and role in FIELDS:
            held[index] = whole
            for part in panel.parts:
                held.pop(part, None)
        elif panel.parts:
            role = None
        elif whole and role not in FIELDS and not is_cell:
            open_to_doubt.append(index)
        roles[index] = role
    # One of each look is enough to compare with.
    looks = {
        (each.fill, each.box[2] - each.box[0], border_of(each, pixels)): each
        for each in (held[index].panel for index, role in roles.items() if role in FIELDS)
        if each.outlined
    }
    for index in open_to_doubt:
        contents = held[index]
        is_button = roles[index] == "button" and not _is_full(contents)
        if not is_button and any(is_like(contents, each, pixels) for each in looks.values()):
            roles[index] = "textbox"
    return roles


def _is_full(contents: Contents) -> bool:
    first = contents.phrases[0] if contents.phrases else None
    return bool(first and first.box[0] - contents.panel.inner[0] < first.em)


def _with_parts(index: int, held: dict[int, Contents], pixels: Pixels) -> Contents | None:
    """The contents with those of its selections and icons, or None if it holds anything else."""
    own = held[index]
    if not own.panel.parts:
        return own
    is_area = has_grip(own.panel, pixels)
    phrases, pictures = list(own.phrases), list(own.pictures)
    for part in (held[each] for each in own.panel.parts):
        left, _, right, _ = part.panel.box
        if part.panel.parts and not is_area:
            return None
        if part.phrases:
            x0, _, x1, _ = union(phrase.box for phrase in part.phrases)
            gap = min(x0 - left, right - x1)
            if not is_area and gap > _HUG * part.phrases[0].em:
                return None
            phrases += part.phrases
        elif right - left > _WIDEST_PART and not is_area:
            return None
        elif part.panel.inner[3] - part.panel.inner[1] <= _WIDEST_PART:
            pictures.append(part.panel.box)
    return Contents(own.panel, in_reading_order(phrases), pictures, own.has_caret)


def _named(role: str, contents: Contents, pixels: Pixels) -> Thing:
    panel, phrases = contents.panel, contents.phrases
    if role == "box":
        return Thing(role, "", panel.box, color=spelt(panel.fill))
    # A sign, such as a lens or an arrow, has a colour of its own.
    worded = [phrase for phrase in phrases if any(map(str.isalnum, phrase.text))] or phrases
    is_greyed = is_dim(role, worded) or _is_dulled(panel, pixels)
    return Thing(role, joined(phrases), panel.box).marked("dim", is_greyed)


def _is_dulled(panel: Panel, pixels: Pixels) -> bool:
    """Chromium's greyed field or button, whose words may be dark or missing."""
    paper, border = colour_at(pixels, panel.box[0] - 1, panel.box[1] - 1), border_of(panel, pixels)
    return (
        panel.outlined
        and not (chroma(panel.fill) or chroma(border))
        and min(paper) - panel.fill[0] in _GREYED_FILL
        and _GREYED_BORDER / 2 < apart(border, paper) < _GREYED_BORDER
    )


def _loose(
    phrases: list[Phrase], pictures: list[Box], pixels: Pixels
) -> Iterator[tuple[Thing, Phrase | None]]:
    for phrase in phrases:
        thing = Thing("link" if phrase.underlined else "text", phrase.text, phrase.box)
        yield thing.marked("dim", is_dim(thing.role, [phrase])), phrase
    for picture in pictures:
        if picture[3] - picture[1] < SMALLEST_PICTURE:
            yield Thing("line", "", picture), None
        else:
            yield Thing("image", "", picture, color=main_colour(pixels, picture)), None


def _sides(box: Box) -> list[tuple[int, ...]]:
    """A box's four sides, such that cells with a one-pixel border between share one."""
    left, top, right, bottom = box
    return [
        (0, left - 1, top, bottom),
        (1, top - 1, left, right),
        (0, right, top, bottom),
        (1, bottom, left, right),
    ]


def _role(contents: Contents, pixels: Pixels) -> str | None:
    panel, phrases, pictures = contents.panel, contents.phrases, contents.pictures
    if has_grip(panel, pixels):
        return "textbox"
    role = field_role(contents, pixels)
    is_native = panel.outlined and panel.fill == _BUTTON_FACE and len(phrases) + len(pictures) <= 1
    if role == "combobox" or (role and not is_native):
        return role
    if is_native:
        return "button"
    if not phrases:
        return None if pictures else "box"
    if len(phrases) == 1 and phrases[0].underlined and has_ring(pixels, panel.box):
        return "link"
    return "button" if _is_button(contents) else None


def _is_button(contents: Contents) -> bool:
    panel, phrases, pictures = contents.panel, contents.phrases, contents.pictures
    left, top, right, bottom = panel.inner
    boxes = [*(phrase.box for phrase in phrases), *pictures]
    x0, y0, x1, y1 = box = union(boxes)
    em = max(phrase.em for phrase in phrases)
    if not panel.outlined and min(x0 - left, right - x1) < _LEAST_PADDING:
        return False  # Marked or selected text.
    off_level = abs((y0 - top) - (bottom - y1))
    return (
        is_centred(panel, box, em)
        and off_level <= max(_OFF_LEVEL * em, _OFF_LEVEL_SHARE * (bottom - top))
        and all(a.box[3] <= b.box[1] + _LINE_OVERLAP for a, b in pairwise(phrases))
        and x1 - x0 <= sum(each[2] - each[0] + em for each in boxes)
        and len(phrases) <= _MOST_LABELS
        and not phrases[0].underlined
    )
