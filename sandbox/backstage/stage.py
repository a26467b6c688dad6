"""A game's private folder, with the server that runs in it and the judge that visits it."""

from __future__ import annotations

import io
import json
import os
import socket
import subprocess
import sys
import tarfile
import threading
import time
from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_GIVEN = Path("/agent")
_FOLDER = Path("/tmp/game")
_CLOCK = Path("/tmp/.clock")
_VERDICT = Path("/tmp/.verdict")
_HERE = Path(__file__).parent
_LOG_TAIL = 1500


class StageError(Exception):
    """The server or the judge failed. The text goes on from its name."""


class Child:
    """A process, and the end of what it printed."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        try:
            self.process = subprocess.Popen(
                command,
                cwd=_FOLDER,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise StageError(
                f"cannot be run in its sandbox: {error.strerror}. The sandbox has `python` and the "
                "`requirements`; any other program needs an `image`"
            ) from None
        self._log = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def ends_within(self, seconds: float | None) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    def explain(self, what: str) -> str:
        self._reader.join(0.5)
        output = self._log.decode(errors="replace").strip()
        return f"{what}: {output}" if output else what

    def _read(self) -> None:
        while self.process.stdout and (chunk := os.read(self.process.stdout.fileno(), 65_536)):
            os.write(2, chunk)
            self._log = (self._log + chunk)[-_LOG_TAIL:]


class GameFolder:
    def __init__(self, on_exit: Callable[[str], None]) -> None:
        self._on_exit = on_exit
        self._environment = dict(os.environ)
        self._server: Child | None = None
        self._port = 0
        _FOLDER.mkdir()
        _unpack((_GIVEN / "game.tar").read_bytes())

    def set_clock(self, setting: str) -> None:
        draft = _CLOCK.with_suffix(".new")
        draft.write_text(setting)
        draft.replace(_CLOCK)

    def start(
        self, command: list[str], port: int, variables: dict[str, str], seconds: float, probe: bool
    ) -> bool:
        """Run the server, if there is one, until it listens. Gives whether the clock is held."""
        self._environment.update(variables)
        others = self._environment.get("PYTHONPATH", "").split(":")
        self._environment["PYTHONPATH"] = ":".join(filter(None, [f"{_HERE}/startup", *others]))
        has_clock = self._hold_clock(command, probe)
        if not command:
            return has_clock
        self._port, deadline = port, time.monotonic() + seconds
        self._server = server = Child(command, self._environment)
        while not self._is_listening():
            if server.process.poll() is not None:
                raise StageError(server.explain("ended before it listened"))
            if time.monotonic() > deadline:
                late = f"did not listen on port {port} within the load_timeout of {seconds:g} s"
                raise StageError(server.explain(late))
            time.sleep(0.002 + (time.monotonic() - deadline + seconds) / 100)
        threading.Thread(target=self._watch, args=[server], daemon=True).start()
        return has_clock

    def connect(self) -> socket.socket:
        for family, address in (socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1"):
            connection = socket.socket(family)
            if connection.connect_ex((address, self._port)) == 0:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return connection
            connection.close()
        raise ConnectionRefusedError

    def check(self, seconds: float) -> None:
        """Raise if the server is dead, or dies within the time."""
        if server := self._server:
            if server.ends_within(seconds) or (not self._is_listening() and server.ends_within(1)):
                raise StageError(_obituary(server))
            if not self._is_listening():
                raise StageError(server.explain("stopped listening"))

    def rest(self, seconds: float) -> None:
        """Wait until nothing in the sandbox has work to do."""
        deadline, calm = time.monotonic() + seconds, 0
        while calm < 2 and time.monotonic() < deadline:
            time.sleep(0.001)
            calm = 0 if _is_busy() else calm + 1

    def judge(self, ending: dict[str, object], source: str, files: str, seconds: float) -> object:
        _unpack(a2b_base64(files))
        _VERDICT.write_text(json.dumps({"ending": ending, "source": source}))
        # An image's own Python has the image's packages. The arguments run the one that runs this.
        has_python = any(Path(folder, "python3").exists() for folder in os.get_exec_path())
        python = ["python3"] if has_python else sys.argv[1:]
        command = [*python, str(_HERE / "judging.py"), str(_VERDICT)]
        judge = Child(command, self._environment)
        if not judge.ends_within(seconds):
            raise StageError(judge.explain(f"gave no verdict within {seconds:g} s"))
        written = json.loads(_VERDICT.read_text())
        if "verdict" not in written:
            raise StageError(judge.explain("failed"))
        return written["verdict"]

    def _hold_clock(self, command: list[str], probe: bool) -> bool:
        library = _GIVEN / "libfaketime.so"
        # With these options Python skips `startup`, and could not sleep under the library.
        if not library.exists() or {"-I", "-E", "-S"}.intersection(command[:3]):
            return False
        held = {
            **self._environment,
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(_CLOCK),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }
        if probe:
            # An image may have another C library than the one that the host's copy was built for.
            try:
                trial = subprocess.run(["/bin/sh", "-c", ":"], env=held, capture_output=True)
            except OSError:
                return False
            if trial.returncode or trial.stderr:
                return False
        self._environment = held
        return True

    def _is_listening(self) -> bool:
        with suppress(OSError), self.connect():
            return True
        return False

    def _watch(self, server: Child) -> None:
        # Not `wait()`, whose lock would keep `check` from seeing the end.
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, server.process.pid, os.WEXITED | os.WNOWAIT)
        server.ends_within(None)
        self._on_exit(_obituary(server))


def _obituary(server: Child) -> str:
    return server.explain(f"ended with status {server.process.returncode}")


def _unpack(packed: bytes) -> None:
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
        # The host made it, with nothing that leads out of the folder.
        archive.extraction_filter = lambda member, _: member
        archive.extractall(_FOLDER)


def _is_busy() -> bool:
    me = str(threading.get_native_id())
    for thread in Path("/proc").glob("[0-9]*/task/*"):
        with suppress(OSError, IndexError):
            state = (thread / "stat").read_bytes().rpartition(b") ")[2][0]
            if thread.name != me and state in b"RD":
                return True
    return False
