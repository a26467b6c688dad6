"""What a browser game needs of the sandbox that holds its server and its judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import JsonValue

from harness.base.errors import InfraError
from harness.browser.site import Site
from harness.browser.spec import GameSpec
from harness.core.ports import Params, Setup
from harness.seeds import Seeds


@dataclass(frozen=True)
class Judge:
    """Python that defines `judge(ending)`, and the files and folders that only it may read."""

    source: str
    files: Sequence[Path] = ()


class BackstageContent(Protocol):
    """What the sandbox is made from."""

    spec: GameSpec
    site: Site
    judge: Judge | None


class Backstage(Protocol):
    """One game's sandbox, which starts as soon as it is made. A failure is an `InfraError`."""

    @property
    def socket(self) -> str:
        """The path of a Unix socket that leads to the server."""

    @property
    def holds_clock(self) -> bool: ...

    async def start(
        self, seeds: Seeds, params: Params, setup: Setup, on_fault: Callable[[InfraError], None]
    ) -> None:
        """Start the server, if there is one, and wait until it listens."""

    async def set_clock(self, game_seconds: float) -> None: ...

    async def check(self) -> None:
        """After a broken connection: raise if the server has died."""

    async def rest(self) -> None:
        """Wait until the server has no work left."""

    async def judge(self, ending: Mapping[str, JsonValue]) -> JsonValue: ...

    async def close(self) -> None: ...


OpenBackstage = Callable[[BackstageContent], Backstage]
