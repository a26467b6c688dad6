"""One page in a context of its own: its DevTools session, its frames and its requests."""

import asyncio
import contextlib

from playwright.async_api import BrowserContext, Error, Page
from pybase64 import b64decode

from harness.base.errors import BrowserGone, InfraError, PageError
from harness.browser.gateway import Gateway
from harness.browser.launch import Process
from harness.browser.traffic import Traffic
from harness.browser.watchdog import SILENCE_SECONDS, Watchdog
from harness.browser.wire import Json, Listener

_PNG = {"format": "png", "optimizeForSpeed": True}
_CLOSE_SECONDS = 10
_DRAW_ATTEMPTS = 20
_NATIVE_FRAME = "new Promise((done) => __fogbox.afterFrame(done))"


class Tab:
    def __init__(
        self,
        process: Process,
        viewport: tuple[int, int],
        gateway: Gateway,
        page: Page,
        session_id: str,
    ) -> None:
        self.process = process
        self.viewport = viewport
        self.gateway = gateway
        self._session_id = session_id
        self.traffic = Traffic(self.on)
        gateway.note_blocked = self.traffic.block
        self.watchdog = Watchdog(self.processor_time)
        self.game_time = 0.0
        self.is_closed = False
        self._context = page.context
        self._renderers: set[int] = set()
        self._frame_time = 1000.0
        self._frame: asyncio.Future[Json] | None = None
        page.on("crash", lambda _: self.watchdog.fail(PageError("The game's page crashed")))
        page.on("close", lambda _: self.watchdog.fail(BrowserGone("The browser has gone")))
        page.on("filechooser", lambda _: self.traffic.block("file chooser"))
        page.on("download", lambda _: self.traffic.block("download"))
        page.on("popup", self._close_popup)

    @classmethod
    async def open(cls, process: Process, viewport: tuple[int, int]) -> "Tab":
        async with contextlib.AsyncExitStack() as undo:
            gateway = await Gateway.open(await process.listener())
            undo.push_async_callback(gateway.close)
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    context = await _new_context(process, viewport, gateway)
                    undo.push_async_callback(_close_context, context)
                    page = await context.new_page()
                    session_id = await process.wire.take_over(await context.new_cdp_session(page))
                    tab = cls(process, viewport, gateway, page, session_id)
            except Exception as error:  # A dead driver raises no narrower class.
                raise InfraError(f"The browser could not open a page: {error!r:.300}") from None
            undo.push_async_callback(tab.close)
            await asyncio.gather(
                tab.send("Page.enable"),
                tab.send("Performance.enable", {"timeDomain": "timeTicks"}),
                tab.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}),
                tab.send("Input.setInterceptDrags", {"enabled": True}),
            )
            # Chromium does not say which process is a page's. But tabs open one at a time.
            renderers = set(await tab.watchdog.guard(process.renderer_times()))
            tab._renderers = renderers - process.renderers
            process.renderers.clear()
            process.renderers.update(renderers)
            undo.pop_all()
            return tab

    @property
    def is_alive(self) -> bool:
        return self.watchdog.failure is None and self.process.wire.is_open

    def on(self, event: str, listener: Listener) -> None:
        self.process.wire.on(self._session_id, event, listener)

    async def send(self, method: str, params: Json | None = None) -> Json:
        """Make a DevTools call. Calls started together go in order, without waiting."""
        return await self.watchdog.guard(self._call(method, params))

    async def draw(self) -> None:
        """Have the browser do a frame's work, such as sending scroll and animation events."""
        if self.process.controls_frames:
            await self._begin_frame({})
        else:
            await self.send("Runtime.evaluate", {"expression": _NATIVE_FRAME, "awaitPromise": True})

    async def screenshot(self) -> bytes:
        """A PNG of the page, once all that it asked for has arrived. Takes no game time."""
        for attempt in range(_DRAW_ATTEMPTS):
            await self.watchdog.guard(self.traffic.quiet())
            requests = self.traffic.count
            if self.process.controls_frames:
                data = (await self._begin_frame({"screenshot": _PNG})).get("screenshotData")
            else:
                data = (await self.send("Page.captureScreenshot", _PNG))["data"]
            # Drawing can itself be what first needs an image or a font.
            if data and (requests == self.traffic.count or attempt >= 2):
                return b64decode(data)
        raise PageError("The game's page could not be drawn")

    async def processor_time(self) -> float:
        """Seconds that the page's thread has used."""
        # The page answers this one even while its script runs.
        with contextlib.suppress(InfraError):
            metrics = (await self.send("Performance.getMetrics"))["metrics"]
            return next((each["value"] for each in metrics if each["name"] == "ThreadTime"), 0.0)
        return 0.0

    async def process_time(self) -> float:
        """Seconds that the page's whole process has used, its workers included."""
        with contextlib.suppress(InfraError):
            times = await self.watchdog.guard(self.process.renderer_times())
            return sum(times.get(each, 0.0) for each in self._renderers)
        return 0.0

    async def close(self) -> None:
        self.watchdog.fail(InfraError("The game has been closed"))
        try:
            await self._close_page()
            await self.gateway.close()
        finally:
            self.process.wire.release(self._session_id)
            self.is_closed = True

    def _call(self, method: str, params: Json | None) -> asyncio.Future[Json]:
        if self.watchdog.failure:
            raise self.watchdog.failure
        return self.process.wire.call(self._session_id, method, params)

    async def _begin_frame(self, options: Json) -> Json:
        drawing = self.process.drawing
        await drawing.acquire()
        try:
            # Animated images follow the frame's time, which may never repeat.
            self._frame_time = max(self._frame_time + 0.002, 1000 + self.game_time)
            timing = {"frameTimeTicks": self._frame_time}
            self._frame = frame = self._call("HeadlessExperimental.beginFrame", timing | options)
        except InfraError:
            drawing.release()
            raise
        # The browser draws on if the caller gives up, until the frame is done or the tab is closed.
        frame.add_done_callback(lambda _: drawing.release())
        try:
            return await self.watchdog.guard(asyncio.shield(frame))
        except InfraError:
            if not frame.done():
                await self._close_page()
            raise

    async def _close_page(self) -> None:
        try:
            await _close_context(self._context)
        finally:
            if self._frame:
                self._frame.cancel()

    async def _close_popup(self, popup: Page) -> None:
        self.traffic.block("pop-up")
        with contextlib.suppress(Error):
            await popup.close()


async def _new_context(
    process: Process, viewport: tuple[int, int], gateway: Gateway
) -> BrowserContext:
    return await process.browser.new_context(
        viewport={"width": viewport[0], "height": viewport[1]},
        device_scale_factor=1,
        locale="en-US",
        timezone_id="UTC",
        accept_downloads=False,
        proxy={"server": gateway.address, "bypass": "<-loopback>"},
    )


async def _close_context(context: BrowserContext) -> None:
    with contextlib.suppress(Exception):  # It may have gone with its browser or the driver.
        await asyncio.wait_for(context.close(), _CLOSE_SECONDS)
