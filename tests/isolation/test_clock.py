"""Time limits leave out what others took from a sandbox, and nothing else."""

import asyncio
import os
import subprocess
import time

import pytest

from harness.core.limits import SandboxLimits
from harness.isolation.ports import Program
from tests.runner.inline_agents import SDK, messages, play

CORE = max(os.sched_getaffinity(0))
PRELUDE = f"""import os, subprocess, sys, threading, time
os.sched_setaffinity(0, {{{CORE}}})
def work(seconds):
    began = time.process_time()
    while time.process_time() - began < seconds: pass
"""


@pytest.fixture
def rivals():
    """Busy processes on the core that the tests' programs keep to."""
    spin = ["taskset", "-c", str(CORE), "timeout", "60", "sh", "-c", "while :; do :; done"]
    started = [subprocess.Popen(spin, start_new_session=True) for _ in range(7)]
    yield
    for each in started:
        each.terminate()
        each.wait()


async def answers_within(backend, seconds, code, **limits):
    source = f"{PRELUDE}print(flush=True); input()\n{code}\nprint(flush=True); input()"
    sandbox = await backend.start(Program(("python", "-c", source)), SandboxLimits(**limits))
    try:
        async with sandbox.clock.timeout(30):
            await sandbox.read_line(10)
        await sandbox.write(b"\n")
        async with sandbox.clock.timeout(seconds):
            return await sandbox.read_line(10) == b""
    except TimeoutError:
        return False
    finally:
        await sandbox.destroy()


@pytest.mark.sweep
@pytest.mark.parametrize(
    "code",
    [
        "work(0.6)",
        "for _ in range(12): work(0.04); time.sleep(0.01)",
        "for _ in range(100): os.fork() or (work(0.002), os._exit(0)); os.wait()",
    ],
)
async def test_work_that_fits_alone_fits_among_rivals(backend, rivals, code):
    assert await answers_within(backend, 2, code)


CROWD = "for _ in range(20): os.fork() or work(99)\nwork(0.5)"


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("code", "limits"),
    [
        ("time.sleep(4)", {}),
        ("work(2)", {}),
        (CROWD, {}),
        (CROWD, {"cpus": 8}),
        ("os.nice(19); work(99)", {}),
        ("while True: os.sched_yield()", {}),
    ],
)
async def test_sleeping_or_starving_oneself_runs_out_among_rivals(backend, rivals, code, limits):
    assert not await answers_within(backend, 0.7, code, **limits)


async def test_a_host_that_stands_still_costs_the_sandbox_nothing(host):
    backend = await host.backend()
    sandbox = await backend.start(Program(("cat",)), SandboxLimits())
    try:
        asyncio.get_running_loop().call_later(0, time.sleep, 1.6)
        async with sandbox.clock.timeout(1.5):
            await asyncio.sleep(0.01)
            await sandbox.write(b"late\n")
            assert await sandbox.read_line(10) == b"late"
    finally:
        await sandbox.destroy()


async def test_an_agent_and_its_code_play_on_among_rivals(host, rivals, tmp_path):
    code = f"{PRELUDE}work(0.3)\nfor _ in range(3): press(key='a')"
    source = f"{SDK}game = next(games())\n{PRELUDE}work(0.3)\ngame.call('exec', code={code!r})"
    budgets = {"call_seconds": 2, "seconds": 2, "exec_seconds": 2}
    run = await play(host, tmp_path, source, "code-exec", budgets=budgets)
    assert (run.status, run.success, messages(run)[-1]["error"]) == ("completed", True, None)


async def test_a_runs_seconds_leave_out_building_its_sandboxes(host, tmp_path, monkeypatch):
    backend = await host.backend()
    prepare = backend.prepare
    monkeypatch.setattr(backend, "prepare", lambda program: time.sleep(0.5) or prepare(program))
    source, began = f"{SDK}for game in games(): game.call('exec', code='1')", time.monotonic()
    run = await play(host, tmp_path, source, "code-exec")
    assert 0 < run.result.seconds < time.monotonic() - began - 1
