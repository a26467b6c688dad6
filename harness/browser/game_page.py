"""One game in one tab: loads its pages, and runs the jobs of page/jobs.js in them."""

import asyncio
import json
import re
import secrets
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from harness.base.errors import GameError, InputError, PageError, PageHung
from harness.browser.adapter_memory import AdapterMemory
from harness.browser.backstage import BackstageContent
from harness.browser.computing import WorkerWait
from harness.browser.messages import PageMessages
from harness.browser.script import page_script
from harness.browser.site import ORIGIN, content_type, is_own
from harness.browser.start_failure import Symptoms
from harness.browser.start_time import start_time
from harness.browser.traffic import PATIENCE_SECONDS
from harness.browser.watchdog import SPIN_SECONDS
from harness.browser.window import Window
from harness.core.actions import TICKS_PER_SECOND
from harness.core.ports import Params, Setup
from harness.core.scene import Draws
from harness.seeds import Seeds

if TYPE_CHECKING:
    from harness.browser.server import GameServer
    from harness.browser.tab import Tab
    from harness.browser.wire import Json

_CALL = "function (name, args) { return this[name](...JSON.parse(args)) }"
_ADOPT = "function (adapter) { this.adopt(adapter) }"
_MAX_PAGES_AT_ONCE = 20
_GLANCE_MS = 1
_BARE_OBJECT = re.compile(r"(?:\s|//.*|/\*[\s\S]*?\*/)*+\{")


class GameContent(BackstageContent, Protocol):
    """What a browser game is made of."""

    adapter: str
    has_adapter: bool
    vendored: dict[str, Path]


class _LeftPageError(Exception):
    """The call cannot go on, because the game has moved to another of its pages."""


def _as_expression(source: str) -> str:
    """The source, in brackets if its opening brace would be read as a block."""
    if not _BARE_OBJECT.match(source):
        return source
    return f"({source.rstrip().removesuffix(';')}\n)"


class GamePage:
    def __init__(
        self, tab: "Tab", game: GameContent, seeds: Seeds, setup: Setup, server: "GameServer"
    ) -> None:
        self.tab = tab
        self.tick = 0
        self.is_looping = self.is_locked = False
        self._key = secrets.token_hex(16)
        self.draws = Draws(takes_secret=game.spec.server is not None)
        self._game = game
        self._seeds = seeds
        self._stepped = setup.time_mode == "stepped"
        self._has_history = setup.has_history
        self.time_rules = setup.time_rules
        self._reloaded_by: str | None = None
        self._worker_wait: WorkerWait | None = None
        self._is_traversing = False
        self._handle = self._script = ""
        self._documents = 0
        self._server = server
        self._messages = server.proxy and PageMessages(tab.on, server.proxy.passed)
        self._held_paths: list[str] = []
        self._memory: AdapterMemory | None = None
        self._is_dealt = False
        self._window = Window(tab)
        self.start_time = start_time(game.spec.start_time, seeds, setup.time_rules)

    async def start(self, params: Params) -> Any:
        """Load the game and reset it. Gives what the adapter's `goal()` does."""
        seconds = self._game.spec.load_timeout
        self.tab.watchdog.spin_seconds = max(SPIN_SECONDS, seconds / 3)
        url = f"{ORIGIN}/{self._game.spec.entry.removeprefix('./').lstrip('/')}"
        proxy = self._server.proxy
        if not self._stepped or (proxy and proxy.takes(urlsplit(url).path)):
            await self._server.started()
        try:
            async with asyncio.timeout(seconds):
                await self._ask_for(url)
            # A page from the folder loads meanwhile. Its time stands still, and its requests wait.
            await self._server.started()
            async with asyncio.timeout(seconds):
                goal = await self._load(params)
        except TimeoutError:
            raise PageError(
                f"{self._game.spec.name} did not load within its load_timeout of {seconds:g} s: "
                f"waiting for {await self._waiting_for()}"
            ) from None
        self.tab.watchdog.spin_seconds = SPIN_SECONDS
        self._is_dealt = True
        await self.advance(0)
        if self._has_history:
            # What the game passed through while it loaded is no page to go back to.
            await self.tab.send("Page.resetNavigationHistory")
        return json.loads(goal)

    async def redeal(self, seeds: Seeds, params: Params) -> Any:
        redraw = seeds.redraw and asdict(seeds.redraw)
        try:
            goal = await self.run("redeal", seeds.seed, seeds.secret, params, redraw)
        except _LeftPageError:
            raise self.fault("reset() left the page") from None
        await self.advance(0)
        return json.loads(goal)

    async def advance(self, ticks: int) -> None:
        for _ in range(_MAX_PAGES_AT_ONCE + ticks):
            state = await self.run("advance", ticks)
            self.is_looping, self.is_locked = state["isLooping"], state["isLocked"]
            if not state["isLeaving"]:
                return
            ticks = state["ticks"]
            if await self._leave():
                await self._arrive()
        raise PageHung("The game's page hung: it goes from page to page without end")

    async def look(self, dx: float, dy: float, details: "Json") -> None:
        await self.run("look", dx, dy, details)

    async def run(self, job: str, *args: object) -> Any:
        """Run one of the page's jobs, and do for it what it asks on the way."""
        reply = await self._call("run", job, *args)
        while "request" in reply:
            await self._serve(reply["request"])
            reply = await self._call("resume")
        if "fault" in reply:
            symptoms = "" if self.tab.traffic.is_playing else Symptoms.of(self.tab, reply)
            raise self.fault(f"{reply['fault']:.500}{symptoms}")
        if "broken" in reply:
            raise GameError(f"The game's page broke the harness's script: {reply['broken']:.300}")
        return reply.get("value")

    async def glance(self, *, is_feigned: bool = False) -> Any:
        """What the job `hiddenState` gives, or None if the page had to be cut off."""
        expression = f"__fogbox.glance({json.dumps(self._key)}, {json.dumps(is_feigned)})"
        call = {"expression": expression, "timeout": _GLANCE_MS, "returnByValue": True}
        try:
            found = (await self.tab.send("Runtime.evaluate", call))["result"].get("value") or {}
        except PageError:
            if self.tab.is_alive:
                return None
            raise
        if "fault" in found:
            raise self.fault(str(found["fault"]))
        return found.get("value")

    def fault(self, cause: str) -> Exception:
        """The error for a failed adapter: bad input before play, and the game's fault in play."""
        kind = GameError if self.tab.traffic.is_playing else InputError
        return kind(f"{self._game.spec.name}'s adapter: {cause[:1000]}")

    async def _ask_for(self, url: str) -> None:
        await self._install(tick=0)
        reply = await self.tab.send("Page.navigate", {"url": url})
        if "errorText" in reply:
            raise PageError(f"{self._game.spec.entry} did not load: {reply['errorText']}")

    async def _load(self, params: Params) -> str:
        await self._arrive()
        while True:
            try:
                return str(await self.run("start", self._seeds.seed, self._seeds.secret, params))
            except _LeftPageError:
                await self._arrive()

    async def _install(self, tick: int) -> None:
        source = page_script(
            seed=self._seeds.seed,
            stepped=self._stepped,
            hasHistory=self._has_history,
            key=self._key,
            origin=ORIGIN,
            timeRules=self.time_rules,
            reloadedBy=self._reloaded_by,
            draws=asdict(self.draws),
            redraw=self._seeds.redraw and asdict(self._seeds.redraw),
            tick=tick,
            documents=self._documents,
            patience=PATIENCE_SECONDS * 1000,
            startTime=round(self.start_time.timestamp() * 1000),
            hasServer=self._game.spec.server is not None,
            hasJudge=self._game.judge is not None,
            heldPaths=self._held_paths,
        )
        self._documents += 1
        self._handle = ""
        self._window.expect_page()
        if self._script:
            old = {"identifier": self._script}
            await self.tab.send("Page.removeScriptToEvaluateOnNewDocument", old)
        added, _ = await asyncio.gather(
            self.tab.send("Page.addScriptToEvaluateOnNewDocument", {"source": source}),
            # The browser greets a new page with a mouse move of its own, at no fixed moment.
            self.tab.send("Input.setIgnoreInputEvents", {"ignore": True}),
        )
        self._script = added["identifier"]

    async def _arrive(self) -> None:
        for _ in range(_MAX_PAGES_AT_ONCE):
            await self.tab.watchdog.guard(self._window.loaded.wait())
            try:
                await self._attach()
            except _LeftPageError:
                continue
            return
        raise PageHung("The game's page hung: it goes from page to page without end")

    async def _attach(self) -> None:
        if not is_own(self._window.url):
            if self._is_traversing and await self._go_further_back():
                raise _LeftPageError
            if not (self.tab.traffic.is_playing and self._window.last_own_url):
                raise PageError("The game left its own pages")
            # The browser's error page, as after redirects without end, is no place to stay.
            self.tab.traffic.block("navigation")
            self._window.expect_page()
            await self.tab.send("Page.navigate", {"url": self._window.last_own_url})
            raise _LeftPageError
        calls = [self.tab.send("Runtime.evaluate", {"expression": "__fogbox.takeRunner()"})]
        if not (self._has_history and self.tab.traffic.is_playing):
            # Otherwise going back would lead out of the game.
            calls.append(self.tab.send("Page.resetNavigationHistory"))
        runner, *_ = await asyncio.gather(*calls)
        self._handle = runner["result"]["objectId"]
        await self.run("arrive")
        source = (
            self._memory.with_way_in(self._game.adapter) if self._memory else self._game.adapter
        )
        named = f"{_as_expression(source)}\n//# sourceURL=fogbox-adapter"
        adapter = await self.tab.send("Runtime.evaluate", {"expression": named})
        if details := adapter.get("exceptionDetails"):
            text = details.get("exception", {}).get("description", details["text"]).split("\n")[0]
            hint = "; it must be one expression: ({truth() {}, status() {}})" * ("Syntax" in text)
            symptoms = hint or Symptoms.of(self.tab, await self._call("waitingFor"))
            raise self.fault(f"line {details['lineNumber'] + 1}: {text}{symptoms}")
        argument = {key: value for key, value in adapter["result"].items() if key == "objectId"}
        call = {"objectId": self._handle, "functionDeclaration": _ADOPT, "arguments": [argument]}
        await asyncio.gather(
            self.tab.send("Runtime.callFunctionOn", call),
            self.tab.send("Input.setIgnoreInputEvents", {"ignore": False}),
        )
        if self._memory:
            await self._memory.restore(self.tab, self._handle, self._seeds.secret)

    async def _go_further_back(self) -> bool:
        """Pass over a page that could be shown again only by sending its form again."""
        history = await self.tab.send("Page.getNavigationHistory")
        if not (index := history["currentIndex"]):
            return False
        self._window.loaded.clear()
        earlier = {"entryId": history["entries"][index - 1]["id"]}
        await self.tab.send("Page.navigateToHistoryEntry", earlier)
        return True

    async def _call(self, name: str, *args: object) -> Any:
        reply = await self.tab.send(
            "Runtime.callFunctionOn",
            {
                "objectId": self._handle,
                "functionDeclaration": _CALL,
                "arguments": [{"value": name}, {"value": json.dumps(args)}],
                "awaitPromise": True,
                "returnByValue": True,
            },
        )
        if details := reply.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"])
            raise GameError(f"The game's page broke the harness's script: {cause:.300}")
        value = reply["result"].get("value") or {}
        self.tab.game_time = value.get("tick", 0) * 1000 / TICKS_PER_SECOND
        self.tick = value.get("tick", self.tick)
        match value.get("draws"):
            case {"seed": int(seed), "secret": int(secret), "takes_secret": bool(takes_secret)}:
                self.draws = Draws(seed, secret, takes_secret)
        return value

    async def _serve(self, request: str) -> None:
        waiting, self._worker_wait = self._worker_wait, None
        if busy := re.fullmatch(r"computing (\d{1,6})", request):
            self._worker_wait = waiting or WorkerWait(self.tab)
            await self._worker_wait.check(int(busy[1]))
        elif request in ("stalled", "failing"):
            await self._give_up_if_broken(is_stalled=request == "stalled")
        elif request == "freeze":
            await self.tab.send("Animation.setPlaybackRate", {"playbackRate": 0})
        elif request == "frame":
            await self.tab.watchdog.guard(self.tab.traffic.quiet())
            await self.tab.draw()
        elif request == "messages" and self._messages:
            await self._messages.settle(self._server.rest)
        elif request == "leave" and await self._leave():
            raise _LeftPageError

    async def _leave(self) -> bool:
        """Follow the page to where it wants to go, if that is another page of the game."""
        wish = await self._call("destination")
        refusal, self._is_traversing = self._refusal(wish["url"]), wish["traverses"]
        if wish.get("resetBy") and not self._is_dealt and refusal in (None, "reload"):
            # Some games can reset only by loading again. That is allowed once.
            self._reloaded_by = wish["resetBy"] if refusal or wish["resetBy"] == "gameAPI" else None
        elif refusal and not (refusal == "reload" and self._is_traversing):
            self.tab.traffic.block(refusal)
            await self._call("stay")
            return False
        handle, self._held_paths = self._handle, wish["heldPaths"]
        if self._is_dealt:
            self._memory = await AdapterMemory.read(self.tab, handle, self._memory)
        await self._server.set_clock(wish["tick"])
        await self._install(wish["tick"])
        leave = {"objectId": handle, "functionDeclaration": "function () { this.leave() }"}
        await self.tab.send("Runtime.callFunctionOn", leave)
        if await self.tab.watchdog.guard(self._window.has_left()):
            return True
        self._handle = handle
        await self._call("stay")
        await self.tab.send("Input.setIgnoreInputEvents", {"ignore": False})
        return False

    def _refusal(self, url: str) -> str | None:
        if not is_own(url):
            return url
        path, gateway = urlsplit(url).path, self.tab.gateway
        if self._game.site.forbids(path):
            return "navigation"
        if gateway.proxy and gateway.proxy.takes(path):
            return None
        file = self._game.site.find(path)
        if file is None or "html" not in content_type(file.name):
            return "navigation"
        # Loading the page again would deal anew, with the score and the secret lost.
        here = urlsplit(self._window.url)
        is_here = file == self._game.site.find(here.path)
        is_new_level = urlsplit(url).query not in ("", here.query)
        keeps_state = gateway.proxy and "reset" not in self._game.adapter
        return "reload" if is_here and not (is_new_level or keeps_state) else None

    async def _give_up_if_broken(self, *, is_stalled: bool) -> None:
        reply = await self._call("waitingFor")
        if (symptoms := Symptoms.of(self.tab, reply)).are_fatal(is_stalled=is_stalled):
            name = self._game.spec.name
            raise PageError(f"{name} did not start{symptoms}. It waited for {reply['what']:.300}")

    async def _waiting_for(self) -> str:
        try:
            if self._handle:
                reply = await asyncio.wait_for(self._call("waitingFor"), SPIN_SECONDS)
                return f"{reply['what']:.300}{Symptoms.of(self.tab, reply)}"
        except TimeoutError:
            return "the page's script to pause"
        return f"the page's load event{Symptoms.of(self.tab, {})}"
