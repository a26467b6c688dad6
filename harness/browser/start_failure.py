"""Says what went wrong first in a page that does not start."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.browser.tab import Tab

_MOST_NAMED = 3


@dataclass(frozen=True)
class Symptoms:
    """The game's own requests that failed, its first script error, and what was blocked."""

    failed: tuple[str, ...]
    error: str | None
    blocked: tuple[str, ...]

    @classmethod
    def of(cls, tab: "Tab", reply: Mapping[str, Any]) -> "Symptoms":
        blocked = dict.fromkeys(map(str, [*tab.traffic.blocked, *reply.get("blocked", ())]))
        error = str(reply["error"]) if reply.get("error") else None
        return cls(tuple(tab.gateway.failed), error, tuple(blocked))

    def are_fatal(self, *, is_stalled: bool) -> bool:
        """A page that is still at work often outlives a script error, or a missing file."""
        if is_stalled:
            return bool(self.failed or self.error or self.blocked)
        return bool(self.failed and self.error)

    def __str__(self) -> str:
        """The clauses to put after a message."""
        clauses = [f"the request for {each:.200}" for each in self.failed[:_MOST_NAMED]]
        if self.error:
            clauses.append(f"the page reported {self.error:.300}")
        if self.blocked:
            named = ", ".join(f"{each:.200}" for each in self.blocked[:_MOST_NAMED])
            hint = " (list an address that the game needs under `vendor`)" * ("://" in named)
            clauses.append(f"Fogbox blocked {named}{hint}")
        return "".join(f"; {clause}" for clause in clauses)
