from tests.browser.conftest import browser, play

__all__ = ["browser", "play"]
