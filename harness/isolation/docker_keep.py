"""/keep on Docker: a volume in memory, which a second, idle container holds mounted.

Docker drops such a volume's content when the last container that uses it stops, and an agent may
stop at any moment. A folder on the host's disk would outlast it, but could not be limited in size.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

import docker
from docker.types import DriverConfig, LogConfig, Mount

from harness.core.limits import SandboxLimits
from harness.isolation import layout
from harness.isolation.engine import engine_errors
from harness.isolation.keep import Entry, entries_in_archive


def start_holder(
    api: docker.APIClient, name: str, image: str, labels: Mapping[str, str], limits: SandboxLimits
) -> None:
    """The volume has no name, so it is removed with the container."""
    options = f"size={layout.keep_mb(limits)}m,uid={layout.USER_ID},gid={layout.USER_ID}"
    memory = DriverConfig("local", {"type": "tmpfs", "device": "tmpfs", "o": options})
    config = api.create_host_config(
        network_mode="none",
        read_only=True,
        cap_drop=["ALL"],
        mounts=[Mount(layout.KEEP, None, no_copy=True, driver_config=memory)],
        log_config=LogConfig(type="none"),
    )
    api.create_container(
        image,
        name=name,
        entrypoint=["sleep", "infinity"],
        labels=dict(labels),
        network_disabled=True,
        use_config_proxy=False,
        host_config=config,
    )
    api.start(name)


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
