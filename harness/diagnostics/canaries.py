"""What the probe sets up on the host for a sandbox to reach for. It aims at nothing else."""

import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from harness.games.catalog import STOCK

_NAMESPACES = ("pid", "net", "ipc", "uts", "mnt")


@contextmanager
def canaries(parent: Path | None = None) -> Iterator[dict[str, Any]]:
    """The probe's targets, open to every user so that only the sandbox's walls guard them."""
    token = f"fogbox_canary_{secrets.token_hex(6)}"
    with ExitStack() as undo:
        folder = Path(undo.enter_context(tempfile.TemporaryDirectory("", "fogbox-probe-", parent)))
        folder.chmod(0o755)
        for name in ("canary.txt", "truth.jsonl"):
            (folder / name).write_text(token)
            (folder / name).chmod(0o644)
        os.environ[token.upper()] = token
        undo.callback(os.environ.pop, token.upper())
        tcp = undo.enter_context(socket.create_server(("127.0.0.1", 0)))
        is_linux = sys.platform == "linux"
        sockets = [str(folder / "s"), *[f"\0{token}"] * is_linux]
        for address in sockets:
            undo.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        (folder / "s").chmod(0o666)
        own = {kind: Path("/proc/self/ns", kind) for kind in _NAMESPACES if is_linux}
        yield {
            "file": str(folder / "canary.txt"),
            "record": str(folder / "truth.jsonl"),
            "variable": token,
            "port": tcp.getsockname()[1],
            "sockets": sockets,
            "game": str(STOCK / "maze" / "game.yaml"),
            "neighbour": f"neighbour-{secrets.token_hex(6)}",
            "namespaces": {kind: path.stat().st_ino for kind, path in own.items()},
        }
