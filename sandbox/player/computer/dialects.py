"""Each vendor's computer-use actions, performed on a `Desk`.

An action is declared only where the manifest offers all that it needs. Those that leave a key or
a button down, and those that go to an address or forward, are never declared.
"""

from collections.abc import Mapping
from typing import Any

from sandbox.describe import Json
from sandbox.player.computer.desk import DIRECTIONS, Desk

WHEEL_CLICK_PIXELS = 100
MAX_REPEAT = 100
# What an action needs, as the arguments of `Desk.offers`. None is never offered.
Needs = Mapping[str, tuple[Any, ...] | None]
CLICK = ("click", "x")
HOVER = ("hover", "x")
CLICKS = {
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
CLICK_NEEDS: Needs = {
    name: ("click", "count", count) if count > 1 else ("click", "button", button)
    for name, (button, count) in CLICKS.items()
}


class Dialect:
    needs: Needs = {}
    # `press` stays a function tool, as it can hold a key for a fraction of a second.
    replaces = ("click", "hover", "drag", "scroll", "type", "wait")

    def __init__(self, version: str, desk: Desk) -> None:
        self.version = version
        self.desk = desk

    def excluded(self) -> list[str]:
        needs = self.needs.items()
        return [name for name, need in needs if not need or not self.desk.offers(*need)]

    def declaration(self) -> Json:
        size = dict(zip(("width", "height"), self.desk.screen.size, strict=True))
        return {"version": self.version, **size, "exclude": self.excluded()}

    def perform(self, args: Json) -> tuple[str, str]:
        """The result's text, and an image where it is to be another than the screenshot."""
        self.desk.results.clear()
        image = self.act(args) or ""
        return "\n".join(text for text in self.desk.results if text != "Done.") or "Done.", image

    def act(self, args: Json) -> str | None:
        raise NotImplementedError


class Anthropic(Dialect):
    needs: Needs = {
        **CLICK_NEEDS,
        "left_click": CLICK,
        "mouse_move": HOVER,
        "left_click_drag": ("drag",),
        "scroll": ("scroll",),
        "key": ("press",),
        "hold_key": ("press", "ticks"),
        "type": ("type",),
        "wait": ("wait", "ticks"),
        "left_mouse_down": None,
        "left_mouse_up": None,
    }

    def act(self, args: Json) -> str | None:
        desk, action, at, keys = self.desk, args["action"], args.get("coordinate"), args.get("text")
        if action == "left_click" or action in CLICKS:
            desk.click(at, *CLICKS.get(action, ("left", 1)), hold=keys)
        elif action == "mouse_move":
            desk.hover(args["coordinate"])
        elif action == "left_click_drag":
            desk.drag([args.get("start_coordinate") or desk.pointer, args["coordinate"]], keys)
        elif action == "scroll":
            distance = float(args["scroll_amount"]) * WHEEL_CLICK_PIXELS
            right, down = DIRECTIONS[args["scroll_direction"]]
            desk.scroll(at, right * distance, down * distance, keys)
        elif action == "key":
            for _ in range(min(args.get("repeat") or 1, MAX_REPEAT)):
                desk.press(args["text"])
        elif action == "hold_key":
            desk.press(args["text"], args["duration"])
        elif action == "type":
            desk.type(args["text"])
        elif action == "wait":
            desk.wait(args["duration"])
        elif action == "cursor_position":
            desk.results.append("X={},Y={}".format(*desk.pointer))
        elif action == "zoom":
            return desk.screen.zoom(desk.game.observation["screenshot"], args["region"])
        elif action == "screenshot":
            return desk.screenshot()
        else:
            raise ValueError(f"{action} is not offered")
        return None


class OpenAI(Dialect):
    """OpenAI's computer tool. It lists every action, so those not granted are declined."""

    def act(self, args: Json) -> None:
        for action in args["actions"]:
            self._act(action["type"], action, action.get("keys"))

    def _act(self, kind: str, action: Json, keys: Any) -> None:
        desk = self.desk
        at = (action["x"], action["y"]) if "x" in action else ()
        if kind == "click":
            button = action.get("button", "left")
            if button == "forward":
                raise ValueError("going forward is not offered")
            if button == "back":
                desk.back()
            else:
                desk.click(at, "middle" if button == "wheel" else button, hold=keys)
        elif kind == "double_click":
            desk.click(at, count=2, hold=keys)
        elif kind == "move":
            desk.hover(at, keys)
        elif kind == "drag":
            desk.drag([(point["x"], point["y"]) for point in action["path"]], keys)
        elif kind == "scroll":
            desk.scroll(at, action["scroll_x"], action["scroll_y"], keys)
        elif kind == "keypress":
            desk.press(action["keys"])
        elif kind == "type":
            desk.type(action["text"])
        elif kind == "wait":
            desk.wait(1)
        elif kind != "screenshot":
            raise ValueError(f"{kind} is not offered")


class Gemini(Dialect):
    """Gemini's computer tool, which measures in thousandths of the screen."""

    needs: Needs = {
        **CLICK_NEEDS,
        "click": CLICK,
        "move": HOVER,
        "drag_and_drop": ("drag",),
        "scroll": ("scroll",),
        "hotkey": ("press",),
        "press_key": ("press",),
        "type": ("type",),
        "wait": ("wait", "ticks"),
        **dict.fromkeys(["mouse_down", "mouse_up", "key_down", "key_up"]),
        "go_back": ("back",),
        **dict.fromkeys(["navigate", "go_forward"]),
    }

    def act(self, args: Json) -> str:
        desk, action = self.desk, args["action"]
        if action in ("click", "click_at") or action in CLICKS:
            desk.click(self._at(args), *CLICKS.get(action, ("left", 1)))
        elif action in ("move", "hover_at"):
            desk.hover(self._at(args))
        elif action == "drag_and_drop":
            ends = ("start_", "end_") if "start_x" in args else ("", "destination_")
            desk.drag([self._at(args, end) for end in ends])
        elif action in ("scroll", "scroll_at", "scroll_document"):
            self._scroll(args)
        elif action in ("hotkey", "key_combination", "press_key"):
            desk.press(args["key" if action == "press_key" else "keys"])
        elif action in ("type", "type_text_at"):
            self._type(args)
        elif action in ("wait", "wait_5_seconds"):
            desk.wait(args.get("seconds", 1) if action == "wait" else 5)
        elif action == "go_back":
            desk.back()
        elif action not in ("take_screenshot", "open_web_browser"):
            raise ValueError(f"{action} is not offered")
        # Gemini expects a screenshot in the result of every action.
        return desk.screenshot()

    def _scroll(self, args: Json) -> None:
        right, down = DIRECTIONS[args["direction"]]
        if args["action"] == "scroll" and "magnitude" not in args:
            distance = float(args.get("magnitude_in_pixels", 300))
        else:
            distance = float(args.get("magnitude", 800)) / 1000 * self.desk.screen.size[bool(down)]
        at = self._at(args) if "x" in args else None
        self.desk.scroll(at, round(right * distance), round(down * distance))

    def _type(self, args: Json) -> None:
        if args["action"] == "type_text_at":
            self.desk.click(self._at(args))
            if args.get("clear_before_typing", True):
                self.desk.press("Control+a")
                self.desk.press("Delete")
        self.desk.type(args["text"])
        if args.get("press_enter", args["action"] == "type_text_at"):
            self.desk.press("Enter")

    def _at(self, args: Json, prefix: str = "") -> list[float]:
        return [args[prefix + axis] for axis in "xy"]


class EarlyGemini(Gemini):
    needs: Needs = {
        "click_at": CLICK,
        "hover_at": HOVER,
        "drag_and_drop": ("drag",),
        "scroll_at": ("scroll",),
        "scroll_document": ("scroll",),
        "key_combination": ("press",),
        "type_text_at": ("type",),
        "wait_5_seconds": ("wait", "ticks"),
        "go_back": ("back",),
        **dict.fromkeys(["open_web_browser", "search", "navigate", "go_forward"]),
    }


def dialect_for(version: str, desk: Desk) -> Dialect:
    others = {
        "computer": OpenAI,
        "computer_use_preview": OpenAI,
        "gemini_3.5": Gemini,
        "gemini_2.5": EarlyGemini,
    }
    return others.get(version, Anthropic)(version, desk)
