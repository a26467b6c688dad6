"""The connection to the Docker engine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import docker
from docker.errors import APIError, DockerException
from requests import RequestException

from harness.base.errors import InfraError


def connect() -> docker.APIClient:
    """A client of the Docker engine. Blocks; raises `InfraError` if none answers."""
    where = os.environ.get("DOCKER_HOST", "its usual socket")
    try:
        api = docker.from_env(timeout=10, max_pool_size=64).api
    except DockerException as error:
        denied = "Permission denied" in str(error)
        advice = "Join the docker group." if denied else "Install and start Docker Engine."
        raise InfraError(f"No Docker engine answers at {where}. {advice}") from error
    if api.base_url != "http+docker://localhost":
        api.close()
        raise InfraError(f"The Docker engine at {where} is remote; Fogbox needs a Unix socket.")
    api.timeout = 120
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
