import asyncio
import itertools

import pytest

from tests.browser.support import Played, write_game


@pytest.fixture(scope="session")
def browser(host):
    return host.chromium


@pytest.fixture
async def play(browser, tmp_path):
    """`await play(body, ...)` gives a game that has been reset and observed once."""
    games, numbers = [], itertools.count()

    async def start(body="", *, setup=None, seeds=None, given=None, chromium=browser, **spec):
        folder = write_game(tmp_path / str(next(numbers)), body, **spec)
        games.append(game := await Played.open(chromium, folder, setup))
        await game.reset(seeds, given)
        return game

    yield start
    await asyncio.gather(*(game.close() for game in games))
