"""The guards, and the command, on a viewer that each test starts for itself."""

import asyncio
import json
import signal
from urllib.parse import urlsplit

import psutil
import pytest

from harness.base.errors import InputError
from harness.viewer.address import Address
from tests.support import FOGBOX, fogbox
from tests.viewer.viewed_runs import WIN, canvas, record, viewing


async def test_only_the_printed_address_and_its_own_pages_get_in(tmp_path, http):
    async with viewing(tmp_path) as url:
        origin = f"http://{urlsplit(url).netloc}"
        link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
        cases = [
            (url, {}, 200),
            (url[:-1], {"Origin": origin}, 200),
            (url, link, 200),
            (f"{origin}/", {}, 403),
            (f"{url[:-2]}/", {}, 403),
            (f"{origin}/é/static/run.js", {}, 403),
            (url, {"Host": "127.0.0.1.rebound.example"}, 403),
            (url, {"Origin": "http://127.0.0.1:1"}, 403),
            (url, {"Origin": "null"}, 403),
            (url, link | {"Sec-Fetch-Dest": "image"}, 403),
        ]
        for address, headers, status in cases:
            async with http.get(address, headers=headers) as response:
                assert response.status == status, (address, headers)
                policy = response.headers["Content-Security-Policy"]
                assert "default-src 'none'" in policy and "unsafe" not in policy


async def test_no_path_or_link_leads_out_of_the_folder(tmp_path, http):
    shown, private = tmp_path / "shown", tmp_path / "private.txt"
    private.write_text("PRIVATE")
    outside = await record(tmp_path, canvas(), [WIN], name="outside", agent="PRIVATE")
    run = await record(shown, canvas(), [WIN])
    (shown / "linked").symlink_to(outside.folder)
    (run.folder / "agent.log").unlink()
    (run.folder / "agent.log").symlink_to(private)
    frame = next(run.transcript()).frame
    async with viewing(shown) as url:
        for path in [
            "run?at=../outside",
            f"run?at={outside.folder}",
            "run?at=linked",
            "run?at=%00",
            f"frame?at=../outside&name={frame}",
            "frame?at=run&name=../run.json",
            "log?at=run&name=agent.log",
            "log?at=run&name=../../private.txt",
            "step?at=run&n=-1",
        ]:
            async with http.get(url + path) as response:
                assert response.status == 404, path
                assert "PRIVATE" not in await response.text()
        text = await (await http.get(f"{url}run?at=run")).text()
        assert "PRIVATE" not in text and "not inside the folder" in text
        async with http.get(f"{url}frame?at=run&name={frame}") as response:
            assert response.content_type == "image/png"
            assert response.headers["X-Content-Type-Options"] == "nosniff"
            assert await response.read() == run.frames.get(frame)


async def test_the_command_prints_its_address_and_listens_on_loopback(tmp_path, http):
    run = await record(tmp_path, canvas(), [WIN])
    process = await asyncio.create_subprocess_exec(
        FOGBOX, "view", run.folder, "--json", stdout=asyncio.subprocess.PIPE
    )
    try:
        url = json.loads(await process.stdout.readline())["url"]
        sockets = psutil.Process(process.pid).net_connections()
        assert [each.laddr.ip for each in sockets] == ["127.0.0.1"]
        assert 'id="stepper"' in await (await http.get(url)).text()
    finally:
        process.send_signal(signal.SIGINT)
    assert await process.wait() == 0


def test_bad_input_is_named(tmp_path):
    done = fogbox("view", tmp_path / "absent")
    assert done.returncode == 2 and "no such folder" in done.stderr
    taken = Address.open()
    with taken.listener, pytest.raises(InputError, match="already in use"):
        Address.open(taken.port)
