import asyncio
import json
import socket

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from harness.base.errors import GameError, InputError
from harness.browser.folder import load_folder
from harness.core.actions import Wait
from harness.seeds import Seeds
from tests.browser.support import write_game

FILES = {"command": ["python", "-m", "http.server", "{port}"]}
LOOKOUT = """
import json, os, runpy, socket, sys, time
def reaches(port):
    return socket.socket().connect_ex(("127.0.0.1", port)) == 0
params = json.loads(os.environ["FOGBOX_PARAMS"])
time.sleep(0.01)
seen = {
    "files": sorted(os.listdir()), "host file": os.path.exists(params["file"]),
    "host port": reaches(params["port"]), "key": os.getenv("KEY"), "time": time.time(),
    "seeds": [os.environ["FOGBOX_SEED"], os.environ["FOGBOX_SECRET"]],
}
json.dump(seen, open("seen.json", "w"))
runpy.run_module("http.server", run_name="__main__")
"""


async def test_a_server_has_its_folder_and_nothing_else(play, each_host, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "secret")
    (beside := tmp_path / "beside.txt").write_text("x")
    files = dict.fromkeys(["judge.py", "judge.py.bak", ".judge.py.swp", "win.py", ".git/x"], "")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        game = await play(
            server={"command": "python lookout.py {port}"},
            judge="judge.py",
            tasks={"a": {"solution": "win.py"}},
            start_time="2026-03-01T10:00:00+01:00",
            files=files | {"lookout.py": LOOKOUT, ".env": "", "data/a.txt": ""},
            given={"file": str(beside), "port": listener.getsockname()[1]},
            chromium=each_host.chromium,
        )
    seeds = Seeds.from_root(1)
    assert await game.js("(await fetch('seen.json')).json()") == {
        "files": [".env", "data", "index.html", "lookout.py"],
        "host file": False,
        "host port": False,
        "key": None,
        "time": 1772355600,
        "seeds": [seeds.seed, seeds.secret],
    }
    assert (await game.js("new Date().toISOString()")).startswith("2026-03-01T09:00:00")
    assert not (tmp_path / "0/seen.json").exists()


async def test_private_paths_are_barred_however_they_are_spelt(play):
    server = FILES | {"private": ["/admin/", "get /state"]}
    files = dict.fromkeys(["admin/a.txt", "state", "administer.txt", "judge.py"], "")
    game = await play(server=server, judge="judge.py", files=files)
    paths = ["/admin", "/admin/a.txt", "/ADMIN/a.txt", "/%61dmin/a.txt", "/%2561dmin/a.txt"]
    paths += ["/.//admin/a.txt", "/admin%2fa.txt", "/x/..%2fadmin/a.txt", "/admin;x/a.txt"]
    paths += [
        "/.//x/admin/a.txt",
        "/%5cadmin/a.txt",
        "/%EF%BD%81dmin/",
        "/x/..;/admin/",
        "/state?a",
    ]
    paths += ["/judge.py", "/game.yaml", "/administer.txt"]
    # Only the server's own replies have its name.
    ask = "async (p, method) => /Simple/.test((await fetch(p, {method})).headers.get('server'))"
    reached = await game.js(f"Promise.all({json.dumps(paths)}.map((p) => ({ask})(p)))")
    assert [path for path, was in zip(paths, reached, strict=True) if was] == ["/administer.txt"]
    assert await game.js(f"({ask})('/state', 'PUT')")
    assert not await game.js(f"({ask})('/state', 'HEAD')")


async def test_servers_on_one_port_do_not_meet(play):
    games = await asyncio.gather(
        *(play(server=FILES | {"port": 8123}, files={"name": name}) for name in "ab")
    )
    assert [await game.js("(await fetch('name')).text()") for game in games] == ["a", "b"]


async def test_a_server_of_the_users_own_is_reached_and_missed(play):
    async def greet(_):
        return web.Response(text="hello")

    async with RawTestServer(greet, host="127.0.0.1") as own:
        game = await play(server={"port": own.port, "paths": ["/api/"]})
        assert await game.js("(await fetch('/api/')).text()") == "hello"
    assert game.facts.unstepped == ("server", "server clock")
    with pytest.raises(GameError, match="stopped listening"):
        await game.js("(await fetch('/api/')).status")


async def test_a_server_that_dies_unasked_is_noticed(play):
    source = """import http.server, os, threading
server = http.server.HTTPServer(("", 8000), http.server.SimpleHTTPRequestHandler)
server.RequestHandlerClass.do_PUT = lambda self: (
    self.send_error(400), threading.Timer(0.05, os._exit, [0]).start())
server.serve_forever()"""
    game = await play(server={"command": ["python", "s.py"]}, files={"s.py": source})
    with pytest.raises(GameError, match="ended with status 0"):
        await game.js("(await fetch('/', {method: 'PUT'})).status")
        async with asyncio.timeout(60):
            while True:
                await game.do(Wait())


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["python", "-c", "exit('no database')"], "no database"), (["node"], "needs an `image`")],
)
async def test_a_server_that_does_not_start_says_why(play, command, cause):
    with pytest.raises(GameError, match=cause):
        await play(server={"command": command})


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"judge": "judges.py"}, "No such file"),
        ({"start_time": "March"}, "such as 2026"),
        ({"server": FILES | {"private": ["admin"]}}, "private"),
        ({"server": FILES | {"image": "a", "requirements": ["b"]}}, "own `image`"),
    ],
)
def test_bad_settings_are_named(tmp_path, spec, cause):
    with pytest.raises(InputError, match=cause):
        load_folder(write_game(tmp_path, **spec))
