"""Starts one Chromium process, in its own sandbox or else in bubblewrap."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, get_args

import structlog
from playwright.async_api import Browser, Error, Playwright
from playwright.async_api import TimeoutError as LaunchTimeout

from harness.base.errors import BrowserGone, InfraError, InputError
from harness.browser.confinement import NOBODY, BrowserNetwork, confined
from harness.browser.locate import SETTING, find_chromium
from harness.browser.wire import Wire

log = structlog.get_logger()

Confinement = Literal["chromium", "bubblewrap", "none"]
CONFINEMENT_SETTING = "FOGBOX_BROWSER_CONFINEMENT"
_START_SECONDS = 60
_REMEDY = (
    "Game pages are third-party code, so the browser needs its own sandbox or bubblewrap 0.8 or "
    "later (apt install bubblewrap). Both need user namespaces: allow them in this container, or "
    "with an AppArmor profile on Ubuntu 24.04 and later. If you trust the games, set "
    f"{CONFINEMENT_SETTING}=none."
)
_DISABLED_FEATURES = (
    "BackForwardCache",
    # These put off a page's tasks until a frame comes, and only the host brings one.
    "DeferRendererTasksAfterInput",
    "PaintHolding",
    "HttpsUpgrades",
    "IsolateSandboxedIframes",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
    # Each new context would pay for a second frame host and a process that it never uses.
    "RenderDocument",
    "SpareRendererForSitePerProcess",
)
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--password-store=basic",
    "--use-mock-keychain",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    # No way out: a name resolves to nothing, and every connection goes to the game's gateway.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    # One process holds all of a game's frames, and is never slowed for being unseen.
    "--disable-site-isolation-trials",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    # Threaded engines need it. The headers that would bring it cost each game a change of process.
    "--enable-features=SharedArrayBuffer",
    "--autoplay-policy=no-user-gesture-required",
    "--mute-audio",
    # The same pixels every time, drawn in software.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--disable-accelerated-2d-canvas",
    "--force-color-profile=srgb",
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--disable-checker-imaging",
    "--disable-image-animation-resync",
    "--disable-new-content-rendering-timeout",
    "--run-all-compositor-stages-before-draw",
)
_BLINK_SETTINGS = (
    "defaultTextEncodingName=UTF-8,lazyLoadEnabled=false,dnsPrefetchingEnabled=false,"
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
)


@dataclass(frozen=True)
class Process:
    """A running browser. With `controls_frames`, it draws only when the host asks."""

    browser: Browser
    name: str
    confinement: Confinement
    controls_frames: bool
    wire: Wire
    undo: AsyncExitStack
    network: BrowserNetwork | None
    # Chromium dies when two pages under frame control are drawn at once.
    drawing: asyncio.Lock = field(default_factory=asyncio.Lock)
    # The processes of pages, as they were when the last tab had opened.
    renderers: set[int] = field(default_factory=set)

    async def renderer_times(self) -> dict[int, float]:
        """Seconds of processor time by process id. A page in its sandbox cannot read its own."""
        found = (await self.wire.call("", "SystemInfo.getProcessInfo", None))["processInfo"]
        return {each["id"]: each["cpuTime"] for each in found if each["type"] == "renderer"}

    async def listener(self) -> socket.socket:
        """A new socket on the loopback address that this browser has."""
        # Without the protocol, asyncio would leave small writes delayed.
        made = (
            await self.network.new_socket()
            if self.network
            else socket.socket(proto=socket.IPPROTO_TCP)
        )
        made.bind(("127.0.0.1", 0))
        return made

    async def close(self) -> None:
        await self.undo.aclose()


async def launch(playwright: Playwright, *, stepped: bool) -> Process:
    binary = find_chromium()
    if binary is None:
        raise InfraError(
            "No Chromium was found. Install chromium-headless-shell, run "
            f"`playwright install chromium-headless-shell`, or set {SETTING}."
        )
    causes = []
    for confinement in _confinements():
        try:
            return await _launch(playwright, binary, stepped, confinement)
        except (LaunchTimeout, TimeoutError):
            raise InfraError(f"{binary} did not start in {_START_SECONDS} s") from None
        except (Error, FileNotFoundError) as error:
            log.info("The browser did not start", confinement=confinement, cause=str(error))
            causes.append(f"With the confinement `{confinement}`: {str(error).strip()[-700:]}")
    remedy = [] if confinement == "none" else [_REMEDY]
    raise InfraError("\n".join([f"{binary} did not start.", *causes, *remedy]))


def _confinements() -> tuple[Confinement, ...]:
    """The ways to try, in order. Only the user's own setting runs a browser unconfined."""
    chosen = os.environ.get(CONFINEMENT_SETTING, "").strip().lower()
    if not chosen:
        return ("chromium", "bubblewrap")
    if found := tuple(each for each in get_args(Confinement) if each == chosen):
        return found
    known = ", ".join(get_args(Confinement))
    raise InputError(f"{CONFINEMENT_SETTING} is {chosen!r}, which is not one of {known}")


async def _launch(
    playwright: Playwright, binary: Path, stepped: bool, confinement: Confinement
) -> Process:
    is_shell = any("headless" in path.name for path in (binary, binary.resolve()))
    controls_frames = stepped and is_shell and sys.platform == "linux"
    command = [str(binary), *_FLAGS, *_time_flags(stepped, controls_frames)]
    environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "TZ": "UTC", "HOME": "/nonexistent"}
    if libraries := os.environ.get("LD_LIBRARY_PATH"):
        environment["LD_LIBRARY_PATH"] = libraries
    async with AsyncExitStack() as undo:
        # The shell keeps its profile in memory, and in bubblewrap /tmp is the browser's own.
        home = None
        if not is_shell:
            home = "/tmp" if confinement == "bubblewrap" else undo.enter_context(_new_home())
            command.append(f"--user-data-dir={home}")
            environment["HOME"] = home
        if confinement == "chromium":
            command = _unprivileged(command, home)
        else:
            command.append("--no-sandbox")
        if confinement == "bubblewrap":
            command = await asyncio.to_thread(confined, command, environment)
        errors = undo.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        pid, wire = await _spawn(command, environment, errors, undo)
        try:
            # Playwright would wait out its whole time for a browser that has already exited.
            await asyncio.wait_for(wire.call("", "Browser.getVersion", None), _START_SECONDS)
            async with wire.offered() as address:
                browser = await playwright.chromium.connect_over_cdp(
                    address, timeout=1000 * _START_SECONDS
                )
        except LaunchTimeout:
            raise
        except (Error, BrowserGone):
            errors.seek(0)
            raise Error(errors.read().decode(errors="replace") or "it exited at once") from None
        name = f"{'chromium-headless-shell' if is_shell else 'chromium'} {browser.version}"
        network = BrowserNetwork(pid, undo) if confinement == "bubblewrap" else None
        return Process(browser, name, confinement, controls_frames, wire, undo.pop_all(), network)


def _new_home() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="fogbox-chromium-", ignore_cleanup_errors=True)


def _unprivileged(command: list[str], home: str | None) -> list[str]:
    """Chromium does not sandbox itself as root."""
    if os.geteuid() != 0:
        return command
    if not (setpriv := shutil.which("setpriv")):
        raise FileNotFoundError("setpriv, which root needs for this, is not installed")
    if home:
        os.chown(home, NOBODY, NOBODY)
    return [setpriv, f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *command]


async def _spawn(
    command: list[str], environment: dict[str, str], errors: IO[bytes], undo: AsyncExitStack
) -> tuple[int, Wire]:
    ours, theirs = socket.socketpair()
    with theirs:
        # Chromium wants its pipe as descriptors 3 and 4. Ctrl-C must not reach it before the host.
        process = subprocess.Popen(
            ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null', "sh", *command],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=environment,
            cwd="/",
            start_new_session=True,
        )

    async def end() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        await asyncio.to_thread(process.wait)

    undo.push_async_callback(end)
    _, wire = await asyncio.get_running_loop().create_unix_connection(Wire, sock=ours)
    undo.callback(wire.close)
    return process.pid, wire


def _time_flags(stepped: bool, controls_frames: bool) -> list[str]:
    settings = f"--blink-settings={_BLINK_SETTINGS}"
    if controls_frames:
        return [settings, "--enable-begin-frame-control"]
    if stepped:
        # Without frame control an animated image would follow real time, so it stands still.
        return [f"{settings},imageAnimationPolicy=2"]
    return [settings]
