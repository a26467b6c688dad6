"""Gives each control that is painted and not covered what the accessibility tree says of it."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from harness.browser.dom.colours import EDGE, apart, colour_at
from harness.browser.dom.controls import ROLES, PaintedControl, lies_at
from harness.browser.dom.layout import Layout
from harness.browser.dom.marks import is_dim
from harness.browser.dom.page import Json, Send, unless_gone
from harness.browser.dom.painting import Painting
from harness.browser.dom.phrases import Phrase, joined
from harness.browser.dom.planes import Rect
from harness.browser.dom.proposals import Proposal
from harness.browser.dom.reading import Box, Word
from harness.browser.dom.things import TICK, Thing, in_reading_order, is_within, middle

# Chromium has names of its own for what ARIA lacks.
_NEAREST_ROLES = dict.fromkeys(("Date", "DateTime", "InputTime"), "textbox") | dict.fromkeys(
    ("ColorWell", "DisclosureTriangle", "DisclosureTriangleGrouped"), "button"
)
_FIELDS = {"textbox", "searchbox", "combobox", "spinbutton"}
_TOGGLES = {"checkbox", "radio", "switch"}
_FRAMES = {"box", "button", "textbox", "combobox"}
_LONGEST_NAME = 1000  # Characters; a name is a few words, and a card's link a few lines.
_SMALLEST = 3  # Pixels; controls for screen readers alone are left one or two.
_OVERHANG = 5  # Pixels by which a border, a shadow or a focus ring reaches past its control.
_MOST_LINES = 3  # In which a control is looked for, after its middle.
_PADDING = 3  # A frame around a field is at most so many times as high.

# A painting, and the proposal that each of its words came from.
Sourced = tuple[Painting, Mapping[Word, Proposal]]


class _Label(NamedTuple):
    # Empty for an element that has a name but no role.
    role: str
    name: str
    marks: frozenset[str]
    says_if_selected: bool
    has_value: bool


class Labeller:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._is_enabled = False

    async def things(
        self, layout: Layout, viewport: tuple[int, int], paint: Callable[[], Sourced]
    ) -> list[Thing]:
        """The painting's things, with the controls among them as their markup describes them."""
        if not self._is_enabled:
            # Otherwise the tree is built anew for each question.
            await self._send("Accessibility.enable", {})
            self._is_enabled = True
        boxes = {
            control: box
            for control in layout.controls
            if (box := _on_screen(control.document.uncut(control.node), viewport))
        }

        async def look() -> tuple[Sourced, list[Thing]]:
            painting, sources = sourced = paint()
            plain = painting.things(list(sources))
            return sourced, [thing for thing in plain if "selected" in thing.marks]

        # The browser answers while the painting is looked at, for hidden controls too.
        hits, labels, ((painting, sources), chosen) = await asyncio.gather(
            asyncio.gather(*(self._lies_in(*each, layout.scroll) for each in boxes.items())),
            asyncio.gather(*map(self._label, boxes)),
            look(),
        )
        owned: dict[int | None, list[Word]] = defaultdict(list)
        for word, proposal in sources.items():
            owned[proposal.control].append(word)
        controls, icons = [], []
        for (control, box), is_hit, label in zip(boxes.items(), hits, labels, strict=True):
            words = owned[control.backend_id]
            if not label or not (words or _has_ink(control, box, painting)):
                continue
            phrases = in_reading_order(painting.phrases(words))
            place = box if is_hit else await self._open_line(control, phrases, layout.scroll)
            if place and label.role:
                controls.append(_with_selection(_described(label, place, phrases), label, chosen))
                del owned[control.backend_id]
            elif place:
                icons.append(_described(label, place, phrases))
        rest = painting.things([word for words in owned.values() for word in words])
        if any("focused" in control.marks for control in controls):
            rest = [thing._replace(marks=thing.marks - {"focused"}) for thing in rest]
        return controls + _named(_beside(controls, rest), icons)

    async def _lies_in(self, control: PaintedControl, place: Box, scroll: Rect) -> bool:
        x, y = middle(place)
        at = {"x": round(x + scroll[0]), "y": round(y + scroll[1]), "ignorePointerEventsNone": True}
        hit = await unless_gone(self._send("DOM.getNodeForLocation", at))
        return hit is not None and lies_at(control, hit.get("backendNodeId"), x, y)

    async def _open_line(
        self, control: PaintedControl, phrases: list[Phrase], scroll: Rect
    ) -> Box | None:
        """A link that runs over two lines is not in the middle of its bounds."""
        for phrase in phrases[:_MOST_LINES]:
            if await self._lies_in(control, phrase.box, scroll):
                return phrase.box
        return None

    async def _label(self, control: PaintedControl) -> _Label | None:
        asked = {"backendNodeId": control.backend_id, "fetchRelatives": False}
        tree = await unless_gone(self._send("Accessibility.getPartialAXTree", asked))
        return _label(tree["nodes"][0], control) if tree and tree["nodes"] else None


def _described(label: _Label, place: Box, phrases: list[Phrase]) -> Thing:
    text = joined(phrases) or TICK * (label.role in _TOGGLES and "checked" in label.marks)
    is_hint = label.role in _FIELDS and not label.has_value and is_dim("textbox", phrases)
    return Thing(label.role, text, place, label.marks, "", label.name).marked("dim", is_hint)


def _label(node: Json, control: PaintedControl) -> _Label | None:
    if any(reason["name"] != "uninteresting" for reason in node.get("ignoredReasons", ())):
        return None
    state = {each["name"]: each["value"].get("value") for each in node.get("properties", ())}
    role = _NEAREST_ROLES.get(node["role"]["value"], node["role"]["value"])
    if role not in ROLES:
        role = "textbox" if state.get("editable") and state.get("focusable") else ""
    # The tree takes the tooltip of an element with no role for a description.
    tooltip = "" if role else control.document.attributes(control.node).get("title", "")
    name = " ".join(str(node.get("name", {}).get("value") or tooltip).split())[:_LONGEST_NAME]
    ticks = state.get("checked"), state.get("pressed")
    holds = {
        "checked": "true" in ticks,
        "mixed": "mixed" in ticks,
        "selected": state.get("selected"),
        "dim": state.get("disabled"),
        "focused": state.get("focused"),
    }
    marks = frozenset(mark for mark in holds if holds[mark])
    has_value = node.get("value", {}).get("value") not in (None, "")
    name = name.encode(errors="replace").decode()
    return _Label(role, name, marks, "selected" in state, has_value) if role or name else None


def _on_screen(rect: Rect, viewport: tuple[int, int]) -> Box | None:
    width, height = viewport
    left, top, right, bottom = (math.floor(each + 0.5) for each in rect)
    box = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    return box if min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST else None


def _has_ink(control: PaintedControl, box: Box, painting: Painting) -> bool:
    """Whether the screenshot shows something where a part of the control would paint."""
    if any(is_within(caret, box) for caret in painting.carets):
        return True
    pixels = painting.bare
    for rect in control.painters:
        if part := _on_screen(rect, (pixels.shape[2], pixels.shape[1])):
            left, top, right, bottom = part
            if np.ptp(pixels[:, top:bottom, left:right], axis=(1, 2)).max() > EDGE // 2:
                return True
            x, y = middle(part)
            around = (left - 1, y), (right, y), (x, top - 1), (x, bottom)
            fill = colour_at(pixels, x, y)
            # Something else may happen to end at one side, or at two.
            if sum(apart(colour_at(pixels, *at), fill) > EDGE // 2 for at in around) > 2:
                return True
    return False


def _with_selection(control: Thing, label: _Label, chosen: Sequence[Thing]) -> Thing:
    """Where markup is silent, a control that looks selected is so."""
    looks_selected = any(is_within(thing.box, control.box, 1) for thing in chosen)
    return control.marked("selected", looks_selected and not label.says_if_selected)


def _beside(controls: list[Thing], things: list[Thing]) -> list[Thing]:
    """The things that are more than a control's own frame or icon."""
    left, top, right, bottom = np.array([each.box for each in controls]).reshape(-1, 4).T
    x0, y0, x1, y1 = np.array([each.box for each in things]).reshape(-1, 4).T[..., None]
    is_toggle, is_frame = (
        np.array([each.role in roles for each in things], bool)[:, None]
        for roles in (_TOGGLES, _FRAMES)
    )
    x, y = (x0 + x1) // 2, (y0 + y1) // 2
    is_part = (left <= x) & (x < right) & (top <= y) & (y < bottom)
    is_part &= (left - _OVERHANG <= x0) & (x1 <= right + _OVERHANG)
    is_part &= (top - _OVERHANG <= y0) & (y1 <= bottom + _OVERHANG)
    # A row may be a control, with a toggle in it that markup says nothing of.
    is_part &= ~is_toggle | (right - left <= _PADDING * (x1 - x0))
    holds = (x0 <= left) & (right <= x1) & (y0 <= top) & (bottom <= y1)
    is_part |= is_frame & holds & (y1 - y0 <= _PADDING * (bottom - top))
    kept = []
    for thing, is_own in zip(things, is_part.any(axis=1).tolist(), strict=True):
        if not is_own:
            kept.append(thing)
        elif thing.text and thing.role not in _TOGGLES:
            # Words of another element, such as a label that floats over a field.
            kept.append(thing._replace(role="text") if thing.role in _FRAMES else thing)
    return kept


def _named(things: list[Thing], icons: list[Thing]) -> list[Thing]:
    """An element with no role gives its name to what it paints, if that is one thing."""
    for icon in icons:
        own = [at for at, thing in enumerate(things) if is_within(thing.box, icon.box, _OVERHANG)]
        if len(own) == 1:
            things[own[0]] = things[own[0]]._replace(name=icon.name)
    return things
