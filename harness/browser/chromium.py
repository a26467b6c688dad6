"""The browsers that all games of a run or a suite share. Importing this starts nothing."""

import asyncio
import contextlib
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from harness.base.errors import InfraError, PageError
from harness.browser.locate import home_folder

if TYPE_CHECKING:
    from playwright.async_api import Playwright

    from harness.browser.backstage import OpenBackstage
    from harness.browser.launch import Process
    from harness.browser.tab import Tab

_CLOSE_SECONDS = 10
Viewport = tuple[int, int]


@dataclass
class _Lane:
    """One browser process, which plays one game at a time.

    Chromium's GPU process dies when two pages under frame control are drawn at once.
    """

    stepped: bool
    process: "Process | None" = None
    tab: "Tab | None" = None
    spare: "asyncio.Task[Tab] | None" = None
    is_claimed: bool = False

    @property
    def is_free(self) -> bool:
        return not self.is_claimed and (self.tab is None or self.tab.is_closed)

    @property
    def is_sound(self) -> bool:
        # A page that hung may have left a frame half drawn.
        hung = self.tab is not None and isinstance(self.tab.watchdog.failure, PageError)
        return self.process is not None and self.process.wire.is_open and not hung


class Chromium:
    """A pool of browsers: one for each game in play, replaced when it dies.

    `open_backstage` makes the sandbox of a game that has a server or a judge. A `Host` gives it.
    """

    def __init__(self, open_backstage: "OpenBackstage | None" = None) -> None:
        self.open_backstage = open_backstage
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
        lane = next((e for e in self._lanes if e.stepped == stepped and e.is_free), None)
        if lane is None:
            self._lanes.append(lane := _Lane(stepped))
        lane.is_claimed = True
        try:
            is_repeat = lane.tab is not None and lane.tab.viewport == viewport
            lane.tab = tab = await self._take_spare(lane, viewport) or await self._open(
                lane, viewport
            )
            if is_repeat:
                # Two alike in a row are likely to be followed by a third.
                lane.spare = asyncio.create_task(_open_tab(tab.process, viewport))
            return tab
        finally:
            lane.is_claimed = False

    async def close(self) -> None:
        lanes, self._lanes = self._lanes, []
        await asyncio.gather(*map(_retire, lanes))
        playwright, self._playwright = self._playwright, None
        if playwright:
            await playwright.stop()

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
        if lane.process and lane.is_sound:
            # The browser may have died a moment ago. No game has begun, so nothing is lost.
            with contextlib.suppress(InfraError):
                return await _open_tab(lane.process, viewport)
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
    lane.spare = lane.process = lane.tab = None
    if spare:
        with contextlib.suppress(InfraError):
            await (await spare).close()
    if process:
        # A dead driver raises plain exceptions. Stopping a live one kills what is left.
        with contextlib.suppress(Exception):
            await asyncio.wait_for(process.close(), _CLOSE_SECONDS)
