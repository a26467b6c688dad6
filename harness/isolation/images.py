"""Builds and finds the Docker images. Each tag is a digest of what went into the image."""

import io
import os
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import docker
from docker.errors import APIError, ImageNotFound

from harness.base.errors import InfraError, InputError
from harness.base.shipped import IMAGES
from harness.isolation import layout
from harness.isolation.cache import Built, announce, cached, digest_of, locked
from harness.isolation.engine import connect, engine_errors
from harness.isolation.owner import OWNER_LABEL, owner_of
from harness.isolation.ports import Program
from harness.isolation.rootfs import bundled_versions, root_file_system
from harness.isolation.wheels import requirements_folder

ROLES = ("agent", "workbench")
OFFICIAL_BASE = f"python:{layout.PYTHON_VERSION}-slim"
LOCAL_BASE = "fogbox-base"
_LIBRARIES = ("/usr", layout.PACKAGES)
_LARGEST_TO_UNPACK = 2**30

Image = dict[str, Any]


class Images:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api
        self._inspect: Callable[[str], Image] = api.inspect_image
        recipes = [path.read_bytes() for path in sorted(IMAGES.iterdir()) if path.is_file()]
        self._version = digest_of([*recipes, layout.PYTHON_VERSION, *bundled_versions()])[:12]

    def tag(self, role: str) -> str:
        return f"fogbox-{role}:{self._version}"

    def find(self, name: str) -> Image | None:
        try:
            return self._inspect(name)
        except ImageNotFound:
            return None

    def for_program(self, program: Program) -> Image:
        with engine_errors("prepare the image"):
            if program.image:
                return self.own(program.image)
            image = self._once(self.tag(program.role), self._build_roles)
            if not program.requirements:
                return image
            wheels = requirements_folder(program.requirements, self._machine())
            tag = f"fogbox-requirements:{digest_of([image['Id'], wheels.digest])[:12]}"
            context = {"requirements": wheels.path}
            return self._once(tag, lambda: self._build("requirements", tag, image["Id"], context))

    def libraries(self, image: Image) -> dict[str, Built]:
        """Copies on the host of the folders that Python loads, by their place in Fogbox's image.

        Through fuse-overlayfs each container would read them anew, and hold its own copy in memory.
        """
        driver = (image.get("GraphDriver") or {}).get("Name")
        if driver != "fuse-overlayfs" or image["Size"] > _LARGEST_TO_UNPACK:
            return {}
        return {path: self._unpacked(image["Id"], path) for path in _LIBRARIES}

    def _unpacked(self, image: str, path: str) -> Built:
        def build(target: Path) -> None:
            labels = {OWNER_LABEL: str(owner_of(os.getpid()))}
            with engine_errors("read the image"), tempfile.TemporaryFile() as file:
                container = self._api.create_container(image, labels=labels)["Id"]
                try:
                    file.writelines(self._api.get_archive(container, f"{path}/.")[0])
                finally:
                    self._api.remove_container(container, v=True)
                file.seek(0)
                with tarfile.open(fileobj=file) as archive:
                    archive.extractall(target, filter="tar")
            if (target / "sbin").is_dir() and not (target / "sbin").is_symlink():
                # The engine mounts its init here, and cannot make the file in a read-only folder.
                (target / "sbin/docker-init").touch()

        return cached("image", digest_of([image, path]), build)

    def build(self, base: str | None = None, *, force: bool = False) -> dict[str, str]:
        """Build the roles' images where missing, or anew if forced or given a base."""
        with engine_errors("build the images"):
            if base or force:
                with locked("images"):
                    self._build_roles(base)
            return {
                self.tag(role): self._once(self.tag(role), self._build_roles)["Id"]
                for role in ROLES
            }

    def own(self, name: str) -> Image:
        if image := self.find(name):
            return image
        raise InputError(
            f"The agent's image {name} is not on this machine, and Fogbox never pulls one. "
            f"Build it, or run `docker pull {name}`."
        )

    def _once(self, tag: str, build: Callable[[], None]) -> Image:
        if image := self.find(tag):
            return image
        with locked("images"):
            if not self.find(tag):
                announce(f"Building the image {tag}")
                build()
            return self._inspect(tag)

    def _build_roles(self, base: str | None = None) -> None:
        base = base or os.environ.get("FOGBOX_BASE_IMAGE") or self._default_base()
        if base == "local":
            root = root_file_system()
            base, packages = self._import_base(root.path), root.path / layout.PACKAGES[1:]
        else:
            if not self.find(base):
                self._pull(base)
            wheels = requirements_folder(bundled_versions(), self._machine(), layout.PACKAGES)
            packages = wheels.path
        context = {"packages": packages, "sitecustomize.py": IMAGES / "sitecustomize.py"}
        self._build("agent", self.tag("agent"), base, context)
        self._build("workbench", self.tag("workbench"), self.tag("agent"), {})
        for role in ROLES:
            self._api.tag(self.tag(role), f"fogbox-{role}", "latest")

    def _default_base(self) -> str:
        if self.find(OFFICIAL_BASE):
            return OFFICIAL_BASE
        if self.find(LOCAL_BASE):
            return "local"
        try:
            self._pull(OFFICIAL_BASE)
        except InfraError:
            if sys.platform != "linux":
                raise
            announce(f"Cannot pull {OFFICIAL_BASE}, so making a base from this machine's Python")
            return "local"
        return OFFICIAL_BASE

    def _pull(self, name: str) -> None:
        try:
            _follow(self._api.pull(name, stream=True, decode=True), f"pull {name}")
        except APIError as error:
            raise InfraError(f"Docker could not pull {name}: {error.explanation}") from error

    def _import_base(self, root: Path) -> str:
        with archive_of({".": root}, leave_out=f".{layout.PACKAGES}") as archive:
            changes = ["ENV PATH=/usr/local/bin:/usr/bin:/bin"]
            self._api.import_image_from_data(archive, LOCAL_BASE, "latest", changes=changes)
        return LOCAL_BASE

    def _build(self, recipe: str, tag: str, base: str, context: Mapping[str, Path]) -> None:
        with archive_of({"Dockerfile": IMAGES / f"{recipe}.Dockerfile", **context}) as archive:
            progress = self._api.build(
                fileobj=archive,
                custom_context=True,
                tag=tag,
                buildargs={"BASE": base, "PYTHON_VERSION": layout.PYTHON_VERSION},
                network_mode="none",
                use_config_proxy=False,
                forcerm=True,
                rm=True,
                decode=True,
            )
            _follow(progress, f"build {tag}")

    def _machine(self) -> str:
        architecture = self._api.version()["Arch"]
        return {"amd64": "x86_64", "arm64": "aarch64"}.get(architecture, str(architecture))


def image_id(name: str) -> str:
    """The id of the image that has this name now. A tag can be moved to another at any time."""
    try:
        api = connect()
    except InfraError as error:
        raise InputError(f"The agent's image {name} needs the docker backend. {error}") from None
    with closing(api), engine_errors("find the image"):
        return str(Images(api).own(name)["Id"])


def _follow(progress: Iterator[dict[str, Any]], doing: str) -> None:
    output = io.StringIO()
    for step in progress:
        output.write(step.get("stream", ""))
        if "error" in step:
            last = "\n".join(output.getvalue().splitlines()[-3:])
            raise InfraError(f"Docker could not {doing}: {step['error']}\n{last}".strip())


@contextmanager
def archive_of(contents: Mapping[str, Path], leave_out: str | None = None) -> Iterator[IO[bytes]]:
    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        entry.uid = entry.gid = entry.mtime = 0
        entry.uname = entry.gname = ""
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        return None if entry.name == leave_out else entry

    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            for name, path in contents.items():
                archive.add(path, name, filter=anonymous)
        file.seek(0)
        yield file
