"""The connection to the Docker engine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import docker
from docker.context import ContextAPI
from docker.errors import APIError, DockerException
from docker.transport import UnixHTTPAdapter
from requests import RequestException

from harness.base.errors import InfraError
from harness.isolation.remote import doorway_to


class _KeepingConnections(UnixHTTPAdapter):
    """The SDK connects anew for each URL, which for a remote engine is a new login."""

    def get_connection(self, url: str | bytes, proxies: Any = None) -> Any:
        # A connection that has led into a sandbox must never carry another request.
        return super().get_connection(url if "/attach" in str(url) else "shared", proxies)


def connect() -> docker.APIClient:
    """A client of the Docker engine. Blocks; raises `InfraError` if none answers."""
    where, doorway = "its usual socket", None
    try:
        address = os.environ.get("DOCKER_HOST") or ContextAPI.kwargs_from_context().get("base_url")
        where = address or where
        if address and not address.startswith(("unix:", "http+unix:")):
            doorway = doorway_to(address)
            address = f"unix://{doorway.path}"
        api = docker.APIClient(address, timeout=30 if doorway else 10)
    except DockerException as error:
        denied = "Permission denied" in str(error)
        advice = "Join the docker group." if denied else "Install and start Docker Engine."
        advice = doorway.last_failure if doorway else advice
        raise InfraError(f"No Docker engine answers at {where}. {advice}".strip()) from error
    api.timeout = 120
    first: Any = api.get_adapter("http+docker://")
    api.mount("http+docker://", _KeepingConnections(first.socket_path, max_pool_size=64))
    first.close()
    # Proxy settings mean nothing to a Unix socket, and looking them up slows each request.
    api.trust_env = False
    return api


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except APIError as error:
        raise InfraError(f"Docker could not {doing}: {error.explanation}") from error
    except (DockerException, RequestException) as error:
        raise InfraError(f"Lost the Docker engine while trying to {doing}: {error}") from error
