"""One game's server and judge, as its controller sees them."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import cast

from aiohttp import TCPConnector, UnixConnector
from pydantic import JsonValue

from harness.base.errors import GameError, InfraError
from harness.browser.backstage import BackstageContent, OpenBackstage
from harness.browser.port_lock import sole_use
from harness.browser.server_proxy import ServerProxy
from harness.core.actions import TICKS_PER_SECOND
from harness.core.ports import Params, Setup, Verdict
from harness.seeds import Seeds

_OUTSIDE_REST_SECONDS = 0.01


class GameServer:
    """Whichever a game has of these: a sandbox for its server and judge, and an outside server."""

    def __init__(self, game: BackstageContent, open_backstage: OpenBackstage | None) -> None:
        self.proxy: ServerProxy | None = None
        self.unstepped: list[str] = []
        self._spec = game.spec.server
        self._follows_ticks = False
        self._tick = 0
        self._ending: dict[str, JsonValue] = {}
        self._undo = contextlib.AsyncExitStack()
        self._starting: asyncio.Task[None] | None = None
        self._backstage = None
        if game.judge or (self._spec and self._spec.command):
            if open_backstage is None:
                raise InfraError(f"{game.spec.name} needs a sandbox, so open it through a `Host`")
            self._backstage = open_backstage(game)
            self._undo.push_async_callback(self._backstage.close)

    def start(
        self, seeds: Seeds, params: Params, setup: Setup, on_fault: Callable[[InfraError], None]
    ) -> None:
        """Begin to start it. The `proxy` is there at once, and holds requests until `started`."""
        self._ending = {"params": dict(params), "seed": seeds.seed, "secret": seeds.secret}
        if self._spec or self._backstage:
            self._starting = asyncio.create_task(self._start(seeds, params, setup, on_fault))
        if not (spec := self._spec):
            return
        # A connection for each request: many small servers attend to only one at a time.
        if self._backstage and spec.command:
            connector = UnixConnector(self._backstage.socket, force_close=True, limit=0)
            self.proxy = ServerProxy(connector, spec, self._backstage.check, on_fault)
        else:
            outside = TCPConnector(force_close=True, limit=0)
            self.proxy = ServerProxy(outside, spec, self._check_outside, on_fault)
        self._undo.push_async_callback(self.proxy.close)
        self.proxy.set_clock = self.set_clock

    async def started(self) -> None:
        if self._starting:
            await asyncio.shield(self._starting)

    async def _start(
        self, seeds: Seeds, params: Params, setup: Setup, on_fault: Callable[[InfraError], None]
    ) -> None:
        spec, backstage = self._spec, self._backstage
        if backstage:
            await backstage.start(seeds, params, setup, on_fault)
            self._follows_ticks = setup.time_mode == "stepped" and backstage.holds_clock
        if spec and not spec.command:
            if not await _answers(spec.own_port):
                raise InfraError(f"The game's server is not running on 127.0.0.1:{spec.port}")
            await self._undo.enter_async_context(sole_use(spec.own_port))
        if spec and self.proxy:
            has_clock = spec.command and self._follows_ticks
            self.unstepped = ["server"] if has_clock else ["server", "server clock"]
            self.proxy.has_started.set()

    async def set_clock(self, tick: int) -> None:
        if self._backstage and self._follows_ticks and tick > self._tick:
            self._tick = tick
            await self._backstage.set_clock(tick / TICKS_PER_SECOND)

    async def rest(self) -> None:
        """Wait until the server has no work left, as far as that can be seen."""
        if self._backstage and self._spec and self._spec.command:
            await self._backstage.rest()
        else:
            await asyncio.sleep(_OUTSIDE_REST_SECONDS)

    async def judge(self, task: str | None, answer: str | None) -> Verdict:
        if not self._backstage:
            raise TypeError("The game has no judge")
        if self.proxy:
            await self.proxy.shut_out()
        given = await self._backstage.judge(self._ending | {"task": task, "answer": answer})
        match given:
            case {"success": bool(success), **rest} if rest.keys() <= {"score", "truth"}:
                score = rest.get("score", int(success))
                if isinstance(score, int | float) and abs(score) < 1e300:
                    return Verdict(success, score + 0, cast(JsonValue, rest.get("truth")))
        raise GameError(
            'The game\'s judge must give {"success": True or False, "score": a number} and, if it '
            f'likes, "truth"; it gave {json.dumps(given):.200}'
        )

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        await self._undo.aclose()

    async def _check_outside(self) -> None:
        await asyncio.sleep(0.1)
        if self._spec and not await _answers(self._spec.own_port):
            raise GameError(f"The game's server stopped listening on port {self._spec.port}")


async def _answers(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except OSError:
        return False
    writer.close()
    return True
