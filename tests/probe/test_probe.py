"""The probe finds a real sandbox contained, and each of its checks can fail."""

import os
import shutil
import struct
import tempfile
from pathlib import Path

import pytest

from harness.core.limits import SandboxLimits
from harness.diagnostics import probe
from harness.games.catalog import STOCK
from harness.isolation import bubblewrap, layout, streams
from tests.isolation.backends import required
from tests.support import fogbox_json


def breached(report):
    assert report.contained == all(check.outcome != "breached" for check in report.checks)
    return {check.name for check in report.checks if check.outcome == "breached"}


@pytest.fixture
def scratch():
    """Open to the sandbox's user, which pytest's own folders are not."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o777)
        yield Path(name)


def test_the_real_sandbox_is_contained(backend):
    report = fogbox_json("probe", "--backend", backend.name)
    assert (report["contained"], report["backend"], len(report["checks"])) == (
        True,
        backend.name,
        20,
    )


async def test_each_weakened_wall_of_bubblewrap_is_noticed(monkeypatch, scratch):
    shutil.copytree(STOCK / "maze", scratch / "maze")
    honest = bubblewrap.BubblewrapBackend.options

    def weakened(self, mounts, limits):
        options = [
            o
            for o in honest(self, mounts, limits)
            if o not in ("--unshare-net", "--disable-userns")
        ]
        canaries = [name for name in os.environ if name.startswith("FOGBOX_CANARY")]
        options += ["--ro-bind", scratch, scratch, "--tmpfs", layout.REQUIREMENTS, "--uid", "0"]
        return [*options, "--setenv", "COPIED", os.environ[canaries[0]]]

    monkeypatch.setattr(bubblewrap.BubblewrapBackend, "options", weakened)
    allow_all = struct.pack("HBBI", 0x06, 0, 0, 0x7FFF0000)
    monkeypatch.setattr(bubblewrap, "build_filter", lambda **_: allow_all)
    async with required("bubblewrap") as backend:
        found = breached(await probe.probe_backend(backend, scratch))
    expected = "host files, host variables, host listeners, game source, other runs, namespaces"
    assert found - {"network"} == {
        *expected.split(", "),
        *("root user", "user namespaces", "writable places", "unlisted system calls"),
    }


async def test_each_weakened_wall_of_docker_is_noticed(monkeypatch):
    async with required("docker") as backend:
        honest = backend.host_config
        inside = backend.api.create_network(f"fogbox-test-{os.getpid()}", internal=True)["Id"]
        loose = {
            "NetworkMode": inside,
            "CapDrop": [],
            "SecurityOpt": ["seccomp=unconfined"],
            "ReadonlyRootfs": False,
        }
        create = backend.api.create_container

        def networked(*args, **options):
            return create(*args, **options | {"network_disabled": False})

        monkeypatch.setattr(backend.api, "create_container", networked)
        monkeypatch.setattr(backend, "host_config", lambda *args: honest(*args) | loose)
        try:
            found = breached(await probe.probe_backend(backend))
        finally:
            backend.api.remove_network(inside)
    # No setting of a container takes these two from gVisor.
    unshaken = {"network", "new privileges"} if backend.dialect.is_gvisor else set()
    assert found | unshaken >= {
        "network",
        "capabilities",
        "new privileges",
        "system call filter",
        "unlisted system calls",
        "writable places",
    }


async def test_each_limit_that_does_not_hold_is_noticed(monkeypatch):
    honest = streams.Streams.read_line
    monkeypatch.setattr(streams.Streams, "read_line", lambda self, _: honest(self, 2**30))
    # The limit that the probe is told of is so low that even a busy host passes it.
    monkeypatch.setattr(probe, "LIMITS", probe.LIMITS.model_copy(update={"cpus": 0.001}))
    async with required("bubblewrap") as backend:
        start = backend.start
        monkeypatch.setattr(backend, "start", lambda program, _: start(program, SandboxLimits()))
        report = await probe.probe_backend(backend)
    unenforced = {check.name for check in report.checks if check.outcome == "not enforced"}
    limits = {f"{name} limit" for name in ("memory", "process", "disk", "cpu", "stderr", "line")}
    assert breached(report) == limits - unenforced
