"""A small app with a server and a judge, and a way to run an agent on it."""

from harness.runner.plan import Request, prepare
from tests.browser.support import write_game
from tests.manifest.edit import write_manifest
from tests.runner.inline_agents import SDK, write_agent

SERVER = """
import os, random, time, uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = '''<!doctype html><body style="margin:0"><form method=post action=/buy>
<button style="width:99px;height:20px">buy</button></form>
<a href=/crash style="position:fixed;top:40px">crash</a><p style="margin-top:50px">%s'''

class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/crash":
            print("out of lamps", flush=True)
            os._exit(3)
        bought = str(len(open("orders").read()))
        shown = PAGE % f"{bought} {time.time()} {random.random()} {uuid.uuid4()}"
        self.reply(200, bought if self.path == "/admin/orders" else shown)

    def do_POST(self):
        with open("orders", "a") as orders:
            orders.write("x")
        self.reply(303, "")

    def reply(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Location", "/")
        self.end_headers()
        self.wfile.write(text.encode())

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop).serve_forever()
"""
JUDGE = """
from urllib.request import urlopen

def judge(ending):
    with open("judged", "x"):
        bought = int(urlopen(ending["url"] + "/admin/orders").read())
    return {"success": bought == 1, "score": bought / 4, "truth": ending | {"url": None}}
"""
BUY, CRASH = 'game.call("click", x=9, y=9)', 'game.call("click", x=9, y=48)'


def write_shop(folder, judge=JUDGE, files=None, **spec):
    server = {"command": ["python", "server.py"], "private": ["/admin/"]}
    files = {"server.py": SERVER, "judge.py": judge, "orders": ""} | (files or {})
    write_game(folder, files=files, **{"server": server, "judge": "judge.py", "entry": "/"} | spec)
    (folder / "adapter.js").unlink()
    return folder


async def run_calls(host, folder, game, *calls, games=1, **changes):
    source = SDK + "import time\nfor game in games():\n    " + "\n    ".join(calls or ["pass"])
    track = write_manifest(folder, **changes)
    request = Request(game=game, track=track, agent=write_agent(folder, source), games=games)
    return await host.run(prepare(request), folder / "runs", 7)
