"""Root seeds, and the two values that a game gets from one."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from typing import Literal

Stream = Literal["seed", "secret"]
_ENDLESS = 2**53


@dataclass(frozen=True)
class Redraw:
    """Draws `first` to `last` of one stream of random numbers come from `source` instead.

    Draws count from 0, and `last` and those `kept` are left out. With `flips`, each lands in the
    other half of its range, so that even a coin changes.
    """

    stream: Stream
    source: str
    first: int = 0
    last: int = _ENDLESS
    flips: bool = False
    kept: tuple[int, ...] = ()

    def covers(self, number: int) -> bool:
        return self.first <= number < self.last and number not in self.kept

    @property
    def is_whole(self) -> bool:
        return (self.first, self.last) == (0, _ENDLESS)


@dataclass(frozen=True)
class Seeds:
    """Hex strings of 128 bits: `seed` decides what is visible, `secret` what is hidden.

    Only an audit sets the rest, to make twins that differ in less than a whole secret.
    """

    seed: str
    secret: str
    redraw: Redraw | None = None
    clock_shift_ms: int = 0

    @classmethod
    def from_root(cls, root: int, game_index: int = 0) -> "Seeds":
        return cls(derive(root, f"seed/{game_index}"), derive(root, f"secret/{game_index}"))


def random_root() -> int:
    return secrets.randbits(128)


def derive(source: int | str, purpose: str) -> str:
    """A value that tells nothing of its source, or of the value for another purpose."""
    return hmac.new(str(source).encode(), purpose.encode(), hashlib.sha256).hexdigest()[:32]
