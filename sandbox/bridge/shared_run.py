"""The one line to the host, which the threads of the HTTP server take turns on."""

import sys
import threading
from collections.abc import Callable

from sandbox.bridge import smolagents
from sandbox.bridge.closing import OVER, closing_output
from sandbox.bridge.notes import note
from sandbox.bridge.wire import Declined
from sandbox.calls import Told, make_call
from sandbox.describe import Json
from sandbox.sdk import Game, games

MAX_CLOSING_REPLIES = 10


class SharedRun:
    """`stop_program` is called when a program will not take the end of its game for an answer."""

    def __init__(self, stop_program: Callable[[], None]) -> None:
        self._games = games()
        self.lock = threading.RLock()
        self.game: Game = next(self._games, None) or sys.exit()
        self.has_played = False
        self._stop_program = stop_program
        self._closing_replies = self._calls_due = 0
        self._adds_screenshots = True

    def advance(self) -> Game | None:
        """The game in play, or the next one once it is over, or None after the last."""
        with self.lock:
            if self.game.over and (following := next(self._games, None)):
                self.game, self.has_played, self._closing_replies = following, False, 0
            return None if self.game.over else self.game

    def play(self, tool: str, args: Json) -> Told:
        with self.lock:
            self._calls_due -= 1
            if self.game.over:
                # The rest of the model's last batch is no error, which a framework might raise.
                return Told(OVER, failed=self._calls_due < 0)
            self.has_played = True
            return make_call(self.game, tool, args)

    def leave(self) -> None:
        with self.lock:
            if not self.game.over:
                self.game.call("stop")

    def ask(self, request: Json) -> Json:
        if "model" not in self.game.tools:
            raise Declined("This run has no model. Give one with --model, or in agent.yaml.")
        with self.lock:
            if output := self._relay_with_screenshot(request) or self._relay(request):
                self._calls_due = len(output["message"].get("tool_calls", ()))
                return output
            if not self.game.over:
                raise Declined("The host rejected the request. The run's record says why.")
            self._closing_replies += 1
            if self._closing_replies > MAX_CLOSING_REPLIES:
                note("stopped the program, which kept asking the model after the game's end")
                self._stop_program()
            return closing_output(request)

    def _relay(self, request: Json) -> Json | None:
        output: Json | None = (
            None if self.game.over else self.game.call("model", **request)["output"]
        )
        return output

    def _relay_with_screenshot(self, request: Json) -> Json | None:
        shown = smolagents.with_screenshot(request, self.game.observation.get("screenshot"))
        if not shown or not self._adds_screenshots:
            return None
        note("added the latest screenshot to the requests of smolagents, which drops it")
        if not (output := self._relay(shown)) and not self.game.over:
            note("stopped adding screenshots, as a request with one was rejected")
            self._adds_screenshots = False
        return output
