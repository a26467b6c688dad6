"""A person plays one run in a page, through the same broker and track as an agent."""

import asyncio
import math
import shlex
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from harness.base.errors import InputError
from harness.manifest.plain import describe
from harness.records.model import AgentHeader
from harness.records.reader import Run
from harness.runner.host import Host
from harness.runner.plan import Plan
from harness.runner.scenario import Scenario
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
    """Serve a page, which begins the run when opened. `on_ready` gets its address and the folder.

    With `stay`, which is given the finished run, the viewer then shows it until cancelled.
    """
    if seed is not None and seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}")
    person = AgentHeader(name=name, source="person", hash="", scaffold="person")
    seat, recorded = PageChannel(scenario.manifest.budgets.line_bytes), asyncio.Event()
    if "exec" in scenario.manifest.tools:
        # Found missing now, and not in the middle of a game.
        await host.backend()

    async def wait_for_person() -> PageChannel:
        on_ready(address.url, record.folder)
        await seat.taken.wait()
        return seat

    async def show_seat(_: web.Request) -> web.Response:
        if recorded.is_set() and stay:
            raise web.HTTPFound("run")
        return _seat_page(scenario)

    async with AsyncExitStack() as cleanup:
        address = Address.open(port)
        cleanup.enter_context(address.listener)
        record = Plan(scenario, person).begin_record(out, seed)
        cleanup.callback(record.close)
        routes = [web.get("/", show_seat), web.get("/seat", seat.attend)]
        routes += _viewer_routes(record.folder, recorded) if stay else []
        await cleanup.enter_async_context(serving(address, routes))
        try:
            run = await host.play(Plan(_untimed(scenario), person), record, wait_for_person)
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


def _untimed(scenario: Scenario) -> Scenario:
    """The scenario without its limits on thinking time, which are there to catch a hung program.

    The record keeps the track's own manifest and fingerprint, and the time that was really taken.
    """
    lifted = {"seconds": math.inf, "call_seconds": math.inf}
    budgets = scenario.manifest.budgets.model_copy(update=lifted)
    return replace(scenario, manifest=scenario.manifest.model_copy(update={"budgets": budgets}))


def _seat_page(scenario: Scenario) -> web.Response:
    manifest = scenario.manifest
    return page(
        "play.html",
        game="#".join(filter(None, [scenario.game.info.name, scenario.game.info.task])),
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
