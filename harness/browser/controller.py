"""The three ports of a browser game."""

import asyncio
import json
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue

from harness.base.errors import GameError, PageHung
from harness.browser.game_page import GameContent, GamePage
from harness.browser.gestures import Gestures
from harness.browser.glances import Glances
from harness.browser.server import GameServer
from harness.browser.vendor import serve_vendored
from harness.core.actions import Action, Evaluate
from harness.core.ports import GameFacts, Glance, HiddenState, Params, Setup, Verdict
from harness.core.scene import Scene, Status
from harness.seeds import Seeds

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium
    from harness.browser.dom.view import DomView
    from harness.browser.tab import Tab


class Controller:
    """Plays one browser game. Each `reset` takes a new browser context and game server."""

    _tab: "Tab"
    _server: GameServer
    _page: GamePage
    _gestures: Gestures
    _glances: Glances

    def __init__(self, game: GameContent, setup: Setup, chromium: "Chromium") -> None:
        self._game = game
        self._setup = setup
        self._stepped = setup.time_mode == "stepped"
        self._chromium = chromium
        self._is_used = False
        self._start_time: str | None = None
        self._view: DomView | None = None
        self._status = Status()
        self._unstepped: dict[str, None] = {}
        self._blocked: dict[str, None] = {}
        # The page runs one job at a time, and `hidden_state` may overlap the next action.
        self._turn = asyncio.Lock()

    async def open(self, viewport: tuple[int, int]) -> None:
        """Have a tab ready. The game's sandbox starts meanwhile."""
        self._server = GameServer(self._game, self._chromium.open_backstage)
        try:
            self._tab = await self._chromium.new_tab(viewport, stepped=self._stepped)
        except BaseException:
            await self._server.close()
            raise

    async def reset(self, seeds: Seeds, params: Params) -> str:
        async with self._turn:
            await self._prepare_tab()
            self._status = Status()
            params = self._all_params(params)
            self._server.start(seeds, params, self._setup, self._tab.watchdog.fail)
            self._tab.gateway.proxy = self._server.proxy
            self._page = GamePage(self._tab, self._game, seeds, self._setup, self._server)
            self._glances = Glances(self._page)
            self._gestures = Gestures(self._page, self._locate)
            self._start_time = self._page.start_time.isoformat(timespec="milliseconds")
            goal = await self._page.start(params)
            self._unstepped |= dict.fromkeys(self._server.unstepped)
            return self._checked_goal(goal)

    async def redeal(self, seeds: Seeds, params: Params) -> str:
        async with self._turn:
            return self._checked_goal(await self._page.redeal(seeds, self._all_params(params)))

    async def act(self, action: Action) -> str | None:
        async with self._turn:
            self._tab.traffic.is_playing = True
            await self._server.set_clock(self._page.tick)
            if isinstance(action, Evaluate):
                output = str(await self._page.run("evaluate", action.script))
                await self._page.advance(action.ticks)
                return output
            await self._gestures.perform(action)
            return None

    async def observe(self) -> Scene:
        async with self._turn:
            # Always drawn: a frame sends events, so a game would otherwise differ by its track.
            screenshot = await self._tab.screenshot()
            reading = await self._ask_adapter("read", "status(), shown() or events()")
            self._status = self._checked_status(json.loads(reading["status"]))
            self._tab.traffic.unstepped |= dict.fromkeys(reading["unstepped"])
            self._blocked |= dict.fromkeys(reading["blocked"])
            scene = Scene(
                screenshot=screenshot if "screenshot" in self._setup.sights else None,
                dom=await self._view.take(screenshot) if self._view else None,
                html=await self._page.run("html") if "html" in self._setup.sights else None,
                **self._told(reading),
                draws=self._page.draws,
            )
            await self._glances.begin(may_differ=bool(self.facts().unstepped))
            return scene

    async def status(self) -> Status:
        return self._status

    async def hidden_state(self) -> HiddenState:
        async with self._turn:
            return _hidden_state(await self._ask_adapter("hiddenState", "truth() or revealed()"))

    async def glance(self) -> Glance:
        if not self._stepped:
            # A game in real time cannot be played again, so its truth is taken now or never.
            return Glance(await self.hidden_state())
        async with self._turn:
            reply = await self._glances.take()
        return Glance(_hidden_state(reply) if reply else None, self._glances.slot_ends)

    async def solution(self) -> str | None:
        async with self._turn:
            reply = {"solution": await self._page.run("solution")}
        solution: str | None = self._checked(reply, "solution", str, "text")
        return solution

    async def judge(self, answer: str | None) -> Verdict:
        async with self._turn:
            await self._server.set_clock(self._page.tick)
            task = self._setup.task
            verdict = await self._server.judge(task.name if task else None, answer)
        return replace(verdict, is_beside_adapter=self._game.has_adapter)

    def facts(self) -> GameFacts:
        process, traffic = self._tab.process, self._tab.traffic
        unstepped = self._unstepped | traffic.unstepped if self._stepped else {}
        blocked = self._blocked | traffic.blocked
        return GameFacts(
            browser=process.name,
            browser_sandbox=process.confinement == "chromium",
            browser_confinement=process.confinement,
            unstepped=tuple(sorted(unstepped)),
            blocked=tuple(sorted(blocked)),
            start_time=self._start_time,
        )

    async def close(self) -> None:
        try:
            await self._tab.close()
        finally:
            await self._server.close()

    async def _prepare_tab(self) -> None:
        game = self._game
        if self._is_used or not self._tab.is_alive:
            self._unstepped |= self._tab.traffic.unstepped
            self._blocked |= self._tab.traffic.blocked
            await self.close()
            await self.open(self._tab.viewport)
        self._is_used = True
        self._tab.gateway.site = game.site
        await serve_vendored(self._tab, game.vendored)
        if "dom" in self._setup.sights:
            from harness.browser.dom.view import DomView

            self._view = DomView(self._tab.send, labelled="labels" in self._setup.sights)

    def _all_params(self, params: Params) -> Params:
        task = self._setup.task
        return {**self._game.spec.default_params, **params, **(task.params if task else {})}

    def _checked_goal(self, goal: object) -> str:
        if not isinstance(goal, str | None):
            raise self._page.fault(f"goal() must give text, not {goal!r:.80}")
        task = self._setup.task
        if not (goal := (task and task.goal) or goal or self._game.spec.goal):
            raise self._page.fault("goal() gave nothing, and game.yaml has no `goal`")
        return goal

    async def _ask_adapter(self, job: str, methods: str) -> Any:
        try:
            return await self._page.run(job)
        except PageHung:
            # Where all is stepped, nothing but the adapter runs during such a job.
            if self._stepped and not self._tab.traffic.unstepped:
                raise self._page.fault(f"{methods} ran without a break") from None
            raise

    def _told(self, reading: dict[str, Any]) -> dict[str, Any]:
        """The adapter's part of a scene, or its fault, which is no reason to lose the status."""
        try:
            for cause in reading["faults"]:
                raise self._page.fault(cause)
            shown = self._checked(reading, "shown", dict, "an object") or {}
            return {
                "shown": shown,
                "events": self._checked(reading, "events", list, "an array") or (),
            }
        except GameError as error:
            return {"fault": str(error)}

    def _locate(self, ref: str) -> tuple[float, float] | None:
        return self._view.point_of(ref) if self._view else None

    def _checked(self, reply: dict[str, str], method: str, kind: type, noun: str) -> Any:
        value = json.loads(reply[method])
        if value is not None and not isinstance(value, kind):
            raise self._page.fault(f"{method}() must give {noun}, not {reply[method]:.80}")
        return value

    def _checked_status(self, status: JsonValue) -> Status:
        if not isinstance(status, dict):
            given = json.dumps(status)
            raise self._page.fault(f"status() must give {{done, success, score}}, not {given:.80}")
        score = status.get("score", 0)
        if not isinstance(score, int | float) or not math.isfinite(score):
            raise self._page.fault(f"status().score must be a number, not {score!r:.80}")
        return Status(bool(status.get("done")), bool(status.get("success")), score + 0)


def _hidden_state(reply: dict[str, str | None]) -> HiddenState:
    truth, revealed = (json.loads(reply[name] or "null") for name in ("truth", "revealed"))
    return HiddenState(truth, revealed, declares_revealed=reply["revealed"] is not None)
