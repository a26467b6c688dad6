"""What every backend must do. The probe's tests hold the walls and the limits."""

import asyncio
import io
import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from harness.base.errors import AgentError, InfraError, InputError
from harness.core.limits import SandboxLimits
from harness.isolation.cache import cache_folder
from harness.isolation.owner import owner_of
from harness.isolation.ports import RUNTIME_SETTING, Program
from tests.isolation.backends import required
from tests.runner.inline_agents import write_agent
from tests.support import FOGBOX, fogbox, fogbox_json


@pytest.fixture
async def start(backend):
    started = []

    async def start_one(*command, limits=None, **program):
        started.append(
            await backend.start(Program(command, **program), SandboxLimits(**limits or {}))
        )
        return started[-1]

    yield start_one
    for sandbox in started:
        await sandbox.destroy()


def leftovers(backend, pid):
    """The leases and containers whose owner is that process."""
    leases = [path.name for path in cache_folder("live").glob(f"*-{pid}-*")]
    listed = backend.api.containers(all=True) if backend.name == "docker" else []
    return leases + [c["Id"] for c in listed if f"-{pid}-" in c["Labels"].get("fogbox.owner", "")]


async def test_lines_of_any_size_cross_whole_and_stdin_closes(start):
    sandbox = await start("cat")
    lines = [b"a", b"", os.urandom(1_500_000).replace(b"\n", b"x"), b"z"]
    writing = asyncio.create_task(sandbox.write(b"\n".join(lines) + b"\n"))
    assert [await sandbox.read_line(2_000_000) for _ in lines] == lines
    await writing
    assert (await sandbox.finish(20)).code == 0
    assert await sandbox.read_line(10) is None


async def test_a_program_gets_its_files_and_variables_and_no_more(start):
    listing = b"import json, os; print(json.dumps([os.listdir(), [*os.environ]]))"
    script = b"#!/bin/sh\nexec python -c '%s'" % listing
    sandbox = await start("./run", files={"run": script}, executables={"run"}, env={"MINE": "1"})
    files, variables = json.loads(await sandbox.read_line(10_000))
    assert files == ["run"]
    assert "MINE" in variables
    assert "PYTEST_CURRENT_TEST" not in variables


async def test_a_sandbox_has_a_loopback_and_a_writable_tmp(start):
    listen = "port = s.create_server(('127.0.0.1', 0)); open('/tmp/a', 'w')"
    connect = "s.create_connection(('localhost', port.getsockname()[1]))"
    sandbox = await start("python", "-c", f"import socket as s; {listen}; {connect}")
    assert (await sandbox.finish(20)).code == 0


async def test_mounts_name_no_checkout(start):
    sandbox = await start(
        "sh", "-c", "cat /proc/self/mountinfo /proc/1/cmdline | tr '\\n' ' '; echo"
    )
    assert os.fsencode(FOGBOX.parents[2]) not in await sandbox.read_line(100_000)


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        (("sh", "-c", "exit 7"), 7, "status 7"),
        (("sh", "-c", "kill -SEGV $$"), 139, "SIGSEGV"),
        (("sh", "-c", "kill -KILL $$"), 137, "SIGKILL"),
        (("no-such-program",), 127, "not found"),
    ],
)
async def test_an_exit_is_explained(backend, start, command, code, cause):
    if code == 127 and backend.name == "docker" and backend.dialect.is_podman:
        code, cause = 1, "status 1"
    ending = await (await start(*command)).finish(20)
    assert (ending.code, cause in ending.cause) == (code, True)


async def test_output_is_bounded(start):
    script = "head -c 5000 /dev/zero >&2; sleep 0.3; echo fine; head -c 500 /dev/zero"
    sandbox, log = await start("sh", "-c", script, limits={"log_bytes": 100}), io.BytesIO()
    assert await sandbox.read_line(100) == b"fine"
    sandbox.log_to(log)
    assert len(log.getvalue()) == 100
    with pytest.raises(AgentError, match="more than 100 bytes"):
        await sandbox.read_line(100)


async def test_nothing_is_left_wherever_a_start_is_cancelled(backend):
    before = leftovers(backend, os.getpid())
    for delay in (0, 0.005, 0.02, 0.1):
        starting = asyncio.create_task(backend.start(Program(("sleep", "99")), SandboxLimits()))
        await asyncio.sleep(delay)
        starting.cancel()
        [outcome] = await asyncio.gather(starting, return_exceptions=True)
        if not isinstance(outcome, BaseException):
            await outcome.destroy()
    assert leftovers(backend, os.getpid()) == before


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
async def test_an_interrupted_harness_leaves_nothing_and_clean_spares_the_living(
    backend, start, tmp_path, blow
):
    living = await start("cat")
    source = "import sys, time\ninput()\nprint('up', file=sys.stderr)\ntime.sleep(99)"
    options = "--agent", write_agent(tmp_path, source), "--backend", backend.name, "--out", tmp_path
    command = [FOGBOX, "run", "maze", "--track", "pure-vision", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as harness:
        while not any(path.stat().st_size for path in tmp_path.glob("*/truth.jsonl")):
            assert harness.poll() is None, harness.stderr.read()
            time.sleep(0.05)
        children = psutil.Process(harness.pid).children(recursive=True)
        assert leftovers(backend, harness.pid)
        harness.send_signal(blow)
    if blow == signal.SIGKILL:
        fogbox_json("clean")
    assert leftovers(backend, harness.pid) == []
    alive = psutil.wait_procs(children, timeout=20)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    [record] = tmp_path.glob("*/run.json")
    assert json.loads(record.read_text())["result"]["status"] == "unfinished"
    await living.write(b"still here\n")
    assert await living.read_line(100) == b"still here"


async def test_a_sandbox_killed_from_outside_is_not_the_agents_fault(backend, start):
    def sandboxes():
        if backend.name == "bubblewrap":
            return {child for child in psutil.Process().children() if child.name() == "bwrap"}
        mine = {"label": f"fogbox.owner={owner_of(os.getpid())}"}
        return {each["Id"] for each in backend.api.containers(filters=mine)}

    before = sandboxes()
    sandbox = await start("sh", "-c", "echo up; sleep 99")
    assert await sandbox.read_line(100) == b"up"
    [new] = sandboxes() - before
    new.kill() if backend.name == "bubblewrap" else backend.api.kill(new)
    with pytest.raises(InfraError, match="from outside"):
        await sandbox.finish(20)


async def test_an_own_image_runs_any_language_and_is_never_pulled(tmp_path):
    (tmp_path / "play.sh").write_text('read start; echo \'{"tool":"stop"}\'; read end')
    spec = tmp_path / "agent.yaml"
    command = (
        "run",
        "text/wordle",
        "--track",
        "pure-vision",
        "--agent",
        spec,
        "--out",
        tmp_path / "r",
    )
    async with required("docker") as docker:
        spec.write_text(f"image: {docker.images.tag('agent')}\ncommand: sh play.sh")
        docker.prepare(Program(("sh",)))
        report = fogbox_json(*command)
        assert (report["status"], report["backend"]) == ("completed", "docker")
        assert "needs the docker backend" in fogbox(*command, "--backend", "bubblewrap").stderr
        with pytest.raises(InputError, match="never pulls"):
            await docker.start(Program(("sh",), image="fogbox-absent"), SandboxLimits())


def test_without_an_engine_bubblewrap_is_the_default_and_docker_is_never_downgraded(tmp_path):
    no_engine = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock", RUNTIME_SETTING: ""}
    command = "run", "text/wordle", "--track", "pure-vision", "--agent", "noop", "--out", tmp_path
    assert fogbox_json(*command, env=no_engine)["backend"] == "bubblewrap"
    report = fogbox_json(*command, "--backend", "docker", env=no_engine, status=3)
    assert (report["status"], report["backend"]) == ("infra_error", None)
    report = fogbox_json("doctor", env=no_engine)
    [docker] = [check for check in report["checks"] if check["name"] == "docker"]
    assert (report["ready"], docker["ok"], "Install" in docker["detail"]) == (True, False, True)
