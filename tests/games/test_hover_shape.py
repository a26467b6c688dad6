import io

import pytest
from PIL import Image

from harness.core.actions import Hover, Wait
from harness.games.builds import builds_of
from harness.games.catalog import find_game
from tests.games.table import table_for

TASK = "miniwob/hover-shape"
COLOURS = {(255, 0, 0), (0, 128, 0), (0, 0, 255)}


def follow(table, ticks):
    image = Image.open(io.BytesIO(table.scene.screenshot)).convert("RGB")
    grid = ((x, y) for x in range(0, 160, 5) for y in range(55, 210, 5))
    x, y = next(spot for spot in grid if image.getpixel(spot) in COLOURS)
    return Hover(x=x + 5, y=y + 5, ticks=ticks)


@pytest.mark.parametrize(("time_rules", "score"), [(2, 1), (1, -1)])
async def test_following_the_square_wins_but_for_the_releases_records(chromium, time_rules, score):
    async with table_for(TASK, chromium, time_rules=time_rules) as table:
        await table.deal(1)
        for _ in range(11):
            await table.play(follow(table, 60))
        assert (table.status.done, table.status.score) == (True, score)
        assert table.status.success == (score == 1)


async def test_doing_little_loses_by_the_share_of_time(chromium):
    async with table_for(TASK, chromium) as table:
        await table.deal(1, time_limit=False)
        await table.play(Wait(ticks=600))
        assert (table.status.done, table.status.score) == (True, -1)
        await table.deal(1)
        await table.play(follow(table, 60), Hover(x=1, y=1, ticks=600))
        assert table.status.done and table.status.score == pytest.approx(-0.8, abs=0.01)


def test_the_build_of_the_release_is_still_known():
    game = find_game(TASK)
    assert builds_of(game) - {game.info.build_hash} == {
        "25b39cf23da200ca060a48502f4dc18bf896710fa5ea7de6c52852c1fe6ddb89"
    }
