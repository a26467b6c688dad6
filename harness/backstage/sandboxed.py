"""A game's server and judge in a sandbox of their own, on either backend."""

import asyncio
import base64
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import JsonValue

from harness.backstage.packing import clock_library, pack
from harness.backstage.tunnel import Refused, Tunnel
from harness.base.errors import FogboxError, GameError, InfraError, InputError
from harness.browser.backstage import BackstageContent
from harness.browser.site import with_contents
from harness.browser.start_time import file_time, start_time
from harness.core.limits import SandboxLimits
from harness.core.ports import Params, Setup
from harness.isolation import layout
from harness.isolation.ports import Backend, Program, Sandbox
from harness.isolation.rootfs import borrowed_python
from harness.isolation.threads import in_thread
from harness.seeds import Seeds

JUDGE_SECONDS = 60.0
_REST_SECONDS = 1.0
_DYING_SECONDS = 0.2
_SPARE_DISK_MB = 1024
_SPARE_MEMORY_MB = 3072
_SUPERVISOR = f"import sys; sys.path.append({layout.FOGBOX!r}); import sandbox.backstage.__main__"


class SandboxedBackstage:
    """Implements `Backstage`. The sandbox starts, and unpacks the folder, while the tab opens."""

    _tunnel: Tunnel
    _start_time: datetime

    def __init__(self, backend: Callable[[], Awaitable[Backend]], game: BackstageContent) -> None:
        self.holds_clock = False
        self._game = game
        server = game.spec.server
        self._server = server if server and server.command else None
        self._port = (self._server and self._server.own_port) or 0
        self._undo = AsyncExitStack()
        # No other user of the machine can enter this folder.
        folder = self._undo.enter_context(tempfile.TemporaryDirectory(prefix="fogbox-"))
        self.socket = f"{folder}/server"
        self._launching = asyncio.create_task(self._launch(backend))

    async def start(
        self, seeds: Seeds, params: Params, setup: Setup, on_fault: Callable[[InfraError], None]
    ) -> None:
        sandbox = await self._launching
        if setup.open_log:
            sandbox.log_to(setup.open_log())
        spec, port = self._game.spec, str(self._port)
        words = (self._server and self._server.command) or []
        command = [str(word).replace("{port}", port) for word in words]
        variables = {
            "FOGBOX_SEED": seeds.seed,
            "FOGBOX_SECRET": seeds.secret,
            "FOGBOX_PARAMS": json.dumps(dict(params)),
            "PYTHONHASHSEED": "0",
            "TZ": "UTC",
        } | ({"PORT": port, "HOST": "127.0.0.1"} if command else {})
        if not (spec.server and spec.server.image):
            # Fogbox's images have no locale files, so a server could not set any other locale.
            variables |= {"LANG": "C", "PYTHONUTF8": "1"}
        self._start_time = start_time(spec.start_time, seeds, setup.time_rules)
        if setup.time_mode == "stepped":
            await self.set_clock(0)
        else:
            offset = (self._start_time - datetime.now(UTC)).total_seconds()
            await self._tunnel.tell("clock", data=f"{offset:+f}".encode())
        held = await self._ask(
            f"server `{shlex.join(command)}`",
            "start",
            spec.load_timeout,
            command=command,
            port=self._port,
            variables=variables,
            probe=bool(spec.server and spec.server.image),
        )
        self.holds_clock = held is True
        self._tunnel.on_fault = on_fault

    async def set_clock(self, game_seconds: float) -> None:
        now = self._start_time + timedelta(seconds=game_seconds)
        await self._tunnel.tell("clock", data=f"{now:%Y-%m-%d %H:%M:%S.%f}".encode())

    async def check(self) -> None:
        await self._ask("server", "check", _DYING_SECONDS)

    async def rest(self) -> None:
        await self._ask("server", "rest", _REST_SECONDS)

    async def judge(self, ending: Mapping[str, JsonValue]) -> JsonValue:
        if not (judge := self._game.judge):
            raise TypeError("The game has no judge")
        await self._ask("server", "check", 0)
        root, date = self._game.site.root, file_time(self._game.spec.start_time)
        within = [path for path in judge.files if path.is_relative_to(root)]
        files = await in_thread(lambda: pack(root, with_contents(within), date))
        verdict: JsonValue = await self._ask(
            "judge",
            "judge",
            JUDGE_SECONDS,
            ending={"url": f"http://127.0.0.1:{self._port}" if self._server else None, **ending},
            source=judge.source,
            files=base64.b64encode(files).decode(),
        )
        return verdict

    async def close(self) -> None:
        self._launching.cancel()
        await asyncio.gather(self._launching, return_exceptions=True)
        with suppress(FogboxError):
            await self._undo.aclose()

    async def _ask(self, who: str, word: str, seconds: float, **details: object) -> Any:
        try:
            return await self._tunnel.ask(word, seconds, **details)
        except Refused as refusal:
            raise GameError(f"The game's {who} {refusal}") from None

    async def _launch(self, choose_backend: Callable[[], Awaitable[Backend]]) -> Sandbox:
        program, backend = await in_thread(self._program), await choose_backend()
        if program.image and backend.name != "docker":
            raise InputError(
                f"{self._game.spec.name}'s server names the image {program.image}, which needs "
                "the docker backend; bubblewrap cannot run images."
            )
        size = len(program.files["game.tar"]) // 2**20
        limits = SandboxLimits(
            memory_mb=_SPARE_MEMORY_MB + 2 * size,
            disk_mb=_SPARE_DISK_MB + 2 * size,
            processes=1024,
            cpus=min(2, os.cpu_count() or 1),
            stderr_bytes=2**36,
        )
        sandbox = await backend.start(program, limits)
        self._undo.push_async_callback(sandbox.destroy)
        self._tunnel = Tunnel(sandbox)
        self._undo.callback(self._tunnel.close)
        if self._server:
            listener = await asyncio.start_unix_server(self._tunnel.carry, self.socket)
            self._undo.callback(listener.close)
        return sandbox

    def _program(self) -> Program:
        site, spec = self._game.site, self._game.spec
        files = {"game.tar": pack(site.root, site.copied(), file_time(spec.start_time))}
        if library := clock_library():
            files["libfaketime.so"] = library.read_bytes()
        image = spec.server.image if spec.server else None
        # Elsewhere, the host's Python would not run in a container.
        borrows_python = bool(image) and sys.platform == "linux"
        python = borrowed_python() if borrows_python else ("python3",)
        return Program(
            (*python, "-I", "-S", "-c", _SUPERVISOR, *python),
            files,
            image=image,
            borrows_python=borrows_python,
            requirements=tuple(spec.server.requirements if spec.server else ()),
        )
