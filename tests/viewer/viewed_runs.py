"""Records played in this process through the real broker, and a viewer on them."""

import json
from contextlib import asynccontextmanager

from harness.records.model import AgentHeader
from harness.runner.host import Host
from harness.runner.plan import Plan
from harness.runner.scenario import Scenario
from harness.viewer.address import Address
from harness.viewer.folder import Folder
from harness.viewer.pages import Pages
from harness.viewer.server import serving
from tests.manifest.edit import manifest_with
from tests.models.model_runs import Canvas

MARKUP = "<img src=x onerror=\"window.ran=1\"></pre></script><b id='planted'>\x1b[2J"
WIN = {"tool": "press", "args": {"key": "w"}}
STOP = {"tool": "stop"}


def call(tool, **args):
    return {"tool": tool, "args": args}


def canvas(track="pure-vision", games=1, **changes):
    return Scenario(Canvas(), manifest_with(track, **changes), {}, games)


class Script:
    def __init__(self, calls):
        self._lines = (each if isinstance(each, str) else json.dumps(each) for each in calls)

    async def ready(self):
        return self

    async def read_line(self, max_bytes):
        line = next(self._lines, None)
        return line and line.encode()

    async def write(self, data):
        pass


async def record(out, scenario, calls, *, name="run", agent="script", seed=1, host=None):
    player = AgentHeader(name=agent, source="test", hash="", scaffold="custom program")
    writer = Plan(scenario, player, {"agent": None}).begin_record(out, seed, name)
    return await (host or Host()).play(Plan(scenario, player), writer, Script(calls).ready)


@asynccontextmanager
async def viewing(folder):
    address = Address.open()
    async with serving(address, Pages(Folder.open(folder)).routes()):
        yield address.url
