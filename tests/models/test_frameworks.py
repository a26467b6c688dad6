"""Other people's agent frameworks win through the bridge, unchanged.

They are installed as their examples say, so this runs with `make sweep` and not with `make test`.
"""

import json
import re
import shutil
import subprocess

import pytest

from tests.models.model_runs import log_of, play
from tests.models.provider import Say, call
from tests.support import ROOT

pytestmark = pytest.mark.sweep
EXAMPLES = ROOT / "examples/frameworks"


def texts(value):
    if isinstance(value, dict | list):
        children = value.values() if isinstance(value, dict) else value
        return [text for child in children for text in texts(child)]
    return [value] if isinstance(value, str) else []


async def player(request):
    """A model that looks, makes two mistakes, and then clicks what the goal names and waits."""
    names = [tool["function"]["name"] for tool in request.get("tools", ())]
    tools = {name.rpartition("__")[2]: name for name in names}
    heard = "\n".join(texts(request["messages"])).replace('\\"', '"').replace("\\n", "\n")
    if "ToolSearch" in tools and "is available" not in heard:
        return Say(calls=[("ToolSearch", {"query": "+game", "max_results": 20})])
    if "click" not in tools:
        return Say("Nothing to do.")
    if "On screen" not in heard:
        return Say(calls=[(tools["observe"], {})])
    if "takes x and y" not in heard:
        return Say(calls=[(tools["click"], {"x": 1}), (tools["press"], {"key": "Shift+-"})])
    if "is not listed" not in heard:
        return Say(calls=[(tools["click"], {"ref": "e999"})])
    label = re.search(r'Click on the (".+?") button', heard)[1]
    ref = re.findall(rf"(e\d+) button {re.escape(label)}", heard)[-1]
    return Say(
        calls=[(tools["click"], {"ref": ref, "x": 0, "y": 0}), *[(tools["wait"], {"ticks": 1})] * 3]
    )


def installed(name, parent):
    folder = shutil.copytree(EXAMPLES / name, parent / name)
    if (installer := folder / "install.sh").exists():
        if not shutil.which("micromamba"):
            pytest.skip("Codex is installed with micromamba")
        subprocess.run(["sh", installer], check=True)
    return folder


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir()))
async def test_a_framework_wins_and_ends_cleanly(name, each_host, provider, tmp_path):
    folder = installed(name, tmp_path)
    provider.script = [player]
    options = {"track": "dom-assisted", "agent": folder, "model": "openai-compatible/m", "games": 2}
    run = await play(each_host, tmp_path, "miniwob/click-button", **options)
    log = log_of(run)
    assert run.success, log
    assert "Traceback" not in log and "bridge: refused" not in log and "bridge: stopped" not in log
    assert "iVBOR" in json.dumps(provider.requests[-1]), "the model saw no screenshot"
    if name == "inspect":
        assert len(list(run.folder.glob("agent-files/*.eval"))) == 2
    else:
        assert log.count("The game is over.") >= 2


PATCH = "*** Begin Patch\n*** Add File: made\n+by hand\n*** End Patch\n"
COPY = "cp made /keep"


@pytest.mark.parametrize(
    ("name", "old", "new", "calls"),
    [
        (
            "codex",
            "exec --skip",
            "exec --sandbox danger-full-access --skip",
            [call("apply_patch", input=PATCH), call("exec_command", cmd=COPY)],
        ),
        (
            "claude-code",
            '["mcp__game"]',
            '["Write", "Bash"]',
            [
                call("Write", file_path="/agent/made", content="by hand\n"),
                call("Bash", command=COPY),
            ],
        ),
    ],
    ids=["codex", "claude-code"],
)
async def test_a_coding_agents_own_tools_work(name, old, new, calls, each_host, provider, tmp_path):
    folder = installed(name, tmp_path)
    [script] = [*folder.glob("run.sh"), *folder.glob("agent.py")]
    script.write_text(script.read_text().replace(old, new))
    provider.script = [*calls, Say("Enough.")]
    run = await play(each_host, tmp_path, agent=folder, model="openai-compatible/m")
    made = run.folder / "agent-files/made"
    assert made.exists(), log_of(run) + str([each["messages"][-1] for each in provider.requests])
    assert made.read_text() == "by hand\n"
