"""What an element's style does to all that lies in it."""

import re
from functools import lru_cache
from typing import NamedTuple

from harness.browser.dom.proposals import is_clear

_MOVES = ("transform", "rotate", "scale", "translate", "offset-path")
_MASKS = ("clip-path", "mask-image")
EFFECT_STYLES = (
    *_MOVES,
    *_MASKS,
    *("filter", "overflow-y", "position", "opacity", "zoom", "background-clip", "display"),
)
# `overflow` does nothing to an inline element or to a row of a table.
_BOXES = {"block", "flex", "grid", "flow-root", "inline-block", "inline-flex", "inline-grid"}
_FAINTEST = 0.02  # With no more opacity, nothing can be told from its background.
_OPACITY = re.compile(r"opacity\(([\d.e-]+)\)")
_COLOUR = re.compile(r"(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)")


class Effects(NamedTuple):
    fades: bool = False
    zoom: float = 1
    clips_background: bool = False
    moves: bool = False
    warps: bool = False
    veils: bool = False
    masks: bool = False
    cuts: bool = False
    position: str = "static"
    surely_cuts: bool = False


NO_EFFECTS = Effects()


@lru_cache(maxsize=1024)
def effects_of(values: tuple[str, ...]) -> Effects:
    """`values` are those of `EFFECT_STYLES`."""
    style = dict(zip(EFFECT_STYLES, values, strict=True))
    moves = [name for name in _MOVES if style[name] != "none"]
    only_shifts = style["transform"].startswith("matrix(1, 0, 0, 1,")
    opacity = min(map(float, [style["opacity"] or 1, *_OPACITY.findall(style["filter"])]))
    masks = any(style[name] != "none" for name in _MASKS)
    found = Effects(
        opacity <= _FAINTEST or _is_blank(style["mask-image"]),
        float(style["zoom"] or 1),
        "text" in style["background-clip"],
        bool(moves),
        any(name != "transform" or not only_shifts for name in moves),
        masks or style["filter"] != "none",
        masks or "url(" in style["filter"],
        style["overflow-y"] != "visible",
        style["position"],
        style["overflow-y"] in ("hidden", "auto", "scroll") and style["display"] in _BOXES,
    )
    return NO_EFFECTS if found == NO_EFFECTS else found


def _is_blank(mask: str) -> bool:
    colours = _COLOUR.findall(mask) if "url(" not in mask else []
    return bool(colours) and all(map(is_clear, colours))
