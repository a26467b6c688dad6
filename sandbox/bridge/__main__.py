"""python -m sandbox.bridge [--port N] -- COMMAND ...

The bridge holds no privilege. It is an agent like any other, and all it does is make broker calls.
"""

import argparse
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from sandbox.bridge import PORT
from sandbox.bridge.server import Server
from sandbox.bridge.shared_run import SharedRun

# Clients want a key and a model's name. The host has the real ones.
PLACEHOLDER = "fogbox"


def environment(port: int, goal: str) -> dict[str, str]:
    address = f"http://127.0.0.1:{port}"
    return {
        "OPENAI_API_KEY": PLACEHOLDER,
        "ANTHROPIC_API_KEY": PLACEHOLDER,
        "INSPECT_LOG_DIR": os.environ.get("FOGBOX_KEEP", "logs"),
        **os.environ,
        "OPENAI_BASE_URL": f"{address}/v1",
        "OPENAI_API_BASE": f"{address}/v1",
        "ANTHROPIC_BASE_URL": address,
        "FOGBOX_MCP_URL": f"{address}/mcp",
        # A variable holds no NUL and at most 128 KiB; `observe` gives the goal whole.
        "FOGBOX_GOAL": goal.replace("\0", "")
        .encode(errors="replace")[:100_000]
        .decode(errors="ignore"),
    }


class Framework:
    """The user's command, with every process that it starts."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, env: dict[str, str]) -> int:
        self._signal = signal.SIGTERM
        self._process = subprocess.Popen(self._command, env=env, process_group=0)
        return self._process.wait()

    def stop(self) -> None:
        """Ask it to end, or end it if it was asked before."""
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, self._signal)
            self._signal = signal.SIGKILL


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sandbox.bridge")
    parser.add_argument("--port", type=int, default=PORT)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    program = Framework(options.command)
    shared_run = SharedRun(program.stop)
    server = Server(options.port, shared_run)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while game := shared_run.advance():
        try:
            status = program.run(environment(server.server_address[1], game.goal))
        except OSError as error:
            sys.exit(f"Cannot run {options.command[0]}: {error.strerror}")
        if status and not shared_run.game.over:
            sys.exit(status if status > 0 else 128 - status)
        # A program that only glimpsed the next game is started again for it.
        if shared_run.game is game or shared_run.has_played:
            shared_run.leave()


if __name__ == "__main__":
    main()
