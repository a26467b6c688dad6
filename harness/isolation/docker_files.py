"""Folders of the cache, for an engine that cannot see it: each is copied into a volume, once.

A volume cannot be renamed when it is full, so a second, empty one marks it as whole.
"""

import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from docker.errors import APIError
from docker.types import Mount

from harness.isolation.cache import Built
from harness.isolation.images import Image, archive_of
from harness.isolation.owner import OWNER_LABEL, is_dead
from harness.isolation.snapshot import surplus

CONTENT_LABEL = "fogbox.content"
_SIZE_LABEL = "fogbox.size"
_WHOLE = "-whole"
# Sandboxes bind this folder, so they do not start on an empty volume that the engine made anew.
_INSIDE = "files"


class Volumes:
    def __init__(self, api: Any, image: Callable[[], Image], labels: Mapping[str, str]) -> None:
        self._api, self._image, self._labels = api, image, dict(labels)
        self._filling = threading.Lock()

    def copy_of(self, folder: Built) -> tuple[Path, Mount]:
        """Where the engine has the folder, and a mount that keeps it from being pruned."""
        if not (volume := self._find(folder)):
            with self._filling:
                volume = self._find(folder) or self._fill(folder)
        held_at = f"/opt/fogbox-held/{folder.digest[:12]}"
        hold = Mount(held_at, volume["Name"], read_only=True, no_copy=True)
        return Path(volume["Mountpoint"], _INSIDE), hold

    def _listed(self, label: str) -> dict[str, Any]:
        return {each["Name"]: each for each in self._api.volumes({"label": label})["Volumes"] or []}

    def _find(self, folder: Built) -> Any:
        found = self._listed(f"{CONTENT_LABEL}={folder.digest}")
        return next((found[name] for name in sorted(found) if name + _WHOLE in found), None)

    def _fill(self, folder: Built) -> Any:
        self._remove_surplus()
        name = f"fogbox-files-{secrets.token_hex(8)}"
        labels = self._labels | {CONTENT_LABEL: folder.digest}
        with archive_of({_INSIDE: folder.path}) as archive:
            size = {_SIZE_LABEL: str(archive.seek(0, 2))}
            archive.seek(0)
            volume = self._api.create_volume(name, labels=labels | size)
            # The engine writes to a volume only through a container, which need not run.
            config = self._api.create_host_config(
                network_mode="none", mounts=[Mount("/volume", name, no_copy=True)]
            )
            self._api.create_container(
                self._image()["Id"], ["true"], name=name, labels=self._labels, host_config=config
            )
            try:
                self._api.put_archive(name, "/volume", archive)
            finally:
                self._api.remove_container(name)
        self._api.create_volume(name + _WHOLE, labels=labels)
        return volume

    def _remove_surplus(self) -> None:
        found, sizes, unwanted = self._listed(CONTENT_LABEL), {}, []
        for name in sorted(found, key=lambda name: found[name]["CreatedAt"], reverse=True):
            labels = found[name]["Labels"]
            if name + _WHOLE in found or (
                _SIZE_LABEL in labels and not is_dead(labels[OWNER_LABEL])
            ):
                sizes[name] = int(labels[_SIZE_LABEL])
            elif not (name.endswith(_WHOLE) and name.removesuffix(_WHOLE) in found):
                unwanted.append(name)
        for name in (*unwanted, *surplus(sizes.items())):
            # The engine refuses to remove one that a sandbox holds.
            with suppress(APIError):
                self._api.remove_volume(name)
                self._api.remove_volume(name + _WHOLE)
