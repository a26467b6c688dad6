"""Finds the elements whose markup makes them controls, and where they could be painted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.browser.dom.planes import Rect
from harness.browser.dom.proposals import is_clear
from harness.browser.dom.snapshot import PICTURES, DomDocument, Line

_SIDES = ("top", "left", "bottom")
CONTROL_STYLES = (
    *(f"border-{side}-{part}" for side in _SIDES for part in ("width", "color")),
    *("box-shadow", "appearance", "cursor"),
)
ROLES = {
    *("button", "link", "textbox", "searchbox", "combobox", "spinbutton", "slider", "checkbox"),
    *("radio", "switch", "tab", "option", "treeitem"),
    *("menuitem", "menuitemcheckbox", "menuitemradio"),
}
_TAGS = {"A", "BUTTON", "INPUT", "SELECT", "TEXTAREA", "SUMMARY", "OPTION"}
_NAMING = {"aria-label", "aria-labelledby", "title", "alt"}
_DRAWN_INPUTS = {"checkbox", "radio", "range"}
_MOST_CONTROLS = 2000  # Bounds the questions that one page can cause.


@dataclass(eq=False)
class PaintedControl:
    """An element that may be a control. It may be hidden in any way."""

    document: DomDocument
    node: int
    # Left, top, right and bottom of each part of it that has something to paint.
    painters: list[Rect] = field(default_factory=list)

    @property
    def backend_id(self) -> int:
        return self.document.backend_ids[self.node]


class Controls:
    """The controls of one document that lie in the viewport."""

    def __init__(self, document: DomDocument, lines: list[Line]) -> None:
        self._document = document
        self._owners: dict[int, PaintedControl | None] = {-1: None}
        self.found: list[PaintedControl] = []
        # Parents come before their children.
        for node in document.elements:
            if not document.is_visible(node):
                continue
            if len(self.found) < _MOST_CONTROLS and self._may_be_control(node):
                self.found.append(PaintedControl(document, node))
                self._owners[node] = self.found[-1]
            if (owner := self.owner(node)) and _paints(document, node):
                owner.painters.append(document.uncut(node))
        # An icon font's glyphs are painted, but are no words.
        for line in lines:
            if owner := self.owner(line.node):
                x, y, width, height = line.rect
                owner.painters.append((x, y, x + width, y + height))

    def owner(self, node: int) -> PaintedControl | None:
        """The innermost control that the node lies in."""
        path = []
        while node not in self._owners:
            path.append(node)
            node = self._document.parent(node)
        self._owners |= dict.fromkeys(path, self._owners[node])
        return self._owners[node]

    def _may_be_control(self, node: int) -> bool:
        document = self._document
        given = document.attributes(node)
        if document.name(node).upper() in _TAGS or "contenteditable" in given:
            return True
        if ROLES.intersection(given.get("role", "").lower().split()):
            return True
        # An icon that invites a click, which many applications give a tooltip and no role.
        invites = "tabindex" in given or document.style(node)["cursor"] == "pointer"
        is_named = not _NAMING.isdisjoint(given)
        return invites and is_named and self.owner(document.parent(node)) is None


def lies_at(control: PaintedControl, hit: int | None, x: int, y: int) -> bool:
    """Whether it is uncovered at a point of the screen. `hit` is the node that is on top there."""
    document = control.document
    top = document.node_of(hit)
    if top is None:
        return False
    if control.node in _lineage(document, top):
        return True
    # Something clear may lie over it. Then only styles can say what is between.
    depth = document.depth(control.node)
    if document.ancestry(control.node).masked or document.depth(top) < depth:
        return False
    for node in document.elements:
        if document.depth(node) > depth and document.is_visible(node) and _fills(document, node):
            left, upper, right, bottom = document.uncut(node)
            is_over = left <= x < right and upper <= y < bottom
            if is_over and control.node not in _lineage(document, node):
                return False
    return True


def _lineage(document: DomDocument, node: int) -> Iterator[int]:
    while node >= 0:
        yield node
        node = document.parent(node)


def _fills(document: DomDocument, node: int) -> bool:
    style = document.style(node)
    return (
        document.name(node) in PICTURES
        or style["background-image"] != "none"
        or not is_clear(style["background-color"])
    )


def _paints(document: DomDocument, node: int) -> bool:
    style = document.style(node)
    is_drawn = document.attributes(node).get("type", "").lower() in _DRAWN_INPUTS
    return (
        _fills(document, node)
        or style["box-shadow"] != "none"
        or (style["appearance"] != "none" and (is_drawn or document.name(node) == "SELECT"))
        or any(
            style[f"border-{side}-width"] != "0px" and not is_clear(style[f"border-{side}-color"])
            for side in _SIDES
        )
    )
