"""What every game, in a browser or in text, is to the rest of Fogbox."""

from typing import TYPE_CHECKING, Protocol

from harness.core.ports import GameInfo, Params, Ports, Setup

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium


class Game(Protocol):
    """A game that has been found and checked, but not started."""

    @property
    def info(self) -> GameInfo: ...

    def check_params(self, params: Params) -> Params:
        """The given parameters over the defaults, or `InputError`."""

    async def open(self, setup: Setup, chromium: "Chromium") -> Ports:
        """Start the game. `chromium` starts on first use, so a text game starts no browser."""
