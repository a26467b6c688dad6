"""Finds out what this machine has of what Fogbox needs, and how to get the rest."""

import asyncio
import importlib.util
import io
from dataclasses import dataclass

from harness.base.errors import FogboxError, InfraError
from harness.base.extras import missing_extra
from harness.browser.locate import SETTING, find_chromium
from harness.core.limits import SandboxLimits
from harness.isolation.backends import BACKENDS, choose_backend, default_backends
from harness.isolation.ports import Program, SandboxFacts

EXTRAS = {
    "miniwob": "miniwob",
    "textarena": "textarena",
    "openai": "openai",
    "anthropic": "anthropic",
    "gemini": "google.genai",
    "gymnasium": "gymnasium",
    "parquet": "pyarrow",
    "ray": "ray",
}
_CONFINEMENTS = {
    "chromium": "its own sandbox is on",
    "bubblewrap": "its own sandbox is off, and bubblewrap confines it",
    "none": "NOT CONFINED, as FOGBOX_BROWSER_CONFINEMENT asks",
}
_GREETING = Program(("python", "-c", "import numpy, PIL, sandbox; print('ready')"))


@dataclass(frozen=True)
class MachineCheck:
    name: str
    ok: bool
    detail: str


def diagnose(*, start: bool = True) -> list[MachineCheck]:
    """Check the machine. With `start`, really start the browser and each sandbox."""

    async def attempt(name: str) -> MachineCheck:
        try:
            return MachineCheck(
                name, True, await (_browser(start) if name == "browser" else _backend(name, start))
            )
        except FogboxError as error:
            return MachineCheck(name, False, str(error))

    async def attempt_all() -> list[MachineCheck]:
        return await asyncio.gather(*map(attempt, ("browser", *BACKENDS)))

    return asyncio.run(attempt_all()) + [_extra(name, module) for name, module in EXTRAS.items()]


def is_ready(checks: list[MachineCheck]) -> bool:
    """Whether a run can start: it needs a browser and one backend."""
    working = {check.name for check in checks if check.ok}
    return "browser" in working and not working.isdisjoint(default_backends())


async def _browser(start: bool) -> str:
    if not (binary := find_chromium()):
        raise InfraError(
            "No Chromium was found. Run `apt install chromium-headless-shell` or "
            f"`playwright install --with-deps chromium-headless-shell`, or set {SETTING}."
        )
    if not start:
        return str(binary)
    from harness.browser.chromium import Chromium

    async with Chromium() as chromium:
        tab = await chromium.new_tab((64, 64), stepped=True)
        await tab.close()
    return f"{tab.process.name} at {binary}; {_CONFINEMENTS[tab.process.confinement]}"


async def _backend(name: str, start: bool) -> str:
    backend = await choose_backend(name)
    try:
        if not start:
            return "answers"
        sandbox = await backend.start(_GREETING, SandboxLimits())
        sandbox.log_to(log := io.BytesIO())
        if await sandbox.read_line(100) != b"ready":
            cause, last = (await sandbox.finish(1)).cause, log.getvalue()[-300:]
            raise InfraError(f"Python does not run in it. {cause} {last.decode(errors='replace')}")
        return _described(sandbox.facts)
    finally:
        await backend.close()


def _described(facts: SandboxFacts) -> str:
    parts = ["enforces " + ", ".join(f"{limit} ({how})" for limit, how in facts.means.items())]
    if lacking := [limit for limit in SandboxLimits.model_fields if limit not in facts.means]:
        parts.append(f"does NOT enforce {', '.join(lacking)}")
    return "; ".join(parts + [f"its runtime is {facts.runtime}"] * bool(facts.runtime))


def _extra(name: str, module: str) -> MachineCheck:
    package = module.partition(".")[0]
    present = bool(importlib.util.find_spec(package) and importlib.util.find_spec(module))
    return MachineCheck(
        f"extra {name}", present, "installed" if present else str(missing_extra(name))
    )
