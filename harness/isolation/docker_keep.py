"""/keep on Docker: a volume in memory, which a second, idle container holds mounted.

Docker drops such a volume's content when the last container that uses it stops, and an agent may
stop at any moment. A folder on the host's disk would outlast it, but could not be limited in size.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

import docker
from docker.errors import NotFound
from docker.types import LogConfig, Mount

from harness.core.limits import SandboxLimits
from harness.isolation import layout
from harness.isolation.docker_config import Dialect
from harness.isolation.engine import engine_errors
from harness.isolation.keep import Entry, entries_in_archive
from harness.isolation.owner import OWNER_LABEL, is_dead

KEEP_LABEL = "fogbox.keep"


def start_holder(
    api: docker.APIClient,
    name: str,
    image: str,
    labels: Mapping[str, str],
    limits: SandboxLimits,
    dialect: Dialect,
) -> None:
    """The volume has the container's name. Podman drops the options of one that has none."""
    # Podman takes `size` for a quota on its disk, so it gets the number of 4 KB pages.
    megabytes = layout.keep_mb(limits)
    size = f"nr_blocks={megabytes * 256}" if dialect.is_podman else f"size={megabytes}m"
    options = f"{size},uid={layout.USER_ID},gid={layout.USER_ID}"
    memory = {"type": "tmpfs", "device": "tmpfs", "o": options}
    api.create_volume(name, "local", memory, {KEEP_LABEL: labels[OWNER_LABEL]})
    config = api.create_host_config(
        network_mode="none",
        read_only=True,
        cap_drop=["ALL"],
        ulimits=dialect.ulimits(limits) if dialect.is_podman else None,
        mounts=[Mount(layout.KEEP, name, no_copy=True)],
        log_config=LogConfig(type="none"),
    )
    api.create_container(
        image,
        name=name,
        entrypoint=["sleep", "infinity"],
        # Podman gives a new volume to the first user that mounts it.
        user=f"{layout.USER_ID}:{layout.USER_ID}",
        labels=dict(labels),
        network_disabled=True,
        use_config_proxy=False,
        host_config=config,
    )
    api.start(name)


def remove_volume(api: docker.APIClient, name: str) -> None:
    with engine_errors("remove a sandbox"), suppress(NotFound):
        api.remove_volume(name)


def orphaned_volumes(api: docker.APIClient) -> list[str]:
    with engine_errors("list volumes"):
        found = api.volumes({"label": KEEP_LABEL})["Volumes"] or []
    return [each["Name"] for each in found if is_dead(each["Labels"][KEEP_LABEL])]


def entries_of_holder(api: Any, name: str) -> Iterator[Entry]:
    # The SDK's own method gives chunks, with no way to stop a download that is too large.
    url = f"{api.base_url}/v{api.api_version}/containers/{name}/archive"
    query, plain = {"path": layout.KEEP}, {"Accept-Encoding": "identity"}
    with (
        engine_errors("read the kept files"),
        closing(api.get(url, params=query, headers=plain, stream=True, timeout=60)) as response,
    ):
        response.raise_for_status()
        yield from entries_in_archive(response.raw)
