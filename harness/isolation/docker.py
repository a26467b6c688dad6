"""The Docker backend."""

import functools
import os
import socket
import struct
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from docker.errors import APIError, NotFound
from docker.types import Mount
from requests import RequestException

from harness.base.errors import InfraError, InputError
from harness.core.limits import SandboxLimits
from harness.isolation import layout
from harness.isolation.cache import Built, cache_folder
from harness.isolation.docker_config import Dialect, settings_folder
from harness.isolation.docker_files import Volumes
from harness.isolation.docker_keep import (
    entries_of_holder,
    orphaned_volumes,
    remove_volume,
    start_holder,
)
from harness.isolation.engine import connect, engine_errors
from harness.isolation.images import Image, Images
from harness.isolation.keep import Keep
from harness.isolation.lease import Lease, release_orphans
from harness.isolation.lifecycle import BaseBackend, ExitReport, Launched, describe
from harness.isolation.owner import OWNER_LABEL, is_dead, owner_of
from harness.isolation.payload import sandbox_package
from harness.isolation.ports import BackendName, Program
from harness.isolation.rootfs import root_file_system
from harness.isolation.snapshot import Snapshot, snapshot_of
from harness.isolation.streams import Streams
from harness.isolation.usage import ProcessorUse, is_in_container, usage_below

_HEADER = struct.Struct(">B3xI")


class DockerBackend(BaseBackend):
    def __init__(self) -> None:
        """Blocks. Raises `InfraError` where no engine answers."""
        super().__init__()
        self.api = connect()
        self.dialect = Dialect.of(self.api)
        self.images = Images(self.api)
        self._labels = {OWNER_LABEL: str(owner_of(os.getpid()))}
        self._volumes = Volumes(self.api, self._stock_image, self._labels)
        self._sees_cache = True

    @property
    def name(self) -> BackendName:
        return "docker"

    async def close(self) -> None:
        try:
            await super().close()
        finally:
            self.api.close()

    def remove_orphans(self) -> list[str]:
        with engine_errors("list containers"):
            found = self.api.containers(all=True, filters={"label": OWNER_LABEL})
        orphans = [each for each in found if is_dead(each["Labels"][OWNER_LABEL])]
        for container in orphans:
            self._remove(container["Id"])
        for volume in orphaned_volumes(self.api):
            remove_volume(self.api, volume)
        names = [name.lstrip("/") for each in orphans for name in each["Names"]]
        return sorted({*names, *release_orphans()})

    def prepare(self, program: Program) -> Callable[[SandboxLimits, ExitStack], Launched]:
        if program.image and program.requirements:
            raise InputError("An agent with its own image installs its requirements in that image.")
        image = self.images.for_program(program)
        files = snapshot_of(program.files, program.executables)
        folders = {layout.FOGBOX: sandbox_package()}
        if program.borrows_python:
            folders[layout.BORROWED_ROOT] = root_file_system()
        is_stock = not program.image and self._sees_cache
        libraries = self.images.libraries(self._stock_image()) if is_stock else {}
        return functools.partial(self._launch, program, image, files, folders, libraries)

    def host_config(
        self, image: Image, mounts: dict[str, Path], limits: SandboxLimits
    ) -> dict[str, Any]:
        return self.api.create_host_config(**self.dialect.settings(image, mounts, limits))

    def _launch(
        self,
        program: Program,
        image: Image,
        files: Snapshot,
        folders: dict[str, Built],
        libraries: dict[str, Built],
        limits: SandboxLimits,
        undo: ExitStack,
    ) -> Launched:
        lease, keep = Lease.take(), Keep()
        undo.callback(lease.release)
        name, holder = lease.name, f"{lease.name}-keep"
        if program.keeps:
            undo.callback(remove_volume, self.api, holder)
            undo.callback(self._remove, holder)
            with engine_errors("start a sandbox"):
                start_holder(
                    self.api, holder, self._stock_image()["Id"], self._labels, limits, self.dialect
                )
            undo.callback(keep.collect, lambda: entries_of_holder(self.api, holder))
        # By name, because a request that fails may still have made the container.
        undo.callback(self._remove, name)

        def start(sees_cache: bool) -> socket.socket:
            mounts, holds = self._mounts(
                files, folders | (libraries if sees_cache else {}), sees_cache
            )
            config = self.host_config(image, mounts, limits)
            config["Mounts"] += holds
            if program.keeps:
                config["VolumesFrom"] = [holder]
                config["Tmpfs"].pop(layout.KEEP, None)
            with engine_errors("start a sandbox"):
                self._create(name, program, image, config)
                stream = undo.enter_context(self._attach(name))
                self.dialect.start(self.api, name)
            return stream

        try:
            stream = start(self._sees_cache)
        except InfraError as error:
            # An engine in a virtual machine, or on another host, names a path that it lacks.
            if str(cache_folder("live").parent) not in str(error):
                raise
            self._remove(name)
            self._sees_cache = False
            stream = start(sees_cache=False)
        with engine_errors("start a sandbox"):
            started = self.api.inspect_container(name)
        kept, pid = started["HostConfig"], started["State"]["Pid"]
        is_visible = is_in_container(pid, started["Id"])
        means = self.dialect.means(kept)
        return Launched(
            describe(
                self.name,
                [image["Id"], folders[layout.FOGBOX].digest],
                limits,
                means,
                kept.get("Runtime"),
            ),
            lambda: _connect(stream, limits),
            lambda ended: self._status(name, ended),
            lambda: self._count_processes(name) >= self.dialect.host_processes(limits),
            lambda: usage_below(pid) if is_visible else ProcessorUse({}),
            keep,
        )

    def _stock_image(self) -> Image:
        return self.images.for_program(Program(()))

    def _mounts(
        self, files: Snapshot, folders: dict[str, Built], sees_cache: bool
    ) -> tuple[dict[str, Path], list[Mount]]:
        """What to bind, by the engine's own paths, and the volumes in which those lie."""
        holds = []

        def place(folder: Built) -> Path:
            if sees_cache:
                return folder.path
            with engine_errors("copy files for a sandbox"):
                path, hold = self._volumes.copy_of(folder)
            holds.append(hold)
            return path

        mounts = {target: place(folder) for target, folder in folders.items()}
        mounts["/etc/hosts"] = place(settings_folder()) / "hosts"
        if files:
            here, there = files.folder.path, place(files.folder)
            entries = layout.agent_mounts(here).items()
            mounts |= {target: there / path.relative_to(here) for target, path in entries}
        return mounts, holds

    def _create(self, name: str, program: Program, image: Image, config: dict[str, Any]) -> None:
        defaults = {"HOME": "/tmp"} if program.image else layout.ENVIRONMENT
        keep = {layout.KEEP_VARIABLE: layout.KEEP} if program.keeps else {}
        self.api.create_container(
            image["Id"],
            name=name,
            entrypoint=list(program.command) or None,
            environment={**defaults, **program.env, **keep},
            working_dir=layout.AGENT if program.files or not program.image else None,
            user=f"{layout.USER_ID}:{layout.USER_ID}",
            hostname=layout.HOSTNAME,
            labels=self._labels,
            healthcheck={"test": ["NONE"]},
            stdin_open=True,
            # Halves the start: the engine sets up no network, not even its empty one.
            network_disabled=True,
            use_config_proxy=False,
            host_config=config,
        )

    def _attach(self, name: str) -> socket.socket:
        streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        attached: Any = self.api.attach_socket(name, streams)
        stream = socket.socket(fileno=os.dup(attached.fileno()))
        attached._response.close()
        return stream

    def _status(self, name: str, exit_is_due: bool) -> ExitReport:
        with engine_errors("find the sandbox"):
            state = self.api.inspect_container(name)["State"]
            if state["Running"] and exit_is_due:
                with suppress(RequestException):
                    self.api.wait(name, timeout=5)
                state = self.api.inspect_container(name)["State"]
            code = None if state["Running"] else state["ExitCode"]
            was_killed = (
                code is not None and code > 128 and self.dialect.has_signalled(self.api, name)
            )
        return ExitReport(code, state["OOMKilled"], was_killed)

    def _count_processes(self, name: str) -> int:
        with engine_errors("find the sandbox"):
            stats: Any = self.api.stats(name, stream=False, one_shot=True)
        return int(stats.get("pids_stats", {}).get("current", 0))

    def _remove(self, name: str) -> None:
        with engine_errors("remove a sandbox"), suppress(NotFound):
            try:
                self.api.remove_container(name, force=True, v=True)
            except APIError as error:
                if error.status_code == 409:
                    # Another process is removing it.
                    self.api.wait(name, timeout=30, condition="removed")
                else:
                    # Podman fails on a container that exits at that very moment.
                    self.api.remove_container(name, force=True, v=True)


def _connect(stream: socket.socket, limits: SandboxLimits) -> Streams:
    def end_input() -> None:
        with suppress(OSError):
            stream.shutdown(socket.SHUT_WR)

    streams = Streams(stream.fileno(), end_input, limits)
    pending = bytearray()

    def split_frames(data: bytes) -> None:
        pending.extend(data)
        while len(pending) >= _HEADER.size:
            kind, size = _HEADER.unpack_from(pending)
            if len(pending) < (end := _HEADER.size + size):
                return
            receive = streams.receive_stdout if kind == 1 else streams.receive_stderr
            receive(bytes(pending[_HEADER.size : end]))
            del pending[:end]

    streams.listen(stream.fileno(), split_frames, has_stdout=True)
    return streams
