"""Makes a game of a few lines of HTML, and plays it."""

import io
import json

from PIL import Image

from harness.browser.folder import load_folder
from harness.core.actions import Evaluate
from harness.core.ports import Setup
from harness.seeds import Seeds

ADAPTER = "({truth: () => log, status: () => ({done: false})})"
HEAD = "<!doctype html><style>body{margin:0}</style><script>const log = []</script>"


def write_game(folder, body="", *, adapter=ADAPTER, files=None, **spec):
    """The page has a top-level `log`, which is the default adapter's truth."""
    spec = {"name": "test", "viewport": [200, 150], "goal": "Play."} | spec
    contents = {"game.yaml": json.dumps(spec), "index.html": HEAD + body, "adapter.js": adapter}
    for name, content in (contents | (files or {})).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def png(colour, size=(20, 20)):
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, "PNG")
    return data.getvalue()


class Played:
    def __init__(self, ports):
        self.ports = ports

    @classmethod
    async def open(cls, chromium, folder, setup=None):
        return cls(await load_folder(folder).open(setup or Setup(), chromium))

    async def reset(self, seeds=None, params=None):
        self.goal = await self.ports.control.reset(seeds or Seeds.from_root(1), params or {})
        self.scene = await self.ports.player.observe()
        self.frames = [self.scene.screenshot]

    async def do(self, *actions):
        for action in actions:
            await self.ports.player.act(action)
            self.scene = await self.ports.player.observe()
            self.frames.append(self.scene.screenshot)
        return await self.truth()

    async def truth(self):
        return (await self.ports.oracle.hidden_state()).truth

    async def status(self):
        return await self.ports.oracle.status()

    async def js(self, expression):
        script = f"(async () => JSON.stringify(await ({expression})))()"
        return json.loads(await self.ports.player.act(Evaluate(script=script)))

    def pixel(self, x, y):
        return Image.open(io.BytesIO(self.scene.screenshot)).convert("RGB").getpixel((x, y))

    @property
    def facts(self):
        return self.ports.control.facts()

    async def close(self):
        await self.ports.control.close()
