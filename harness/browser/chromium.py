"""The browsers that all games of a run or a suite share. Importing this starts nothing."""

import asyncio
import contextlib
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from harness.base.errors import InfraError, PageError
from harness.browser.locate import home_folder

if TYPE_CHECKING:
    from playwright.async_api import Playwright

    from harness.browser.backstage import OpenBackstage
    from harness.browser.launch import Process
    from harness.browser.tab import Tab

_CLOSE_SECONDS = 10
GAMES_PER_BROWSER = 16
Viewport = tuple[int, int]


@dataclass
class _Lane:
    """One browser process, and the games that it plays."""

    stepped: bool
    process: "Process | None" = None
    tabs: "list[Tab]" = field(default_factory=list)
    spare: "asyncio.Task[Tab] | None" = None
    last_viewport: Viewport | None = None
    claims: int = 0
    opening: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def load(self) -> int:
        return self.claims + sum(not tab.is_closed for tab in self.tabs)

    @property
    def is_sound(self) -> bool:
        # A page that hung may have left a frame half drawn.
        hung = any(isinstance(tab.watchdog.failure, PageError) for tab in self.tabs)
        return self.process is not None and self.process.wire.is_open and not hung

    @property
    def has_room(self) -> bool:
        # Only Chromium's own sandbox keeps one page's process from another's.
        keeps_apart = self.process is not None and self.process.confinement == "chromium"
        return self.stepped and keeps_apart and self.is_sound and self.load < GAMES_PER_BROWSER


class Chromium:
    """A pool of browsers, each replaced when it dies. Every game has a context of its own.

    `open_backstage` makes the sandbox of a game that has a server or a judge. A `Host` gives it.
    """

    def __init__(self, open_backstage: "OpenBackstage | None" = None) -> None:
        self.open_backstage = open_backstage
        # A browser draws one page at a time, and its death ends all its games. So games share one
        # only when there are more of them than can be at work, as while they wait for a model.
        self.own_browsers = max(8, os.cpu_count() or 0)
        self._playwright: Playwright | None = None
        self._lanes: list[_Lane] = []
        self._lock = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def start(self, *, stepped: bool = True) -> None:
        """Have a browser ready, or raise why there is none."""
        await (await self.new_tab((64, 64), stepped=stepped)).close()

    async def new_tab(self, viewport: Viewport, *, stepped: bool) -> "Tab":
        """A blank page in a context that no game has used."""
        lane = await self._choose(stepped)
        lane.claims += 1
        try:
            async with lane.opening:
                tab = await self._take_spare(lane, viewport) or await self._open(lane, viewport)
                lane.tabs = [e for e in lane.tabs if not e.is_closed or not lane.is_sound] + [tab]
                if lane.last_viewport == viewport:
                    # Two alike in a row are likely to be followed by a third.
                    lane.spare = asyncio.create_task(_open_tab(tab.process, viewport))
                lane.last_viewport = viewport
                return tab
        finally:
            lane.claims -= 1

    async def close(self) -> None:
        lanes, self._lanes = self._lanes, []
        await asyncio.gather(*map(_retire, lanes))
        playwright, self._playwright = self._playwright, None
        if playwright:
            await playwright.stop()

    async def _choose(self, stepped: bool) -> _Lane:
        while True:
            lanes = sorted((e for e in self._lanes if e.stepped == stepped), key=lambda e: e.load)
            if lanes and not lanes[0].load:
                return lanes[0]
            if len(lanes) < self.own_browsers:
                break
            if shared := next((lane for lane in lanes if lane.has_room), None):
                return shared
            # A browser that is still starting may turn out to have room.
            if not (new := next((e for e in lanes if not e.process and e.opening.locked()), None)):
                break
            async with new.opening:
                pass
        self._lanes.append(lane := _Lane(stepped))
        return lane

    async def _take_spare(self, lane: _Lane, viewport: Viewport) -> "Tab | None":
        spare, lane.spare = lane.spare, None
        if spare:
            with contextlib.suppress(InfraError):
                tab = await spare
                if lane.is_sound and tab.viewport == viewport and tab.is_alive:
                    return tab
                await tab.close()
        return None

    async def _open(self, lane: _Lane, viewport: Viewport) -> "Tab":
        is_shared = any(tab.is_alive for tab in lane.tabs)
        if lane.process and (lane.is_sound or is_shared):
            try:
                return await _open_tab(lane.process, viewport)
            except InfraError:
                # The browser may have died a moment ago. No game has begun, so nothing is lost.
                if any(tab.is_alive for tab in lane.tabs):
                    raise
        await _retire(lane)
        # Cancelled halfway, a launch would leave a browser that nobody knows of.
        starting = asyncio.create_task(self._launch(lane))
        try:
            return await _open_tab(await asyncio.shield(starting), viewport)
        except asyncio.CancelledError:
            await asyncio.gather(starting, return_exceptions=True)
            raise

    async def _launch(self, lane: _Lane) -> "Process":
        from harness.browser.launch import launch

        lane.process = await launch(await self._driver(), stepped=lane.stepped)
        return lane.process

    async def _driver(self) -> "Playwright":
        from playwright.async_api import async_playwright

        async with self._lock:
            if self._playwright:
                # Nothing announces the driver's death, so it is given something small to do.
                with contextlib.suppress(Exception):
                    await (await self._playwright.request.new_context()).dispose()
                    return self._playwright
                await self._playwright.stop()
            # Playwright's driver dies at once where it can find no home folder.
            os.environ.setdefault("HOME", str(home_folder()))
            self._playwright = await async_playwright().start()
            return self._playwright


async def _open_tab(process: "Process", viewport: Viewport) -> "Tab":
    from harness.browser.tab import Tab

    return await Tab.open(process, viewport)


async def _retire(lane: _Lane) -> None:
    spare, process = lane.spare, lane.process
    lane.spare, lane.process, lane.tabs = None, None, []
    if spare:
        with contextlib.suppress(InfraError):
            await (await spare).close()
    if process:
        # A dead driver raises plain exceptions. Stopping a live one kills what is left.
        with contextlib.suppress(Exception):
            await asyncio.wait_for(process.close(), _CLOSE_SECONDS)
