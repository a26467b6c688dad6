import asyncio
import contextlib
import signal
import subprocess
import sys

import psutil
import pytest

from harness.base.errors import InfraError, InputError, PageError, PageHung
from harness.browser import watchdog
from harness.browser.chromium import Chromium
from harness.browser.locate import find_chromium
from harness.core.actions import Click, Scroll, Wait
from tests.browser.support import write_game
from tests.support import ROOT

HARNESS = """
import asyncio, signal, sys
from harness.runner.host import Host
from tests.browser.support import Played

# A background job begins deaf to Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

async def main():
    async with Host("bubblewrap") as host:
        game = await Played.open(host.chromium, sys.argv[1])
        try:
            await game.reset()
            print(flush=True)
            await asyncio.sleep(100)
        finally:
            await game.close()

asyncio.run(main())
"""


def descendants():
    return set(psutil.Process().children(recursive=True))


def renderers(processes):
    return [each for each in processes if "--type=renderer" in " ".join(each.cmdline())]


async def survivors(processes):
    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    for _ in range(200):
        if not (processes := list(filter(is_running, processes))):
            break
        await asyncio.sleep(0.1)
    return processes


async def test_a_spinning_page_fails_alone(play):
    spinning, other = await play("<script>onclick = () => { for (;;); }</script>"), await play()
    failing = asyncio.create_task(spinning.do(Click(x=1, y=1)))
    assert await other.do(Wait()) == []
    with pytest.raises(PageError, match="without a break"):
        await failing
    assert await other.do(Wait()) == []


@pytest.fixture
async def one_browser(monkeypatch):
    monkeypatch.setattr("harness.browser.game_page.SPIN_SECONDS", watchdog.SPIN_SECONDS / 6)
    async with Chromium() as chromium:
        chromium.own_browsers = 1
        yield chromium


def browsers_of(games):
    return len({id(game.ports.control._tab.process) for game in games})


async def test_a_spinning_worker_is_counted_against_its_own_game_alone(play, one_browser):
    page = """<script>const worker = new Worker("data:text/javascript,onmessage=()=>{for(;;);}");
      onclick = () => worker.postMessage(0)</script>"""
    before, spinning, after = [await play(page, chromium=one_browser) for _ in range(3)]
    tabs = [game.ports.control._tab for game in (before, spinning, after)]
    began = [await tab.process_time() for tab in tabs]
    with pytest.raises(PageHung, match="a worker ran for"):
        await spinning.do(Click(x=1, y=1))
    for place in (0, 2):
        assert began[place] > 0
        assert await tabs[place].process_time() - began[place] < 0.25


COUNTER = """<p id=p></p><script>log.push(localStorage.n ?? null, document.cookie);
  onclick = () => { p.textContent = localStorage.n = document.cookie = Math.random() }</script>"""


async def test_games_that_share_a_browser_play_as_they_do_alone(play, one_browser, monkeypatch):
    monkeypatch.setattr("harness.browser.chromium.GAMES_PER_BROWSER", 3)
    clicks = [Click(x=1, y=1)] * 5
    alone = await play(COUNTER)
    await alone.do(*clicks)
    first = await play(COUNTER, chromium=one_browser)
    await first.do(*clicks)
    later = await asyncio.gather(*(play(COUNTER, chromium=one_browser) for _ in range(4)))
    assert await asyncio.gather(*(game.do(*clicks) for game in later)) == [[None, ""]] * 4
    assert all(game.frames == alone.frames for game in later) and len(set(alone.frames)) == 6
    assert browsers_of([first, *later]) == (2 if first.facts.browser_sandbox else 5)


@pytest.mark.parametrize("event", ["onclick", "onscroll"])
async def test_a_page_that_hangs_spares_those_beside_it(play, one_browser, event):
    body = f"<p style='height: 900px'><script>{event} = () => {{ for (;;); }}</script>"
    spinning, other = [await play(each, chromium=one_browser) for each in (body, COUNTER)]
    assert browsers_of([spinning, other]) == (1 if other.facts.browser_sandbox else 2)
    failing = asyncio.create_task(spinning.do(Scroll(x=5, y=5, dy=50), Click(x=1, y=1)))
    while not failing.done():
        await other.do(Click(x=1, y=1))
    with pytest.raises(PageError, match="without a break"):
        await failing
    await other.do(Click(x=1, y=1))
    assert len(set(other.frames)) == len(other.frames)
    later = await play(chromium=one_browser)
    assert browsers_of([later, other]) == 2


async def test_a_starved_page_is_not_hung_but_a_dead_one_is_no_result(play, monkeypatch):
    monkeypatch.setattr("harness.browser.game_page.SPIN_SECONDS", watchdog.SPIN_SECONDS / 6)
    before = descendants()
    async with Chromium() as chromium:
        game = await play(chromium=chromium)
        pages = renderers(descendants() - before)
        for page in pages:
            page.suspend()
        step = asyncio.create_task(game.do(Wait()))
        await asyncio.sleep(1.5)
        for page in pages:
            page.resume()
        assert await step == []

        for page in pages:
            page.kill()
        with pytest.raises(PageError, match="crashed"):
            await game.do(Wait())

        await game.reset()
        for process in descendants() - before:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        with pytest.raises(InfraError):
            await game.do(Wait())
        await game.reset()
        assert await game.do(Wait()) == []
        await game.close()
        started = descendants() - before
    assert await survivors(started) == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
async def test_no_process_outlives_the_harness_or_sees_its_keys(tmp_path, monkeypatch, how):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    server = {"command": ["python", "-m", "http.server", "-b", "127.0.0.1", "{port}"]}
    command = [sys.executable, "-c", HARNESS, write_game(tmp_path, server=server)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as harness:
        assert harness.stdout.readline()
        started = psutil.Process(harness.pid).children(recursive=True)
        environments = []
        for process in started:
            with contextlib.suppress(psutil.Error):
                if "run-driver" not in process.cmdline():
                    environments.append(process.environ())
        harness.send_signal(how)
    assert environments and not any("SOME_API_KEY" in each for each in environments)
    assert await survivors(started) == []


async def test_the_recorded_sandbox_is_the_real_one(play):
    before = descendants()
    async with Chromium() as chromium:
        game = await play(chromium=chromium)
        page = renderers(descendants() - before)[0]
        assert game.facts.browser_sandbox == ("--no-sandbox" not in " ".join(page.cmdline()))
        await game.close()


async def test_webgl_is_drawn_and_stays(play):
    game = await play("""<canvas id=c></canvas><script>const gl = c.getContext("webgl2");
      requestAnimationFrame(() => { gl.clearColor(0, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT) })
      </script>""")
    await game.do(Wait())
    assert game.pixel(5, 5) == (0, 255, 0) and game.frames[0] == game.frames[1]


def test_the_setting_wins_and_the_shell_comes_first(tmp_path, monkeypatch):
    for name in ("chromium", "chromium-headless-shell"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("FOGBOX_CHROMIUM", raising=False)
    assert find_chromium().name == "chromium-headless-shell"
    monkeypatch.setenv("FOGBOX_CHROMIUM", "chromium")
    assert find_chromium() == tmp_path / "chromium"
    monkeypatch.setenv("FOGBOX_CHROMIUM", "missing")
    with pytest.raises(InputError, match="FOGBOX_CHROMIUM"):
        find_chromium()


def test_playwrights_shell_comes_before_a_full_browser(tmp_path, monkeypatch):
    shell = tmp_path / "chromium_headless_shell-1200/linux/headless_shell"
    shell.parent.mkdir(parents=True)
    for program in (shell, tmp_path / "chromium"):
        program.touch(0o755)
    monkeypatch.delenv("FOGBOX_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert find_chromium() == shell
