"""Bare loops of key press, truth and screenshot, with no sandbox, broker, clock or record."""

import base64
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from harness.browser.locate import find_chromium

_KEY = {"key": "a", "code": "KeyA", "windowsVirtualKeyCode": 65}
_FRAME_CONTROL = ["--deterministic-mode", "--enable-begin-frame-control", "--disable-gpu"]


def playwright_step(page, session):
    page.keyboard.press("a")
    page.evaluate("presses")
    return page.screenshot()


def cdp_step(page, session):
    for kind in ("keyDown", "keyUp"):
        session.send("Input.dispatchKeyEvent", {"type": kind, **_KEY})
    session.send("Runtime.evaluate", {"expression": "presses", "returnByValue": True})
    screenshot = {"format": "png", "optimizeForSpeed": True}
    frame = session.send("HeadlessExperimental.beginFrame", {"screenshot": screenshot})
    return base64.b64decode(frame.get("screenshotData", ""))


def step_times(step, page_file: Path, viewport, steps):
    with sync_playwright() as playwright:
        flags = _FRAME_CONTROL if step is cdp_step else []
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        page = browser.new_page(viewport={"width": viewport[0], "height": viewport[1]})
        page.goto(page_file.as_uri())
        session = page.context.new_cdp_session(page)
        times, frames = [], set()
        for _ in range(steps):
            began = time.perf_counter()
            frame = step(page, session)
            times.append((time.perf_counter() - began) * 1000)
            frames.add(hash(frame))
        browser.close()
    if len(frames) < steps * 0.9:
        raise RuntimeError("the loop's frames did not follow its key presses")
    return times
