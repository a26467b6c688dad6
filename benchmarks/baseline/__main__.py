"""Plays MiniWoB++ with a small real model and with `random`, and writes their boards."""

import argparse
import socket
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import psutil
import yaml

from benchmarks.baseline.servers import SERVERS, find_server, serving

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODEL = REPOSITORY.partition("/")[2]
TASKS = [
    "click-button",
    "click-dialog-2",
    "click-link",
    "click-option",
    "click-tab",
    "click-test-2",
    "enter-text",
    "focus-text",
]
# The model reads only text, and its chat template has no tool calls.
SETTINGS = {"temperature": 0, "images": 0, "actions": "text", "max_tokens": 128}


def weights() -> Path:
    from huggingface_hub import cached_assets_path, snapshot_download

    from benchmarks.baseline.convert import convert

    file = cached_assets_path("fogbox", "baseline") / f"{MODEL}-Q8_0.gguf"
    if not file.exists():
        print(f"Downloading and converting {REPOSITORY} (3.4 GB, only the first time)...")
        files = ["config.json", "tokenizer*.json", "model.safetensors"]
        convert(Path(snapshot_download(REPOSITORY, allow_patterns=files)), file)
    return file


def play(folder: Path, tasks: list[str], seeds: int, model: str, address: str) -> None:
    agent = {"agent": f"model:openai-compatible/{model}", "name": model}
    suite = {
        "games": [f"miniwob/{task}" for task in tasks],
        "tracks": [str(Path(__file__).with_name("track.yaml"))],
        "agents": ["random", agent | {"model_settings": SETTINGS | {"base_url": address}}],
        "seeds": seeds,
    }
    file, page = folder.with_suffix(".yaml"), folder.with_suffix(".html")
    file.write_text(yaml.safe_dump(suite, sort_keys=False))
    # One run at a time, as the server has one slot, which keeps the prompt in its cache.
    fogbox("eval", file, "--out", folder, "--workers", "1", "--no-audit")
    fogbox("board", folder, "--html", page, "--markdown", folder.with_suffix(".md"))
    fogbox("board", folder)


def fogbox(*arguments: str | Path) -> None:
    if status := subprocess.call([Path(sys.executable).with_name("fogbox"), *arguments]):
        sys.exit(status)


def port_for(out: Path) -> int:
    """A free port, kept with the results: the address is part of the agent that they resume."""
    file = out / "port"
    if not file.exists():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            file.write_text(str(probe.getsockname()[1]))
    return int(file.read_text())


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.baseline", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/baseline"), help="resumed if there")
    parser.add_argument("--seeds", type=int, default=10, help="games of each task")
    parser.add_argument("--button-seeds", type=int, default=30, help="more games of click-button")
    parser.add_argument("--server", help=f"the program: {' or '.join(SERVERS)}, or a path to one")
    parser.add_argument("--threads", type=int, default=psutil.cpu_count(logical=False) or 1)
    parser.add_argument("--base-url", help="a server that is already running")
    parser.add_argument("--model", default=MODEL, help="the model's name on that server")
    options = parser.parse_args()
    if options.model != MODEL and not options.base_url:
        parser.error("--model goes with --base-url")
    program = None if options.base_url else find_server(options.server)
    out = options.out
    out.mkdir(parents=True, exist_ok=True)
    server = (
        serving(program, weights(), MODEL, port_for(out), options.threads, out / "server.log")
        if program
        else nullcontext(options.base_url)
    )
    suites = {"tasks": (TASKS, options.seeds), "click-button": (TASKS[:1], options.button_seeds)}
    with server as address:
        for name, (tasks, seeds) in suites.items():
            if seeds:
                play(out / name, tasks, seeds, options.model, address)


if __name__ == "__main__":
    main()
