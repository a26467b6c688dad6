"""Runs every Python example of the manual, as a reader would.

An example that imports the SDK or reads stdin is an agent. It plays in a sandbox, on the game and
track of the nearest `fogbox run` with a `.py` agent on its page. That game is a stock one, or one
that the page makes with `fogbox games new`. A page's other examples are one script, run in a
folder that holds only `examples/` and `suites/`.
"""

import re
import shutil
import subprocess
import sys
import textwrap
from contextlib import suppress

import pytest

import harness
from harness.base.errors import InputError
from tests.support import ROOT, fogbox

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLE = re.compile(r"^( *)```(?:python|py)\b[^\n]*\n(.*?)^\1```", re.M | re.S)
AGENT = re.compile(r"^\s*(from|import) sandbox\b|\bsys\.stdin\b", re.M)
COMMAND = re.compile(r"fogbox run ([\w./-]+) (?=.*--agent \S+\.py\b).*--track ([\w-]+)(?=\s)")
DEFAULT_GAME = {"game": "miniwob/click-button", "track": "dom-assisted"}


def examples(page, *, agents):
    """Each example's line and source."""
    text = page.read_text()
    return [
        (text.count("\n", 0, found.start(2)) + 1, textwrap.dedent(found[2]))
        for found in EXAMPLE.finditer(text)
        if bool(AGENT.search(found[2])) == agents
    ]


def plan_for(page, line, agent):
    """The nearest command whose game and track exist says what the agent plays."""
    commands = sorted(
        (abs(number - line), found[1], found[2])
        for number, text in enumerate(page.read_text().splitlines(keepends=True), 1)
        if (found := COMMAND.search(text))
    )
    for _, game, track in commands:
        with suppress(InputError):
            return harness.prepare(harness.Request(game=game, track=track, agent=agent))
    return harness.prepare(harness.Request(**DEFAULT_GAME, agent=agent))


AGENTS = [
    pytest.param(page, line, source, id=f"{page.name}:{line}")
    for page in PAGES
    for line, source in examples(page, agents=True)
]
SCRIPT_PAGES = [page for page in PAGES if examples(page, agents=False)]


def test_the_manual_has_examples_of_both_kinds():
    assert AGENTS and SCRIPT_PAGES


@pytest.mark.parametrize(("page", "line", "source"), AGENTS)
async def test_an_example_agent_plays(host, tmp_path, monkeypatch, page, line, source):
    monkeypatch.chdir(tmp_path)
    for name in set(re.findall(r"^fogbox games new ([\w-]+) *$", page.read_text(), re.M)):
        assert fogbox("games", "new", name).returncode == 0
    (agent := tmp_path / "my_agent.py").write_text(source)
    run = await host.run(plan_for(page, line, agent), tmp_path / "runs", 1)
    log = (run.folder / "agent.log").read_text()
    assert run.status == "completed", f"{run.result.cause}\n{log}"
    assert "Traceback" not in log
    assert run.result.steps > 0


@pytest.mark.parametrize("page", SCRIPT_PAGES, ids=lambda page: page.name)
def test_a_pages_scripts_run(tmp_path, page):
    for name in ("examples", "suites"):
        shutil.copytree(ROOT / name, tmp_path / name)
    script = ""
    for line, source in examples(page, agents=False):
        # Padded, so that a traceback gives the page's own line numbers.
        script += "\n" * (line - 1 - script.count("\n")) + source
    (tmp_path / "example.py").write_text(script)
    command = [sys.executable, "example.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
