"""The main job from a wheel and from a git URL, in a new environment outside the checkout."""

import json
import subprocess
import sys

import pytest

from tests.support import FOGBOX, ROOT

UV = FOGBOX.with_name("uv")


@pytest.mark.sweep
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_core_install_plays_the_maze_and_names_missing_extras(tmp_path, backend, source):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--wheel", ROOT, "--out-dir", tmp_path)
        [package] = tmp_path.glob("*.whl")
    run(UV, "venv", "--python", sys.executable, "new")
    assert run(UV, "pip", "install", "--python", "new/bin/python", package).returncode == 0
    options = "--track", "pure-vision", "--agent", "explorer", "--backend", backend.name, "--json"
    assert json.loads(run("new/bin/fogbox", "run", "maze", *options).stdout)["success"] is True
    missing = run("new/bin/fogbox", "run", "miniwob/click-button", *options)
    assert (missing.returncode, "pip install 'fogbox[miniwob]'" in missing.stderr) == (2, True)
