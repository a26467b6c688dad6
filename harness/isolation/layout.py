"""What a sandbox looks like from inside, on every backend."""

import sys
from pathlib import Path

from harness.core.limits import SandboxLimits

USER_ID = 65534
HOSTNAME = "sandbox"
HOSTS = f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n"
OPEN_FILES = 4096
BORROWED_ROOT = "/opt/fogbox-python"
AGENT = "/agent"
# Each costs a mount, and bubblewrap takes at most 9,000 arguments.
MAX_AGENT_MOUNTS = 500
KEEP = "/keep"
KEEP_VARIABLE = "FOGBOX_KEEP"
KEEP_MB = 32
KEEP_FILES = 1000
# images/sitecustomize.py puts these three on Python's path.
FOGBOX = "/opt/fogbox"
PACKAGES = "/opt/packages"
REQUIREMENTS = "/opt/requirements"

# The host's version, so that the host can pick wheels and compile bytecode for the sandbox.
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
BUNDLED = ("numpy", "pillow")

ENVIRONMENT = {
    "PATH": f"{REQUIREMENTS}/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    # Left alone these scale with the host's cores, and would use up the sandbox's limits.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}


def shared_memory_mb(limits: SandboxLimits) -> int:
    """The size of /dev/shm."""
    return min(limits.disk_mb, 16)


def keep_mb(limits: SandboxLimits) -> int:
    """The size of /keep."""
    return min(limits.disk_mb, KEEP_MB)


def agent_mounts(staged: Path) -> dict[str, Path]:
    """The agent's files, each mounted read-only into a working folder that is itself writable.

    A copy would count against the sandbox's memory. Too many are mounted as one read-only folder.
    """
    entries = {f"{AGENT}/{path.name}": path for path in sorted(staged.iterdir())}
    return entries if len(entries) <= MAX_AGENT_MOUNTS else {AGENT: staged}
