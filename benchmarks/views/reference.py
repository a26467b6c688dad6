"""What the views are held against: the visible, uncovered controls of the accessibility tree."""

import asyncio
from typing import NamedTuple

ROLES = {
    *("button", "link", "textbox", "searchbox", "combobox", "spinbutton", "slider", "checkbox"),
    *("radio", "switch", "tab", "option", "treeitem"),
    *("menuitem", "menuitemcheckbox", "menuitemradio"),
}
# The part on the screen, if a click in the middle of it reaches the control.
PLACE = """function () {
  if (!this.checkVisibility?.({opacityProperty: true, visibilityProperty: true})) return null;
  const boxes = [...this.getClientRects()].map((box) => [Math.max(box.left, 0),
    Math.max(box.top, 0), Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)]);
  const isHit = ([left, top, right, bottom]) => right - left >= 4 && bottom - top >= 4 &&
    this.contains(this.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2));
  return boxes.some(isHit) ? boxes : null;
}"""


class Expected(NamedTuple):
    role: str
    name: str
    marks: frozenset[str]
    boxes: list[list[float]]

    def is_hit_by(self, node):
        left, top, width, height = node["box"]
        x, y = left + width // 2, top + height // 2
        return any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in self.boxes)


async def controls_of(send):
    tree = (await send("Accessibility.getFullAXTree", {}))["nodes"]
    wanted = [
        node
        for node in tree
        if not node["ignored"] and node["role"]["value"] in ROLES and "backendDOMNodeId" in node
    ]
    found = await asyncio.gather(*(_expected(send, node) for node in wanted))
    return [control for control in found if control.boxes]


async def _expected(send, node):
    handle = await send("DOM.resolveNode", {"backendNodeId": node["backendDOMNodeId"]})
    call = {"objectId": handle["object"]["objectId"], "functionDeclaration": PLACE}
    place = await send("Runtime.callFunctionOn", call | {"returnByValue": True})
    state = {each["name"]: each["value"].get("value") for each in node.get("properties", ())}
    ticks = state.get("checked"), state.get("pressed")
    marks = {
        "checked": "true" in ticks,
        "mixed": "mixed" in ticks,
        "selected": state.get("selected"),
        "dim": state.get("disabled"),
        "focused": state.get("focused"),
    }
    return Expected(
        node["role"]["value"],
        " ".join(node.get("name", {}).get("value", "").split()),
        frozenset(mark for mark, holds in marks.items() if holds),
        place["result"].get("value"),
    )
