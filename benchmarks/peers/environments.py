"""Installs each peer into an environment of its own, and runs episodes there."""

import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

from harness.browser.locate import find_chromium

HERE = Path(__file__).parent
PACKAGES = {"miniwob": "miniwob==1.1.0", "browsergym": "browsergym-miniwob==0.14.3"}


def python_of(peer):
    folder = HERE.parents[1] / ".venv-peers" / peer
    uv, python = Path(sys.executable).with_name("uv"), folder / "bin/python"
    if not python.exists():
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    install = [uv, "pip", "install", "-q", "--compile-bytecode", "--python", python]
    subprocess.run([*install, PACKAGES[peer]], check=True)
    return python


def play_episodes(peer, task, clicks, steps, episodes, workers=1):
    """Each worker's step times and seconds; its start-up is not counted."""
    if peer == "miniwob" and not shutil.which("chromedriver"):
        sys.exit("The miniwob peer needs chromedriver: apt install chromium-driver")
    pages = Path(importlib.util.find_spec("miniwob").origin).parent / "html/miniwob"
    arguments = [peer, find_chromium(), pages, task, json.dumps(clicks), steps, episodes]
    command = [python_of(peer), "-P", HERE / "episodes.py", *map(str, arguments)]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(workers)]
    return [json.loads(worker.communicate()[0].splitlines()[-1]) for worker in running]
