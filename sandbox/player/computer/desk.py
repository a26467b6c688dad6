"""A mouse and a keyboard, in the model's coordinates, made of the manifest's tools."""

from collections.abc import Sequence
from typing import Any

from sandbox.calls import explain_refusal
from sandbox.describe import describe_reply
from sandbox.keys import dom_keys
from sandbox.player.screen import Screen
from sandbox.sdk import Game

TICKS_PER_SECOND = 60
DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
Keys = str | list[str] | None
Point = Sequence[float]


class Desk:
    def __init__(self, game: Game, screen: Screen) -> None:
        self.game = game
        self.screen = screen
        self.pointer: Point = (0, 0)
        self.results: list[str] = []

    def offers(self, tool: str, param: str = "", value: Any = None) -> bool:
        if tool not in self.game.tools or not param:
            return tool in self.game.tools
        schema = self._schema(tool, param)
        if not schema or value is None:
            return bool(schema)
        return bool(value in schema["enum"] if "enum" in schema else value <= schema["maximum"])

    def click(
        self, at: Point | None, button: str = "left", count: int = 1, hold: Keys = None
    ) -> None:
        extras = {"button": button} if button != "left" else {}
        self._call(
            "click", hold, **self._move(at), **extras, **({"count": count} if count > 1 else {})
        )

    def hover(self, at: Point, hold: Keys = None) -> None:
        self._call("hover", hold, **self._move(at))

    def drag(self, path: Sequence[Point], hold: Keys = None) -> None:
        self._call("drag", hold, path=[self._move(point) for point in path])

    def scroll(self, at: Point | None, dx: float, dy: float, hold: Keys = None) -> None:
        """The distances are in the image's pixels."""
        distances = {
            name: self._within("scroll", name, self.screen.distance_in_game(value, axis))
            for axis, (name, value) in enumerate({"dx": dx, "dy": dy}.items())
            if value
        }
        place = self._move(at) if at and self.offers("scroll", "x") else {}
        self._call("scroll", hold, **place, **distances)

    def press(self, keys: str | list[str], seconds: float | None = None) -> None:
        held = {} if seconds is None else {"ticks": self._ticks("press", seconds)}
        self._call("press", None, key="+".join(dom_keys(keys, any_case=True)), **held)

    def type(self, text: str) -> None:
        self._call("type", None, text=text)

    def wait(self, seconds: float) -> None:
        self._call("wait", None, ticks=self._ticks("wait", seconds))

    def back(self) -> None:
        self._call("back", None)

    def stop(self, answer: str | None) -> None:
        given = {"answer": answer} if answer and self.offers("stop", "answer") else {}
        self._call("stop", None, **given)

    def screenshot(self) -> str:
        return self.screen.data_url(self.game.observation["screenshot"])

    def _ticks(self, tool: str, seconds: float) -> float:
        return self._within(tool, "ticks", round(float(seconds) * TICKS_PER_SECOND))

    def _within(self, tool: str, param: str, value: float) -> float:
        schema = self._schema(tool, param)
        return float(min(max(value, schema.get("minimum", value)), schema.get("maximum", value)))

    def _schema(self, tool: str, param: str) -> dict[str, Any]:
        offered = self.game.tools.get(tool)
        return dict(offered["inputSchema"]["properties"].get(param, {})) if offered else {}

    def _move(self, at: Point | None) -> dict[str, float]:
        x, y = at or self.pointer
        self.pointer = (x, y)
        return self.screen.point_in_game(x, y)

    def _call(self, tool: str, hold: Keys, **args: Any) -> None:
        """Call a tool. A refusal ends the batch, as later actions relied on this one."""
        if self.game.over:
            return
        if not self.offers(tool):
            raise ValueError(f"this game has no {tool} action")
        args |= {"hold": dom_keys(hold, any_case=True)} if hold else {}
        reply = self.game.call(tool, **args)
        if not self.game.accepted and not self.game.over:
            scale = self.screen.scale
            raise ValueError(explain_refusal(self.game, tool, args, scale).removesuffix("."))
        self.results.append(describe_reply(reply))
