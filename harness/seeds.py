"""Root seeds, and the two values that a game gets from one."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass


@dataclass(frozen=True)
class Seeds:
    """Hex strings of 128 bits: `seed` decides what is visible, `secret` what is hidden."""

    seed: str
    secret: str

    @classmethod
    def from_root(cls, root: int, game_index: int = 0) -> "Seeds":
        return cls(derive(root, f"seed/{game_index}"), derive(root, f"secret/{game_index}"))


def random_root() -> int:
    return secrets.randbits(128)


def derive(source: int | str, purpose: str) -> str:
    """A value that tells nothing of its source, or of the value for another purpose."""
    return hmac.new(str(source).encode(), purpose.encode(), hashlib.sha256).hexdigest()[:32]
