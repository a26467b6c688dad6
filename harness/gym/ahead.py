"""Deals an environment's next game while the present one is played, so that `reset` is quick."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from harness.base.errors import FogboxError
from harness.browser.chromium import Chromium
from harness.browser.game import BrowserGame
from harness.core.ports import Control, GameFacts, GameInfo, Params, Ports, Setup
from harness.games.tasks import whole_game
from harness.runner.scenario import Scenario, quietly
from harness.seeds import Seeds

Work = Coroutine[Any, Any, None]


@dataclass
class _Dealt:
    """The control port of a game whose first `reset` has been done."""

    control: Control
    goal: str | None
    in_background: Callable[[Work], None]

    async def reset(self, seeds: Seeds, params: Params) -> str:
        goal, self.goal = self.goal, None
        return await self.control.reset(seeds, params) if goal is None else goal

    async def close(self) -> None:
        self.in_background(quietly(self.control.close))

    def facts(self) -> GameFacts:
        return self.control.facts()


class DealingAhead:
    """A scenario's game. A stepped page stands still once dealt, so it can wait for its turn."""

    def __init__(self, scenario: Scenario, chromium: Chromium) -> None:
        self._scenario = scenario
        self._chromium = chromium
        game = whole_game(scenario.game)
        # A server or a judge runs in real time, and writes to a record that does not exist yet.
        is_page = isinstance(game, BrowserGame) and not (game.spec.server or game.judge)
        self._can_wait = is_page and scenario.manifest.time.mode == "stepped"
        self._ahead: dict[int, asyncio.Task[Ports | None]] = {}
        self._claimed: Ports | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @property
    def info(self) -> GameInfo:
        return self._scenario.game.info

    def check_params(self, params: Params) -> Params:
        return self._scenario.game.check_params(params)

    async def open(self, setup: Setup, chromium: Chromium) -> Ports:
        claimed, self._claimed = self._claimed, None
        return claimed or await self._scenario.game.open(setup, chromium)

    def expect(self, root: int) -> None:
        if self._can_wait:
            self._ahead[root] = asyncio.create_task(self._deal(root))

    async def claim(self, root: int | None) -> None:
        """Have the next `open` give this seed's game, if it was expected. Any other is dropped."""
        if self._claimed:
            await self._claimed.control.close()
        dealing = None if root is None else self._ahead.pop(root, None)
        while self._ahead:
            self._in_background(self._drop(self._ahead.popitem()[1]))
        self._claimed = await dealing if dealing else None

    async def close(self) -> None:
        await self.claim(None)
        while self._closing:
            await asyncio.wait(self._closing)

    async def _deal(self, root: int) -> Ports | None:
        """None where the episode must deal for itself, and so meet any fault on its own record."""
        scenario = self._scenario
        with suppress(FogboxError):
            ports = await scenario.game.open(scenario.setup(), self._chromium)
            with suppress(FogboxError):
                goal = await ports.control.reset(Seeds.from_root(root), scenario.params)
                self._can_wait = not ports.control.facts().unstepped
                if self._can_wait:
                    return replace(ports, control=_Dealt(ports.control, goal, self._in_background))
            await ports.control.close()
        return None

    async def _drop(self, dealing: asyncio.Task[Ports | None]) -> None:
        if ports := await dealing:
            await ports.control.close()

    def _in_background(self, work: Work) -> None:
        self._closing.add(task := asyncio.create_task(work))
        task.add_done_callback(self._closing.discard)
