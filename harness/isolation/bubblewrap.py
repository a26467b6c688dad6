"""The bubblewrap backend: namespaces around a root file system copied from the host."""

import fcntl
import functools
import json
import os
import resource
import select
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import Any

from harness.base.errors import InfraError, InputError
from harness.core.limits import SandboxLimits
from harness.isolation import cgroups, layout
from harness.isolation.cache import Built
from harness.isolation.keep import Entry, Keep, entries_in_folder
from harness.isolation.lease import Lease, release_orphans
from harness.isolation.lifecycle import BaseBackend, ExitReport, Launched, describe
from harness.isolation.payload import sandbox_package
from harness.isolation.pidfd import open_pidfd, send_signal
from harness.isolation.ports import BackendName, Program
from harness.isolation.rootfs import root_file_system
from harness.isolation.seccomp import build_filter
from harness.isolation.snapshot import Snapshot, snapshot_of
from harness.isolation.streams import Streams
from harness.isolation.usage import usage_below
from harness.isolation.wheels import requirements_folder

_CONFINEMENT = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup", "--disable-userns", "--die-with-parent", "--new-session"),
    *("--uid", str(layout.USER_ID), "--gid", str(layout.USER_ID), "--cap-drop", "ALL"),
    *("--hostname", layout.HOSTNAME),
)
_HAND_OVER = ("/usr/local/bin/python", "-I", "-S", f"{layout.FOGBOX}/sandbox/hand_over.py")
_HELD_BACK = "FOGBOX_HELD_BACK_"
_ADVICE = (
    "It needs bubblewrap 0.8 or later and unprivileged user namespaces. On Ubuntu 24.04 and later, "
    "give bwrap an AppArmor profile that allows `userns`."
)


class BubblewrapBackend(BaseBackend):
    def __init__(self) -> None:
        """Blocks. Raises `InfraError` where bubblewrap is missing or cannot make a sandbox."""
        super().__init__()
        if not (found := shutil.which("bwrap")):
            raise InfraError("bubblewrap is not installed (apt install bubblewrap; Linux only).")
        self._bwrap = found
        trial = [found, *_CONFINEMENT, "--ro-bind", "/", "/", "--proc", "/proc", found, "--version"]
        try:
            done = subprocess.run(trial, capture_output=True, text=True, **_launcher_options())
        except OSError as error:
            raise InfraError(f"Cannot run {found} without privilege: {error.strerror}.") from None
        if done.returncode:
            raise InfraError(f"bubblewrap does not work here: {done.stderr.strip()}. {_ADVICE}")
        self.version = done.stdout.strip()
        self.cgroup_parents = cgroups.writable_parents()

    @property
    def name(self) -> BackendName:
        return "bubblewrap"

    def remove_orphans(self) -> list[str]:
        return release_orphans()

    def prepare(self, program: Program) -> Callable[[SandboxLimits, ExitStack], Launched]:
        if program.image:
            raise InputError(
                f"The agent names its own image, {program.image}, which needs the docker backend; "
                "bubblewrap cannot run images."
            )
        mounts = {"/": root_file_system(), layout.FOGBOX: sandbox_package()}
        if program.requirements:
            mounts[layout.REQUIREMENTS] = requirements_folder(program.requirements)
        files = snapshot_of(program.files, program.executables)
        return functools.partial(self._launch, program, files, mounts)

    def options(self, mounts: dict[str, Path], limits: SandboxLimits) -> list[str]:
        options = list(_CONFINEMENT)
        for target, source in mounts.items():
            options += ["--ro-bind", str(source), target]
            if target == "/":
                options += ["--size", str(limits.disk_mb * 2**20), "--tmpfs", layout.AGENT]
        options += ["--proc", "/proc", "--dev", "/dev"]
        for target, size in ("/tmp", limits.disk_mb), ("/dev/shm", layout.shared_memory_mb(limits)):
            options += ["--perms", "1777", "--size", str(size * 2**20), "--tmpfs", target]
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/proc", "--chdir", layout.AGENT]

    def _launch(
        self,
        program: Program,
        files: Snapshot,
        mounts: dict[str, Built],
        limits: SandboxLimits,
        undo: ExitStack,
    ) -> Launched:
        lease = Lease.take()
        undo.callback(lease.release)
        sources = {target: built.path for target, built in mounts.items()}
        options = self.options(sources | layout.agent_mounts(files.folder.path), limits)
        variables, keep = dict(program.env), Keep()
        command, passed = ["/usr/bin/env", "--", *program.command], []
        if program.keeps:
            mine, theirs = map(undo.enter_context, socket.socketpair())
            undo.callback(keep.collect, lambda: _handed_over(mine))
            passed.append(theirs.fileno())
            command[:0] = *_HAND_OVER, str(theirs.fileno()), layout.KEEP, _HELD_BACK
            options += ["--size", str(layout.keep_mb(limits) * 2**20), "--tmpfs", layout.KEEP]
            variables |= {layout.KEEP_VARIABLE: layout.KEEP}
            variables = {_HELD_BACK + name: value for name, value in variables.items()}
        for name, value in (layout.ENVIRONMENT | variables).items():
            options += ["--setenv", name, value]
        groups = cgroups.make_groups(self.cgroup_parents, lease.name, limits, lease.add_group)
        rlimits, means = _rlimits(limits, groups)
        process = _Process(self._bwrap, command, passed, undo)
        groups.admit(process.launcher.pid)
        process.run(options, build_filter(memory_is_counted="memory_mb" in groups.paths), rlimits)
        digests = [built.digest for built in mounts.values()]
        return Launched(
            describe(self.name, digests, limits, means | groups.means),
            lambda: process.connect(limits),
            lambda ended: ExitReport(
                process.exit_code(ended), groups.ran_out_of_memory(), process.was_signalled
            ),
            groups.is_out_of_processes,
            lambda: usage_below(process.launcher.pid),
            keep,
        )


def _handed_over(connection: socket.socket) -> Iterator[Entry]:
    """What is in /keep, through the descriptor that was sent before the program began."""
    connection.setblocking(False)
    with suppress(BlockingIOError), ExitStack() as closing:
        for folder in socket.recv_fds(connection, 1, 1)[1]:
            closing.callback(os.close, folder)
            yield from entries_in_folder(folder)


def _launcher_options() -> dict[str, Any]:
    # The sandbox can read the launcher's environment, and its user is the launcher's to the host.
    options: dict[str, Any] = {"env": {}, "cwd": "/", "start_new_session": True}
    if os.geteuid() == 0:
        options |= {"user": layout.USER_ID, "group": layout.USER_ID, "extra_groups": []}
    return options


def _rlimits(limits: SandboxLimits, groups: cgroups.Groups) -> tuple[list[str], dict[str, str]]:
    """Stand-ins for the limits that no control group enforces. There is none for `cpus`."""
    rlimits, means = {"core": 0, "nofile": layout.OPEN_FILES}, {}
    if "memory_mb" not in groups.paths:
        rlimits["as"] = limits.memory_mb * 2**20
        means["memory_mb"] = "rlimit, for each process"
    if "processes" not in groups.paths:
        rlimits["nproc"] = limits.processes
        means["processes"] = "rlimit"
    options = []
    for name, value in rlimits.items():
        ceiling = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1]
        allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        options.append(f"--{name}={allowed}")
    return options, means


class _Process:
    """bwrap, which waits for its options, so that it is in its control groups before it forks."""

    def __init__(self, bwrap: str, command: list[str], passed: list[int], undo: ExitStack) -> None:
        self._undo = undo
        self._init: int | None = None
        with ExitStack() as theirs:

            def pipe(mode: str) -> tuple[FileIO, int]:
                reading, writing = os.pipe()
                mine, other = (reading, writing) if mode == "r" else (writing, reading)
                theirs.callback(os.close, other)
                if os.geteuid() == 0:
                    # Or the program could not open /dev/stdin and its like.
                    os.fchown(other, layout.USER_ID, layout.USER_ID)
                return undo.enter_context(FileIO(mine, mode)), other

            (self._stdin, stdin), (self._stdout, stdout), (self._stderr, stderr) = map(pipe, "wrr")
            (self._options, options), (self._filter, seccomp) = map(pipe, "ww")
            (self._info, info), (self._gate, gate) = map(pipe, "rw")
            with suppress(OSError):
                fcntl.fcntl(stdin, fcntl.F_SETPIPE_SZ, 2**20)
            self._plumbing = ["--seccomp", seccomp, "--info-fd", info, "--block-fd", gate]
            # Options go through a pipe because the sandbox can read this command line. Without
            # them bwrap has an empty root, so a harness that dies now leaves nothing running.
            self.launcher = subprocess.Popen(
                ["bwrap", "--args", str(options), "--", *command],
                executable=bwrap,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=(options, seccomp, info, gate, *passed),
                **_launcher_options(),
            )
            undo.callback(self._kill)

    def run(self, options: list[str], seccomp: bytes, rlimits: list[str]) -> None:
        arguments = b"".join(os.fsencode(f"{each}\0") for each in [*self._plumbing, *options])
        for pipe, data in (self._filter, seccomp), (self._options, arguments):
            with pipe:
                pipe.write(data)
        try:
            pid = json.loads(self._info.readall())["child-pid"]
            self._init = open_pidfd(pid)
            # Set only now, so that they count the sandbox's processes alone, and by the sandbox's
            # own user, since root in a container often may not set another's.
            command = ["prlimit", f"--pid={pid}", *rlimits]
            subprocess.run(command, check=True, capture_output=True, **_launcher_options())
            self._gate.write(b"\n")
        except subprocess.CalledProcessError as error:
            raise InfraError(f"Cannot set the sandbox's limits: {error.stderr!r}") from None
        except (ValueError, ProcessLookupError, BrokenPipeError):
            cause = self._stderr.readall().decode(errors="replace").strip()
            raise InfraError(f"bubblewrap could not make the sandbox: {cause}") from None

    def connect(self, limits: SandboxLimits) -> Streams:
        streams = Streams(self._stdin.fileno(), self._stdin.close, limits)
        streams.listen(self._stdout.fileno(), streams.receive_stdout, has_stdout=True)
        streams.listen(self._stderr.fileno(), streams.receive_stderr, has_stdout=False)
        return streams

    @property
    def was_signalled(self) -> bool:
        """Whether the launcher got a signal, which the agent cannot send from inside."""
        return (self.launcher.returncode or 0) < 0

    def exit_code(self, is_due: bool) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            code = self.launcher.wait(1 if is_due else 0)
            return code if code >= 0 else 128 - code
        return None

    def _kill(self) -> None:
        if self._init is not None:
            # The kernel ends a PID namespace's processes before it lets their init exit.
            with suppress(ProcessLookupError):
                send_signal(self._init, signal.SIGKILL)
            exited = select.poll()
            exited.register(self._init, select.POLLIN)
            exited.poll(10_000)
            os.close(self._init)
            self.exit_code(is_due=True)
        self.launcher.kill()
        self.launcher.wait()
