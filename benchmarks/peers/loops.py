"""Bare loops of input, truth and screenshot, with no sandbox, broker, clock or record."""

import asyncio
import base64
import itertools
import time

from playwright.async_api import async_playwright

from harness.browser.locate import find_chromium

_KEY = {"key": "a", "code": "KeyA", "windowsVirtualKeyCode": 65}
_FRAME_CONTROL = ["--deterministic-mode", "--enable-begin-frame-control", "--disable-gpu"]


async def playwright_press(page, session):
    await page.keyboard.press("a")
    await page.evaluate("presses")
    return await page.screenshot()


async def playwright_scroll(page, session, x, y, dy):
    await page.mouse.move(x, y)
    await page.mouse.wheel(0, dy)
    await page.evaluate("scrollY")
    return await page.screenshot()


async def playwright_scroll_and_list(page, session, *wheel):
    frame = await playwright_scroll(page, session, *wheel)
    await page.locator("body").aria_snapshot()
    return frame


async def cdp_press(page, session):
    for kind in ("keyDown", "keyUp"):
        await session.send("Input.dispatchKeyEvent", {"type": kind, **_KEY})
    return await _cdp_look(session, "presses")


async def cdp_scroll(page, session, x, y, dy):
    wheel = {"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": dy}
    handled = asyncio.create_task(session.send("Input.dispatchMouseEvent", wheel))
    await asyncio.sleep(0)
    while not handled.done():
        await session.send("HeadlessExperimental.beginFrame")
    return await _cdp_look(session, "scrollY")


async def _cdp_look(session, truth):
    await session.send("Runtime.evaluate", {"expression": truth, "returnByValue": True})
    screenshot = {"format": "png", "optimizeForSpeed": True}
    frame = await session.send("HeadlessExperimental.beginFrame", {"screenshot": screenshot})
    return base64.b64decode(frame.get("screenshotData", ""))


def step_times(step, url, viewport, steps, inputs=((),)):
    """Milliseconds of each step. A step gets the next of `inputs`, round and round."""
    return asyncio.run(_step_times(step, url, viewport, steps, inputs))


async def _step_times(step, url, viewport, steps, inputs):
    async with async_playwright() as playwright:
        flags = _FRAME_CONTROL if step in (cdp_press, cdp_scroll) else []
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        page = await browser.new_page(viewport={"width": viewport[0], "height": viewport[1]})
        await page.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
        await page.goto(url)
        session = await page.context.new_cdp_session(page)
        times, frames = [], []
        for given in itertools.islice(itertools.cycle(inputs), steps):
            began = time.perf_counter()
            frame = await step(page, session, *given)
            times.append((time.perf_counter() - began) * 1000)
            frames.append(hash(frame))
        await browser.close()
    if sum(a != b for a, b in itertools.pairwise(frames)) < steps * 0.8:
        raise RuntimeError(f"the frames of {step.__name__} did not follow its input")
    return times
