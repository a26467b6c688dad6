import psutil
import pytest

from harness.browser.chromium import Chromium
from harness.core.actions import Click, Press

pytestmark = [pytest.mark.sweep, pytest.mark.timeout(1800)]

GAME = """<canvas id=c></canvas><script>(function draw(t) { console.log({t});
  c.getContext("2d").clearRect(0, 0, 300, 150); c.getContext("2d").fillText(t, 9, 9);
  requestAnimationFrame(draw) })()</script>"""
ALLOWED_GROWTH_MB = 100


def megabytes():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(each.memory_info().rss for each in processes if each.is_running()) / 2**20


@pytest.mark.parametrize(("games", "steps"), [(1, 10_000), (1000, 2)])
async def test_memory_is_flat(play, games, steps):
    sizes = []
    async with Chromium() as chromium:
        game = await play(GAME, chromium=chromium)
        for count in range(games * steps):
            if count % steps == 0:
                await game.reset()
            await game.do(Click(x=5, y=5) if count % 2 else Press(key=("a",)))
            game.frames.clear()
            if count % (games * steps // 20) == 1:
                sizes.append(megabytes())
        await game.close()
    print([round(size) for size in sizes])
    assert min(sizes[-4:]) - max(sizes[4:8]) < ALLOWED_GROWTH_MB
