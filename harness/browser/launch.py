"""Starts one Chromium process, with its own sandbox wherever that works."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import structlog
from playwright.async_api import Browser, Error, Playwright
from playwright.async_api import TimeoutError as LaunchTimeout

from harness.base.errors import InfraError
from harness.browser.locate import SETTING, find_chromium
from harness.browser.wire import Wire

log = structlog.get_logger()

_NOBODY = 65534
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
    is_sandboxed: bool
    controls_frames: bool
    wire: Wire
    undo: AsyncExitStack

    async def close(self) -> None:
        await self.undo.aclose()


async def launch(playwright: Playwright, *, stepped: bool) -> Process:
    binary = find_chromium()
    if binary is None:
        raise InfraError(
            "No Chromium was found. Install chromium-headless-shell, run "
            f"`playwright install chromium-headless-shell`, or set {SETTING}."
        )
    try:
        if os.geteuid() != 0 or shutil.which("setpriv"):
            try:
                return await _launch(playwright, binary, stepped, is_sandboxed=True)
            except LaunchTimeout:
                raise
            except Error as error:
                log.info("Chromium's own sandbox does not work here", cause=error.message)
        return await _launch(playwright, binary, stepped, is_sandboxed=False)
    except Error as error:
        raise InfraError(f"{binary} did not start: {error.message[-1500:]}") from None


async def _launch(
    playwright: Playwright, binary: Path, stepped: bool, *, is_sandboxed: bool
) -> Process:
    is_shell = any("headless" in path.name for path in (binary, binary.resolve()))
    controls_frames = stepped and is_shell and sys.platform == "linux"
    command = [str(binary), *_FLAGS, *_time_flags(stepped, controls_frames)]
    environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "TZ": "UTC", "HOME": "/nonexistent"}
    if libraries := os.environ.get("LD_LIBRARY_PATH"):
        environment["LD_LIBRARY_PATH"] = libraries
    # The shell keeps its profile in memory.
    undo = AsyncExitStack()
    home = None
    if not is_shell:
        home = tempfile.TemporaryDirectory(prefix="fogbox-chromium-", ignore_cleanup_errors=True)
        undo.enter_context(home)
        command.append(f"--user-data-dir={home.name}")
        environment["HOME"] = home.name
    if not is_sandboxed:
        command.append("--no-sandbox")
    elif os.geteuid() == 0:
        # Chromium does not sandbox itself as root.
        user = (f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups")
        command = [str(shutil.which("setpriv")), *user, *command]
        if home:
            os.chown(home.name, _NOBODY, _NOBODY)
    async with undo:
        errors = undo.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        wire = await _spawn(command, environment, errors, undo)
        try:
            async with wire.offered() as address:
                browser = await playwright.chromium.connect_over_cdp(address, timeout=60_000)
        except LaunchTimeout:
            raise
        except Error:
            errors.seek(0)
            raise Error(errors.read().decode(errors="replace") or "it exited at once") from None
        name = f"{'chromium-headless-shell' if is_shell else 'chromium'} {browser.version}"
        return Process(browser, name, is_sandboxed, controls_frames, wire, undo.pop_all())


async def _spawn(
    command: list[str], environment: dict[str, str], errors: IO[bytes], undo: AsyncExitStack
) -> Wire:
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
    return wire


def _time_flags(stepped: bool, controls_frames: bool) -> list[str]:
    settings = f"--blink-settings={_BLINK_SETTINGS}"
    if controls_frames:
        return [settings, "--enable-begin-frame-control"]
    if stepped:
        # Without frame control an animated image would follow real time, so it stands still.
        return [f"{settings},imageAnimationPolicy=2"]
    return [settings]
