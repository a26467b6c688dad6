"""The one line to the host, which the threads of the HTTP server take turns on."""

import sys
import threading
from http import HTTPStatus

from sandbox.calls import Told, make_call
from sandbox.describe import Json
from sandbox.sdk import Game, games


class Declined(Exception):
    """A refused request, which becomes an HTTP error in the client's own shape."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status


class SharedRun:
    def __init__(self) -> None:
        self._games = games()
        self.lock = threading.RLock()
        self.game: Game = next(self._games, None) or sys.exit()
        self.has_played = False

    def advance(self) -> Game | None:
        """The game in play, or the next one once it is over, or None after the last."""
        with self.lock:
            if self.game.over and (following := next(self._games, None)):
                self.game, self.has_played = following, False
            return None if self.game.over else self.game

    def play(self, tool: str, args: Json) -> Told:
        with self.lock:
            if self.game.over:
                raise Declined("The game is over.")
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
            if self.game.over:
                raise Declined("The game is over.")
            reply = self.game.call("model", **request)
        if reply["output"]:
            return dict(reply["output"])
        if reply["type"] == "end":
            raise Declined("The game is over.")
        raise Declined("The request was refused. The run's record says why.")
