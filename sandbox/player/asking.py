"""Finds a form of request that the server takes. The agent is not told why one was rejected."""

import sys
from collections.abc import Callable
from typing import NamedTuple

from sandbox.describe import Json
from sandbox.player.history import History
from sandbox.player.settings import Settings
from sandbox.sdk import Game

NO_IMAGES = "The model's server takes no images, and the game cannot be played without them"


class Style(NamedTuple):
    """What a request asks of the server."""

    native: bool
    constrained: bool
    with_images: bool

    def __str__(self) -> str:
        form = "native tool calls" if self.native else "the text form of tool calls"
        held = ", held to a schema" * self.constrained
        return f"{form}{held}{', leaving out screenshots' * (not self.with_images)}"


class Asker:
    def __init__(self, settings: Settings, history: History) -> None:
        self._history = history
        self._wants_images = settings.images > 0
        self._has_answered = False
        native, plain = [(True, False)], [(False, False)]
        text = [(False, True)] * settings.constrain + plain
        choices = {"auto": native + text, "text": text, "tools": native, "computer": native}
        self._styles = [
            Style(*form, with_images)
            for form in choices.get(settings.actions, plain)
            for with_images in [True] * self._wants_images + [False]
        ]

    @property
    def style(self) -> Style:
        return self._styles[0]

    def ask(self, game: Game, request: Callable[[], Json], *, needs_images: bool) -> Json | None:
        """The model's answer, asking ever more plainly. None if the game ended meanwhile."""
        if needs_images and not self._has_answered:
            # Here a request without images only shows that they were the trouble, so it comes last.
            self._styles.sort(key=lambda style: not style.with_images)
        retried = False
        while True:
            game.call("model", **request())
            if game.over:
                return None
            if game.output:
                if needs_images and self._wants_images and not self.style.with_images:
                    sys.exit(NO_IMAGES)
                self._has_answered, sees = True, self.style.with_images
                self._styles = [each for each in self._styles if each.with_images == sees]
                return dict(game.output)
            if retried and not self._simplify():
                sys.exit("Every request was rejected; `fogbox transcript --model` shows why")
            retried = True

    def use_text_form(self) -> bool:
        """Give up native tool calls, where the settings allow another way."""
        others = [style for style in self._styles if not style.native]
        return self.style.native and self._change_to(others)

    def _simplify(self) -> bool:
        if not self._has_answered:
            return self._change_to(self._styles[1:])
        if self._history.shrink():
            log("a request was rejected; shortening the history")
            return True
        # After native calls were tried, the schema may be new to the server.
        return self.style.constrained and self._change_to(self._styles[1:])

    def _change_to(self, styles: list[Style]) -> bool:
        if styles:
            self._styles = styles
            log(f"switching to {self.style}")
        return bool(styles)


def log(text: str) -> None:
    sys.stderr.write(text + "\n")
