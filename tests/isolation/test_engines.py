"""Engines that are not a plain local Docker: remote, with no shared folder, or with a runtime."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from harness.base.errors import InfraError
from harness.core.limits import SandboxLimits
from harness.isolation.cache import cache_folder
from harness.isolation.docker_config import Dialect
from harness.isolation.docker_files import CONTENT_LABEL
from harness.isolation.ports import RUNTIME_SETTING, Program
from harness.isolation.snapshot import snapshot_of
from harness.records.reader import open_run
from tests.isolation.backends import required
from tests.support import fogbox_json

RUN = "run", "text/wordle", "--track", "pure-vision", "--agent", "noop", "--out"


async def test_an_engine_that_lacks_the_cache_gets_each_folder_once(monkeypatch, tmp_path):
    token, cache = os.urandom(8).hex().encode(), cache_folder("live").parent
    script = "echo x >> lib/a || cp lib/a /keep; python -c 'import sandbox' && cat lib/a"
    program = Program(("sh", "-c", script), {"lib/a": token}, keeps=True)
    label = {"label": f"{CONTENT_LABEL}={snapshot_of(program.files, ()).folder.digest}"}
    async with required("docker") as backend:
        honest = backend.host_config

        def elsewhere(image, mounts, limits):
            moved = {
                at: Path(f"{path}-absent") if path.is_relative_to(cache) else path
                for at, path in mounts.items()
            }
            return honest(image, moved, limits)

        monkeypatch.setattr(backend, "host_config", elsewhere)
        for number in "12":
            sandbox = await backend.start(program, SandboxLimits())
            sandbox.keep_to(tmp_path / number)
            assert await sandbox.read_line(100) == token
            await sandbox.destroy()
            assert (tmp_path / number / "a").read_bytes() == token
        volumes = [each["Name"] for each in backend.api.volumes(label)["Volumes"]]
        for name in volumes:
            backend.api.remove_volume(name)
    assert max(volumes) == f"{min(volumes)}-whole"
    assert len(volumes) == 2


async def test_a_remote_engine_plays_and_the_record_names_the_runtime(tmp_path):
    async with required("docker") as backend:
        runtime = backend.dialect.runtime or backend.api.info()["DefaultRuntime"]
    if not shutil.which("docker"):
        pytest.skip("the docker command is not installed")
    # An `ssh` that leads to the engine of these tests. Without the old PATH it could find itself.
    ssh, engine = tmp_path / "ssh", os.environ.get("DOCKER_HOST", "")
    command = ["env", f"DOCKER_HOST={engine}", f"PATH={os.environ['PATH']}", "docker"]
    ssh.write_text(
        f"#!/bin/sh\necho >> {tmp_path}/logins\nexec {shlex.join(command)} system dial-stdio"
    )
    ssh.chmod(0o755)
    remote = {"DOCKER_HOST": "ssh://engine.invalid", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    report = fogbox_json(*RUN, tmp_path / "runs", env=os.environ | remote)
    assert (report["status"], report["backend"]) == ("completed", "docker")
    assert len((tmp_path / "logins").read_text()) < 12
    named = open_run(Path(report["run"])).environment.sandboxes["agent"].runtime
    assert named == ("oci" if backend.dialect.is_podman else runtime)
    ssh.write_text("#!/bin/sh\necho 'Permission denied (publickey)' >&2; exit 255")
    report = fogbox_json(*RUN, tmp_path, "--backend", "docker", env=os.environ | remote, status=3)
    assert "publickey" in report["cause"]


async def test_a_named_runtime_is_never_replaced(tmp_path):
    async with required("docker"):
        report = fogbox_json(*RUN, tmp_path, env=os.environ | {RUNTIME_SETTING: "absent"}, status=3)
    assert (report["backend"], RUNTIME_SETTING in report["cause"]) == (None, True)


async def test_gvisor_is_refused_where_it_would_filter_no_system_call(monkeypatch):
    async with required("docker") as backend:
        if backend.dialect.is_podman:
            pytest.skip("Podman takes no runtime")
        entry = {"path": "/usr/bin/runsc"}
        monkeypatch.setattr(backend.api, "info", lambda: {"Runtimes": {"safe": entry}})
        monkeypatch.setenv(RUNTIME_SETTING, "safe")
        with pytest.raises(InfraError, match="lacks --oci-seccomp"):
            Dialect.of(backend.api)
        entry["runtimeArgs"] = ["--oci-seccomp"]
        assert Dialect.of(backend.api).is_gvisor
