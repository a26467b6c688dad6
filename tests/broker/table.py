"""A broker with a game's first frame already sent."""

import json

from harness.broker.broker import Broker, wire_bytes
from harness.broker.calls import Refusal
from harness.core.scene import Scene, Status, Surface
from harness.manifest.offer import offer_tools
from tests.manifest.edit import manifest_with

SURFACE = Surface("browser", (320, 240))
FIRST = Scene(screenshot=b"first")
PLAYING = Status()


def read(reply):
    return json.loads(wire_bytes(reply.message))


class Table:
    def __init__(self, manifest=None, surface=SURFACE, served=("exec",)):
        manifest = manifest or manifest_with()
        self.broker = Broker(manifest, offer_tools(manifest, surface, served), "run")
        self.start = read(self.broker.start("Win.", FIRST, PLAYING))

    def line(self, line, scene=FIRST, status=PLAYING):
        self.call = self.broker.admit(line)
        if isinstance(self.call, Refusal):
            self.reply = self.broker.refuse(self.call.number)
        else:
            self.reply = self.broker.answer(self.call, self.call.action and (scene, status))
        return read(self.reply)

    def send(self, tool, scene=FIRST, status=PLAYING, **args):
        return self.line(json.dumps({"tool": tool, "args": args}).encode(), scene, status)

    def show(self, status=PLAYING, **scene):
        return self.send("wait", Scene(screenshot=b"next", **scene), status, ticks=1)
