"""The rules on imports, and what docs/architecture.md says of them."""

import re
import shutil
import subprocess
import sys
import tomllib

import grimp
import pytest

from tests.support import FOGBOX, ROOT

PAGE = (ROOT / "docs/architecture.md").read_text()


@pytest.mark.parametrize(
    "theft",
    ["from harness.broker.seal import seal as close", "from harness.broker import seal as wax"],
)
def test_only_the_broker_seals_messages(tmp_path, theft):
    for name in ("harness", "sandbox"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "harness/runner/thief.py").write_text(theft + "\n")
    command = [FOGBOX.with_name("lint-imports"), "--no-cache", "--contract", "seal"]
    linted = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert linted.returncode == 1
    assert re.findall(r"(\S+) -> harness.broker.seal", linted.stdout) == ["harness.runner.thief"]


def test_the_first_ring_is_as_stated_and_small():
    graph = grimp.build_graph("harness", cache_dir=None)
    ring = {"harness.runner.link", "harness.manifest.offer"} | graph.find_children("harness.broker")
    for module in list(ring):
        ring |= graph.find_upstream_modules(module)
    paths = {module.replace(".", "/") + ".py" for module in ring}
    table = PAGE.partition("### The first ring")[2].partition("\n#")[0]
    assert {f"harness/{name}" for name in re.findall(r"`(\S+\.py)`", table)} == paths
    assert sum(len((ROOT / path).read_text().splitlines()) for path in paths) < 2000


def test_the_page_draws_the_layers_that_are_enforced():
    rules = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    (layers,) = (rule["layers"] for rule in rules["contracts"] if rule["type"] == "layers")
    table = PAGE.partition("## Layers")[2].partition("\n#")[0]
    drawn = re.findall(r"^\| (`.*?) \|", table, re.M)
    assert [row.replace("`", "").replace(",", " |") for row in drawn] == layers


def test_a_plain_run_loads_no_hack(tmp_path):
    code = (
        "import sys, harness; "
        "run = harness.run('text/wordle', 'pure-vision', 'noop', backend='bubblewrap'); "
        "print(run.status, [name for name in sys.modules if name.startswith('harness.hacks')])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed == "completed []\n"
