"""A socket on this machine that leads to a Docker engine on another.

The `docker` command carries each connection, so TLS, SSH and contexts work as they do for it.
"""

import functools
import shutil
import socket
import subprocess
import tempfile
import threading

from harness.base.errors import InfraError


class Doorway:
    def __init__(self, command: str) -> None:
        # No other user of the machine can enter this folder.
        self._folder = tempfile.TemporaryDirectory(prefix="fogbox-")
        self.path = f"{self._folder.name}/engine"
        self.last_failure = ""
        self._command = command
        self._listener = socket.create_server(self.path, family=socket.AF_UNIX)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            connection, _ = self._listener.accept()
            threading.Thread(target=self._carry, args=[connection], daemon=True).start()

    def _carry(self, connection: socket.socket) -> None:
        with connection:
            done = subprocess.run(
                [self._command, "system", "dial-stdio"],
                stdin=connection.fileno(),
                stdout=connection.fileno(),
                stderr=subprocess.PIPE,
                # It must outlast Ctrl-C, after which the sandboxes are removed through it.
                start_new_session=True,
            )
            self.last_failure = done.stderr.decode(errors="replace").strip()[-500:]


@functools.cache
def doorway_to(address: str) -> Doorway:
    if not (command := shutil.which("docker")):
        raise InfraError(f"The engine at {address} is remote, which needs the `docker` command.")
    return Doorway(command)
