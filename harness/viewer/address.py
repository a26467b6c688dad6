"""Where a viewer listens. Light to import, so that a command can print it at once."""

import secrets
import socket
from dataclasses import dataclass
from typing import Self

from harness.base.errors import InputError

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Address:
    """A listening socket and its token, which is in the path: a cookie would reach other ports."""

    listener: socket.socket
    port: int
    token: str

    @classmethod
    def open(cls, port: int = 0) -> Self:
        """Listens from now on: a request that comes before the server is up waits for it."""
        if not 0 <= port <= 65535:
            raise InputError(f"The port must be from 0 to 65535, not {port}")
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            cause = (error.strerror or "").partition(" (")[0]
            raise InputError(f"Cannot listen on port {port}: {cause}") from None
        return cls(listener, listener.getsockname()[1], secrets.token_urlsafe(24))

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/{self.token}/"
