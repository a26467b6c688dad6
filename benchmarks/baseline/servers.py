"""Serves a GGUF file on this machine, with llama.cpp or Ollama, for as long as it is needed."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests

SERVERS = ("llama-server", "ollama")
CONTEXT_TOKENS = 4096
START_SECONDS = 300
HOW_TO_GET_ONE = """No model server is installed. Put llama-server or ollama on the PATH, such as by
    brew install llama.cpp
    conda install -c conda-forge 'ollama=*=cpu*'
or name any running OpenAI-compatible server: make baseline ARGS='--base-url URL --model NAME'"""


def find_server(wanted: str | None) -> str:
    found = (shutil.which(name) for name in ([wanted] if wanted else SERVERS))
    return next(filter(None, found), None) or sys.exit(HOW_TO_GET_ONE)


@contextmanager
def serving(
    program: str, weights: Path, name: str, port: int, threads: int, log: Path
) -> Iterator[str]:
    """The address of a new server, which ends with the block."""
    address = f"http://127.0.0.1:{port}"
    is_ollama = Path(program).name == "ollama"
    with tempfile.TemporaryDirectory(dir=weights.parent) as store, log.open("w") as output:
        # Ollama gets a store of its own, so the user's models are left alone.
        ours = {"OLLAMA_HOST": address, "OLLAMA_MODELS": store, "OLLAMA_NO_CLOUD": "1"}
        streams = {"env": os.environ | ours, "stdout": output, "stderr": output}
        arguments = f"--host 127.0.0.1 --port {port} -t {threads} -c {CONTEXT_TOKENS} -np 1".split()
        command = [program, "serve"] if is_ollama else [program, "-m", weights, *arguments]
        with subprocess.Popen(command, **streams) as server:
            try:
                _wait_for(server, address, log)
                if is_ollama:
                    recipe = Path(store) / "Modelfile"
                    recipe.write_text(f'FROM "{weights}"\nPARAMETER num_thread {threads}\n')
                    if subprocess.call([program, "create", name, "-f", recipe], **streams):
                        sys.exit(f"Ollama did not take the model; see {log}")
                yield f"{address}/v1"
            finally:
                server.terminate()


def _wait_for(server: subprocess.Popen, address: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            if requests.get(f"{address}/v1/models", timeout=5).ok:
                return
        except requests.RequestException:
            pass
        time.sleep(0.5)
    sys.exit(f"The model server did not start; see {log}")
