"""A container's walls and limits, in the words of the engine and the runtime at hand."""

import json
import os
import resource
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from docker.errors import APIError
from docker.types import LogConfig, Mount, Ulimit

from harness.base.errors import InfraError
from harness.core.limits import SandboxLimits
from harness.isolation import layout
from harness.isolation.cache import Built, cached, digest_of
from harness.isolation.engine import engine_errors
from harness.isolation.images import Image
from harness.isolation.owner import owner_of
from harness.isolation.payload import write_files
from harness.isolation.ports import RUNTIME_SETTING
from harness.isolation.seccomp import docker_profile

_GVISOR_ADVICE = (
    "Register gVisor with `sudo runsc install -- --oci-seccomp --network=none`, and restart Docker."
)
_PROFILE = "seccomp.json"
_USUAL_PID_MAX = 32_768


@dataclass(frozen=True)
class Dialect:
    is_podman: bool
    runtime: str | None
    is_gvisor: bool

    @classmethod
    def of(cls, api: Any) -> "Dialect":
        """Blocks. Raises `InfraError` if the chosen runtime cannot make a whole sandbox."""
        runtime = os.environ.get(RUNTIME_SETTING) or None
        with engine_errors("describe itself"):
            is_podman = "Libpod-Api-Version" in api.head(f"{api.base_url}/_ping").headers
            known = api.info()["Runtimes"] if runtime else {}
        if not runtime:
            return cls(is_podman, None, is_gvisor=False)
        if is_podman:
            raise InfraError(
                f"Podman's service would ignore {RUNTIME_SETTING}={runtime}. Unset it."
            )
        entry = known.get(runtime, {})
        is_gvisor = "runsc" in runtime or "runsc" in Path(entry.get("path", "")).name
        # Newer engines also run any shim of containerd's, by a name with dots.
        if runtime not in known and "." not in runtime:
            raise InfraError(
                f"{RUNTIME_SETTING} names {runtime}, but the engine has only "
                f"{', '.join(sorted(known))}. {_GVISOR_ADVICE * is_gvisor}".strip()
            )
        flags = {each.lstrip("-") for each in entry.get("runtimeArgs") or ()}
        if is_gvisor and flags.isdisjoint({"oci-seccomp", "oci-seccomp=true"}):
            raise InfraError(
                f"The runtime {runtime} lacks --oci-seccomp, so it would ignore the list of "
                f"allowed system calls. {_GVISOR_ADVICE}"
            )
        return cls(is_podman, runtime, is_gvisor)

    def start(self, api: Any, container: str) -> None:
        try:
            api.start(container)
        except APIError as error:
            if self.is_gvisor and "root network namespace" in str(error):
                raise InfraError(
                    f"gVisor cannot set up its network on this kernel ({error.explanation}). "
                    f"{_GVISOR_ADVICE}"
                ) from error
            raise

    def has_signalled(self, api: Any, container: str) -> bool:
        """Whether the engine sent the kill. An agent can fake the exit status, but not this."""
        query = {"since": "1", "filters": json.dumps({"container": [container]})}
        if self.is_podman:
            query["stream"] = "false"
        else:
            # By the engine's own clock. Given whole seconds, it would wait for the next one.
            query["until"] = f"{datetime.fromisoformat(api.info()['SystemTime']).timestamp():.6f}"
        events = api.get(f"{api.base_url}/v{api.api_version}/events", params=query, timeout=60)
        events.raise_for_status()
        return any(json.loads(line)["Action"] in ("kill", "stop") for line in events.iter_lines())

    def host_processes(self, limits: SandboxLimits) -> int:
        """The cgroup's limit. Under gVisor it counts gVisor's threads, not the program's."""
        return 4 * limits.processes + 512 if self.is_gvisor else limits.processes

    def ulimits(self, limits: SandboxLimits) -> list[Ulimit]:
        rlimits = {"core": 0, "nofile": layout.OPEN_FILES}
        if self.is_gvisor:
            rlimits["nproc"] = limits.processes
        elif self.is_podman and sys.platform == "linux":
            # Left alone, Podman asks for a higher one than some machines let it have.
            allowed = resource.getrlimit(resource.RLIMIT_NPROC)[1]
            rlimits["nproc"] = allowed if 0 < allowed < _USUAL_PID_MAX else _USUAL_PID_MAX
        return [Ulimit(name=name, soft=most, hard=most) for name, most in rlimits.items()]

    def means(self, kept: dict[str, Any]) -> dict[str, str]:
        """What holds each limit. An engine whose kernel lacks a controller only warns."""
        if "runsc" in (runtime := kept.get("Runtime") or "") and not self.is_gvisor:
            raise InfraError(f"The engine's default is gVisor. Set {RUNTIME_SETTING}={runtime}.")
        settings = {"memory_mb": "Memory", "processes": "PidsLimit", "cpus": "CpuQuota"}
        means = {limit: "cgroup" for limit, key in settings.items() if (kept.get(key) or 0) > 0}
        return means | ({"processes": "gVisor"} if self.is_gvisor else {})

    def settings(
        self, image: Image, mounts: dict[str, Path], limits: SandboxLimits
    ) -> dict[str, Any]:
        # An image's volumes would be writable, and on the host's disk with no limit.
        covered = [*(image["Config"].get("Volumes") or ())]
        # Under a read-only root, Podman adds these two, writable and with no size.
        covered += ["/run", "/var/tmp"] * self.is_podman
        tmpfs = dict.fromkeys(covered, "ro,size=4k" + ",notmpcopyup" * self.is_podman)
        tmpfs = {os.path.normpath(f"/{path.lstrip('/')}"): how for path, how in tmpfs.items()}
        tmpfs = {path: how for path, how in tmpfs.items() if path not in mounts}
        # The runtime gives the mount the mode of the image's own /tmp, so the user must own it.
        owner = "U,notmpcopyup" if self.is_podman else f"uid={layout.USER_ID},gid={layout.USER_ID}"
        for path in {"/tmp", layout.AGENT} - mounts.keys():
            tmpfs[path] = f"size={limits.disk_mb}m,{owner},exec,nosuid,nodev"
        # Docker takes the profile itself, and Podman a file on its own machine.
        stored = mounts["/etc/hosts"].with_name(_PROFILE)
        profile = stored if self.is_podman else docker_profile(for_gvisor=self.is_gvisor)
        return {
            "network_mode": "none",
            "ipc_mode": "private",
            "read_only": True,
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges", f"seccomp={profile}"],
            "init": True,
            "mounts": [Mount(at, str(path), "bind", read_only=True) for at, path in mounts.items()],
            "tmpfs": tmpfs,
            "shm_size": layout.shared_memory_mb(limits) * 2**20,
            "mem_limit": limits.memory_mb * 2**20,
            "memswap_limit": limits.memory_mb * 2**20,
            "pids_limit": self.host_processes(limits),
            "cpu_period": 100_000,
            "cpu_quota": round(limits.cpus * 100_000),
            "ulimits": self.ulimits(limits),
            "log_config": LogConfig(type="none"),
            "runtime": self.runtime,
        }


def settings_folder() -> Built:
    """The seccomp profile, and an /etc/hosts, which the engine leaves empty with no network."""
    files = {"hosts": layout.HOSTS.encode(), _PROFILE: docker_profile().encode()}
    # No other machine has this path, so an engine that mounts it sees this very cache.
    owner = owner_of(os.getpid())
    key = digest_of([*files.values(), owner.host, owner.boot])
    return cached("etc", key, lambda folder: write_files(folder, files))
