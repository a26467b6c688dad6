"""Tools that the host answers without the game: the workbench, the model relay, file tools."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from pydantic import JsonValue

from harness.broker.calls import Call

if TYPE_CHECKING:
    from harness.runner.seat import Seat


@dataclass(frozen=True)
class Served:
    """Only `output` can cross, within the bounds that the tool declares for it.

    `refused` makes the call a refused one and `failed` gives it `exec_failed`; their text and
    `note` go to the truth log.
    """

    output: JsonValue = None
    refused: str | None = None
    failed: str | None = None
    tokens: int = 0
    note: JsonValue = None


class Service(Protocol):
    @property
    def tools(self) -> frozenset[str]: ...

    async def serve(self, call: Call, session: "Seat") -> Served:
        """Raises `InfraError` where the fault is not the agent's."""

    async def close(self) -> None: ...
