import aiohttp
import pytest
from playwright.async_api import async_playwright, expect

from harness.browser.locate import find_chromium


@pytest.fixture(scope="session")
async def viewer_browser():
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        yield await browser.new_context(viewport={"width": 1400, "height": 900})
        await browser.close()


@pytest.fixture
async def page(viewer_browser):
    """Any script error, and anything that the content policy had to block, fails the test."""
    page, faults = await viewer_browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    yield page
    await page.close()
    assert faults == []


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session
