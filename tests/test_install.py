"""Installing Fogbox: what it declares, and the main job in a new environment."""

import json
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions, version

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import FOGBOX, ROOT

UV = FOGBOX.with_name("uv")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = {name: needs for name, needs in PROJECT["optional-dependencies"].items() if name != "dev"}
DECLARED = [
    Requirement(each) for needs in (PROJECT["dependencies"], *EXTRAS.values()) for each in needs
]
INSTALL = UV, "pip", "install", "--python", "new/bin/python"
PLAY = "--track", "pure-vision", "--agent", "explorer", "--json", "--backend"


@pytest.fixture
def run(tmp_path):
    """Runs a command outside the checkout, beside the empty environment `new`."""

    def run(*command, status=0):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    run(UV, "venv", "--python", sys.executable, "new")
    return run


@pytest.fixture
def wheel(run, tmp_path):
    run(UV, "build", "--wheel", ROOT, "--out-dir", tmp_path)
    return next(tmp_path.glob("*.whl"))


def wins_the_maze(run, backend):
    return json.loads(run("new/bin/fogbox", "run", "maze", *PLAY, backend).stdout)["success"]


def test_every_imported_library_is_declared():
    graph = grimp.build_graph("harness", "sandbox", include_external_packages=True, cache_dir=None)
    imported = {module.partition(".")[0] for module in graph.modules}
    declared, providers = (
        {canonicalize_name(each.name) for each in DECLARED},
        packages_distributions(),
    )
    undeclared = [
        library
        for library in imported - {"harness", "sandbox", *sys.stdlib_module_names}
        if declared.isdisjoint(map(canonicalize_name, providers.get(library, [library])))
    ]
    assert "pydantic" in imported
    assert undeclared == []


def test_every_declared_library_has_a_lower_bound():
    for each in DECLARED:
        assert {bound.operator for bound in each.specifier} & {">=", "=="}, each.name


def test_the_wheel_holds_all_that_the_maze_needs(run, wheel, tmp_path):
    run(*INSTALL, "--no-deps", wheel)
    # This lends the libraries, and not the checkout: a .pth file's own .pth files are not read.
    [site] = tmp_path.glob("new/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert run("new/bin/fogbox", "--version").stdout == f"fogbox {version('fogbox')}\n"
    assert wins_the_maze(run, "bubblewrap") is True


@pytest.mark.sweep
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_core_install_plays_the_maze_and_names_missing_extras(run, wheel, backend, source):
    run(*INSTALL, wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    assert wins_the_maze(run, backend.name) is True
    missing = run("new/bin/fogbox", "run", "miniwob/click-button", *PLAY, backend.name, status=2)
    assert "pip install 'fogbox[miniwob]'" in missing.stderr


def test_the_lowest_versions_play_the_maze(run):
    # Only a source tree's dependencies count as direct; a wheel's would be the newest.
    run(*INSTALL, "--resolution", "lowest-direct", "--editable", ROOT)
    [lowest] = next(each.specifier for each in DECLARED if each.name == "typer")
    assert f"Version: {lowest.version}" in run(UV, "pip", "show", "--python", "new", "typer").stdout
    assert wins_the_maze(run, "bubblewrap") is True


@pytest.mark.sweep
def test_the_lowest_extras_pass_the_model_and_gym_tests(run):
    run(*INSTALL, "--resolution", "lowest-direct", "--editable", f"{ROOT}[{','.join(EXTRAS)}]")
    run(*INSTALL, "pytest", "pytest-asyncio", "pytest-timeout", "hypothesis", "jsonschema", "mcp")
    run("new/bin/pytest", "-q", ROOT / "tests" / "models")
