"""Whether an action in a browser game is what a written solution calls for."""

import math
import re

from harness.core.actions import Action, Click, Press, Type

NEAR_PIXELS = 12
_POINT = re.compile(r"\((\d+(?:\.\d+)?), ?(\d+(?:\.\d+)?)\)")
_NAMED_KEY = re.compile(r"\b(?:Arrow(?:Up|Down|Left|Right)|Enter|Space|Tab|Escape|Backspace)\b")


def follows(action: Action, solution: str) -> bool:
    """The first key that it names, a click near any `(x, y)` in it, or typing words of it."""
    match action:
        case Press(key=[key]):
            first = _NAMED_KEY.search(solution)
            return first is not None and first[0] == ("Space" if key == " " else key)
        case Click(x=int() | float() as x, y=int() | float() as y):
            points = _POINT.findall(solution)
            return any(math.dist((x, y), (float(a), float(b))) <= NEAR_PIXELS for a, b in points)
        case Type(text=text) if text.strip():
            return re.search(rf"(?<!\w){re.escape(text.strip())}(?!\w)", solution) is not None
    return False
