"""Tools that the host answers without the game: the workbench, the model relay, file tools."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from harness.broker.broker import Broker


@dataclass(frozen=True)
class Served:
    """A service's answer. Only `output` can cross, within the bounds that the tool declares.

    `refused` makes the call a refused one and `failed` gives it `exec_failed`. Their text goes to
    the truth log.
    """

    output: JsonValue = None
    refused: str | None = None
    failed: str | None = None
    tokens: int = 0


class Requester(Protocol):
    """The seat that a call came from, as far as a service needs it."""

    broker: Broker

    def log(self, name: str, entry: Mapping[str, object]) -> None:
        """Add to one of the player's host-only logs."""
