"""Plays a game straight through its ports, as a host-side solver does."""

from contextlib import asynccontextmanager

from harness.core.ports import Setup
from harness.games.catalog import find_game
from harness.seeds import Seeds

STOCK = ["maze", "maze3d", "memory", "minesweeper", "runner"]


class Table:
    def __init__(self, game, ports):
        self.game, self.ports = game, ports

    async def deal(self, root, **params):
        self.goal = await self.ports.control.reset(
            Seeds.from_root(root), self.game.check_params(params)
        )
        self.steps, self.events = 0, []
        await self.look()

    async def look(self):
        self.scene = await self.ports.player.observe()
        self.status = await self.ports.oracle.status()
        self.events += self.scene.events

    async def play(self, *actions):
        for action in actions:
            if not self.status.done:
                await self.ports.player.act(action)
                self.steps += 1
                await self.look()

    async def truth(self):
        return (await self.ports.oracle.hidden_state()).truth

    async def revealed(self):
        return (await self.ports.oracle.hidden_state()).revealed

    def words(self):
        return " ".join(node.text for node in self.scene.dom).split()


@asynccontextmanager
async def table_for(name, chromium, sights=("screenshot",), **setup):
    game = find_game(name)
    ports = await game.open(Setup(sights, **setup), chromium)
    try:
        yield Table(game, ports)
    finally:
        await ports.control.close()
