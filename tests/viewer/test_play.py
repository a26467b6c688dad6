"""A person's run, played in a real browser."""

import asyncio
import json
import signal
from contextlib import asynccontextmanager

import aiohttp
import pytest
from playwright.async_api import expect

from harness.core.actions import Click, Drag, Press, Scroll, Type, Wait
from harness.records.reader import open_run
from harness.records.transcript import Sent
from harness.replay.replay import replay
from harness.runner.plan import prepare_scenario
from harness.viewer.play import play
from tests.manifest.edit import declared, write_manifest
from tests.support import FOGBOX, fogbox
from tests.viewer.viewed_runs import WIN, canvas


@asynccontextmanager
async def seated(scenario, host, out, **options):
    ready = asyncio.get_running_loop().create_future()
    playing = asyncio.create_task(
        play(scenario, host, out, lambda url, _: ready.set_result(url), **options)
    )
    try:
        await asyncio.wait([ready, playing], return_when=asyncio.FIRST_COMPLETED)
        yield ready.result(), playing
    finally:
        playing.cancel()
        await asyncio.wait([playing])


async def test_keyboard_and_mouse_become_calls(tmp_path, page, host):
    scenario = canvas("dom-assisted", games=2)
    async with seated(scenario, host, tmp_path) as (url, playing):
        await page.goto(url)
        await expect(page.locator("#frame")).to_have_js_property("naturalWidth", 200)
        await page.keyboard.press("Insert")
        await expect(page.locator("#hint")).to_contain_text("does not allow")
        await page.keyboard.press("Control+a")
        await page.keyboard.press("ArrowUp", delay=500)
        box = await page.locator("#frame").bounding_box()

        def at(x, y):
            scale = box["width"] / 200
            return box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale

        await page.keyboard.down("Shift")
        await page.mouse.click(*at(50, 25), button="right")
        await page.keyboard.up("Shift")
        await page.mouse.down()
        await page.mouse.move(*at(150, 75), steps=3)
        await page.mouse.up()
        await page.mouse.wheel(0, 120)
        await expect(page.locator("#calls")).to_have_text("5")
        await page.reload()
        await page.click("#dom button")
        await page.fill("#ticks", "9000")
        await page.click("#wait")
        await page.fill("[name=text]", "hello")
        await page.keyboard.press("Enter")
        await page.press("#screen", "w")
        await page.keyboard.press("x")
        await page.click("text=Next game")
        await page.keyboard.press("w")
        await expect(page.locator("#banner")).to_contain_text("You won 2 of 2")
        run = await playing
    chord, held, click, drag, scroll, ref, wait, typed, _, _ = scenario.game.actions
    assert isinstance(chord, Press) and chord.key == ("Control", "a")
    assert held.key == ("ArrowUp",) and held.ticks >= 20
    assert click == Click(x=50, y=25, button="right", hold=("Shift",))
    assert isinstance(drag, Drag) and (drag.path[0].x, drag.path[-1].x) == (50, 150)
    assert scroll == Scroll(x=150, y=75, dy=120)
    assert (ref, wait, typed) == (Click(ref="e1"), Wait(ticks=600), Type(text="hello"))
    assert run.header.agent.scaffold == "person" and run.result.games[0].refused_calls == 0


async def test_the_page_gets_the_transcript_alone_and_may_take_its_time(tmp_path, http, host):
    scenario = canvas(budgets={"seconds": 0.01, "call_seconds": 0.01})
    finished = asyncio.Queue()
    async with seated(scenario, host, tmp_path, stay=finished.put_nowait) as (url, _):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await http.ws_connect(f"{url}seat", origin="http://127.0.0.1:1")
        async with http.ws_connect(f"{url}seat") as socket:
            got = [await socket.receive_str()]
            for path in ("run", "step?n=0", "raw?n=0", "runs"):
                assert (await http.get(url + path)).status == 403
            await asyncio.sleep(0.1)
            await socket.send_json(WIN)
            got += [message.data async for message in socket]
        run = await finished.get()
        assert "HIDDEN" in await (await http.get(f"{url}step?n=0")).text()
    sent = [each.wire_bytes(run.frames) for each in run.transcript() if isinstance(each, Sent)]
    assert [text.encode() for text in got[:-1]] == sent
    assert json.loads(got[-1])["type"] == "recorded"
    assert (run.status, run.success) == ("completed", True)
    assert run.manifest().budgets.seconds == 0.01 and run.header.fingerprint == scenario.fingerprint


async def test_text_moves_and_exec_replay(tmp_path, page, host):
    async with seated(prepare_scenario("text/wordle", "code-exec"), host, tmp_path) as (
        url,
        playing,
    ):
        await page.goto(url)
        await page.fill("[name=move]", "[crane]")
        await page.keyboard.press("Enter")
        await expect(page.locator("#calls")).to_have_text("1")
        await page.click("#tabs >> text=exec")
        await page.fill("[name=code]", "print('<b>', 6 * 7)")
        await page.keyboard.press("Control+Enter")
        await expect(page.locator("#output")).to_have_text("<b> 42")
        await page.click("#tabs >> text=stop")
        await page.click("#send")
        await expect(page.locator("#banner")).to_contain_text("ended by stop")
        run = await playing
    assert (await replay(run, host.chromium)).identical


@pytest.mark.parametrize(("leaves", "exit_status"), [(False, 0), (True, 3)])
async def test_the_command(tmp_path, http, leaves, exit_status):
    options = ["--track", "pure-vision", "--seed", "5", "--out", tmp_path, "--json"]
    process = await asyncio.create_subprocess_exec(
        FOGBOX, "play", "text/wordle", *options, stdout=asyncio.subprocess.PIPE
    )
    try:
        printed = json.loads(await process.stdout.readline())
        async with http.ws_connect(f"{printed['url']}seat") as socket:
            assert (await socket.receive_json())["type"] == "start"
            if leaves:
                process.send_signal(signal.SIGINT)
            else:
                await socket.send_json({"tool": "stop"})
            async for _ in socket:
                pass
        assert await process.wait() == exit_status
    finally:
        if process.returncode is None:
            process.kill()
    run = open_run(printed["run"])
    assert (run.status, run.header.seed) == ("unfinished" if leaves else "completed", "5")


def test_an_unsafe_track_needs_its_option(tmp_path):
    track = write_manifest(tmp_path, observation={"html": declared()})
    done = fogbox("play", "maze", "--track", track, "--out", tmp_path / "runs")
    assert done.returncode == 2 and "--allow-unsafe" in done.stderr
