"""A person plays one run in a page, through the same broker and track as an agent."""

import asyncio
import math
import shlex
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from harness.base.errors import FogboxError, InputError
from harness.core.ports import Ports
from harness.manifest.plain import describe
from harness.records.model import AgentHeader
from harness.records.reader import Run
from harness.records.writer import RunWriter
from harness.runner import workbench
from harness.runner.episode import Episode
from harness.runner.host import Host, create_record
from harness.runner.scenario import Scenario
from harness.seeds import random_root
from harness.viewer.address import Address
from harness.viewer.folder import Folder
from harness.viewer.page_channel import PageChannel
from harness.viewer.render import page
from harness.viewer.server import serving


async def play(
    scenario: Scenario,
    host: Host,
    out: Path,
    on_ready: Callable[[str, Path], None],
    *,
    seed: int | None = None,
    name: str = "person",
    port: int = 0,
    stay: Callable[[Run], None] | None = None,
) -> Run:
    """`on_ready` is given the page's address and the run's folder. Play begins when it is opened.

    With `stay`, which is given the finished run, the viewer then shows it until cancelled.
    """
    if seed is not None and seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}")
    person = AgentHeader(name=name, source="person", hash="", scaffold="person")
    header = scenario.header(person, random_root() if seed is None else seed, isolated=False)
    seat, recorded = PageChannel(scenario.manifest.budgets.line_bytes), asyncio.Event()

    async def show_seat(_: web.Request) -> web.Response:
        if recorded.is_set() and stay:
            raise web.HTTPFound("run")
        return _seat_page(scenario)

    async with AsyncExitStack() as cleanup:
        address = Address.open(port)
        cleanup.enter_context(address.listener)
        record = create_record(out, header, scenario)
        cleanup.callback(record.close)
        routes = [web.get("/", show_seat), web.get("/seat", seat.attend)]
        routes += _viewer_routes(record.folder, recorded) if stay else []
        await cleanup.enter_async_context(serving(address, routes))
        try:
            run = await _sit(scenario, host, record, seat, partial(on_ready, address.url))
        except asyncio.CancelledError:
            record.discard_if_empty()
            raise
        recorded.set()
        command = f"fogbox view {shlex.quote(str(run.folder))}"
        await seat.part(
            {
                "outcome": outcome(run),
                "success": run.success,
                "command": command,
                "stays": bool(stay),
            }
        )
        if stay:
            stay(run)
            await asyncio.Event().wait()
        return run


def outcome(run: Run) -> str:
    result = run.result
    if result.status != "completed":
        return f"The run ended in {result.status}: {result.cause}."
    words = "You won" if result.success else "You lost"
    if run.header.games > 1:
        words = f"You won {sum(game.success for game in result.games)} of {run.header.games}"
    ending = result.games[-1].ended_by
    return f"{words}: score {result.score:g} in {result.steps} steps, ended by {ending}."


async def _sit(
    scenario: Scenario,
    host: Host,
    record: RunWriter,
    seat: PageChannel,
    on_ready: Callable[[Path], None],
) -> Run:
    episode = Episode(_untimed(scenario), record)
    async with AsyncExitStack() as cleanup:
        try:
            if "exec" in scenario.manifest.tools:
                # Found missing now, and not in the middle of a game.
                await host.backend()
            ports = await scenario.open(host.chromium)
            cleanup.push_async_callback(_close, ports)
            on_ready(record.folder)
            await seat.taken.wait()
            # Made anew, so that the run's seconds count from here.
            episode = Episode(episode.scenario, record)
            start = partial(host.start_sandbox, episode, cleanup, "workbench", workbench.PROGRAM)
            await episode.play(ports, seat, [workbench.Workbench(start)])
        except (FogboxError, OSError) as error:
            return episode.finish(error)
        return episode.finish()


def _untimed(scenario: Scenario) -> Scenario:
    """The limits on thinking time are there to catch a hung program, and a person is never ranked.

    The record keeps the track's own manifest and fingerprint, and the time that was really taken.
    """
    lifted = {"seconds": math.inf, "call_seconds": math.inf}
    budgets = scenario.manifest.budgets.model_copy(update=lifted)
    return replace(scenario, manifest=scenario.manifest.model_copy(update={"budgets": budgets}))


async def _close(ports: Ports) -> None:
    with suppress(FogboxError, OSError):
        await ports.control.close()


def _seat_page(scenario: Scenario) -> web.Response:
    manifest = scenario.manifest
    return page(
        "play.html",
        game=scenario.game.info.name,
        games=scenario.games,
        track=manifest.name,
        budgets=manifest.budgets,
        realtime=manifest.time.mode == "realtime",
        permissions=describe(manifest),
    )


def _viewer_routes(folder: Path, recorded: asyncio.Event) -> list[web.RouteDef]:
    from harness.viewer.pages import Pages

    def afterwards(handler: Handler) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            if not recorded.is_set():
                raise web.HTTPForbidden(text="The record is shown once the game is over.")
            return await handler(request)

        return handle

    routes = [route for route in Pages(Folder.open(folder)).routes() if route.path != "/"]
    return [web.route(route.method, route.path, afterwards(route.handler)) for route in routes]
