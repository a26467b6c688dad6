import pytest

from tests.browser.dom.shown_pages import start


@pytest.fixture(scope="module")
async def stage(chromium, tmp_path_factory):
    game = await start(chromium, tmp_path_factory.mktemp("stage"))
    yield game
    await game.ports.control.close()


@pytest.fixture
async def new_game(chromium, tmp_path_factory):
    games = []

    async def make(body, **options):
        games.append(await start(chromium, tmp_path_factory.mktemp("game"), body, **options))
        return games[-1]

    yield make
    for game in games:
        await game.ports.control.close()


@pytest.fixture(scope="session")
def chromium(host):
    return host.chromium
