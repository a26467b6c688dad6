"""Runs with a model: in this process, line by line, or whole in a sandbox."""

import base64
import dataclasses
import io
import json
from contextlib import asynccontextmanager

from PIL import Image

from harness.core.ports import GameFacts, GameInfo, Glance, HiddenState, Ports
from harness.core.scene import DomNode, Scene, Status, Surface
from harness.manifest.load import load_manifest
from harness.models.relay import Relay
from harness.records.model import AgentHeader
from harness.records.reader import Run
from harness.runner.driver import Driver, Participant
from harness.runner.plan import Plan, Request, prepare
from harness.runner.scenario import Scenario
from harness.seeds import Seeds
from tests.manifest.edit import write_manifest

HI = [{"role": "user", "content": "hi"}]


def png(size=(64, 48), shade=0):
    Image.new("L", size, shade).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def image_part(data):
    url = "data:image/png;base64," + base64.b64encode(data).decode()
    return {"type": "image_url", "image_url": {"url": url}}


class Canvas:
    """A game that keeps the actions it was given, and shows a new frame after each. `w` wins."""

    def __init__(self, size=(200, 100), tools=None):
        self.size, self.actions, self.won = size, [], False
        self.info = GameInfo("canvas", "1", "canvas", "", "0", Surface("browser", size, tools))

    async def open(self, setup, chromium):
        return Ports(self, self, self)

    async def reset(self, seeds, params):
        self.won = False
        return "Press w."

    async def act(self, action):
        self.actions.append(action)
        self.won = getattr(action, "key", None) == ("w",)

    async def observe(self):
        button = DomNode("e1", "button", "Go", (20, 40, 60, 20))
        return Scene(screenshot=png(self.size, len(self.actions)), dom=[button])

    async def status(self):
        return Status(self.won, self.won, float(self.won))

    async def glance(self):
        return Glance(await self.hidden_state())

    async def hidden_state(self):
        return HiddenState("HIDDEN")

    async def close(self):
        pass

    def facts(self):
        return GameFacts()


class Wire:
    def __init__(self):
        self.seat = self.run = self.reply = None

    async def write(self, data):
        self.reply = json.loads(data)

    async def ask(self, messages=HI, **args):
        line = json.dumps({"tool": "model", "args": {"messages": messages, **args}})
        await self.seat.answer(line.encode(), self.seat.link)
        return self.reply

    def everything(self):
        return b"".join(path.read_bytes() for path in self.run.folder.glob("*.*")).decode()


@asynccontextmanager
async def relayed(folder, provider, settings=None, **changes):
    game, wire = Canvas(), Wire()
    scenario = Scenario(game, load_manifest(write_manifest(folder, "pure-vision", **changes)), {})
    names = dict.fromkeys(["name", "source", "hash", "scaffold"], "test")
    agent = AgentHeader(**names, model=f"{provider}/m", model_settings=settings or {})
    record = Plan(scenario, agent).begin_record(folder, 1)
    relay = Relay.for_agent(agent, record.frames)
    wire.run = Run(record.folder, record.file)
    ports = await game.open(None, None)
    wire.seat = Driver(scenario, ports, record, "run", Participant(wire, None, relay)).seat
    await wire.seat.deal(Seeds.from_root(1), {})
    try:
        yield wire
    finally:
        await relay.close()
        record.close()


async def play(host, folder, game=None, *, track="pure-vision", budgets=None, **request):
    """`game` is a `Canvas` or a stock name."""
    request.setdefault("agent", "model:openai-compatible/m")
    manifest = write_manifest(folder, track, budgets=budgets or {})
    is_stock = isinstance(game, str)
    plan = prepare(Request(game=game if is_stock else "maze", track=manifest, **request))
    if not is_stock:
        scenario = dataclasses.replace(plan.scenario, game=game or Canvas(), params={})
        plan = dataclasses.replace(plan, scenario=scenario)
    return await host.run(plan, folder / "runs", 7)


def log_of(run):
    return f"{run.result.cause}\n{(run.folder / 'agent.log').read_text()}"
