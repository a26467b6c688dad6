"""Existing agents behind the bridge, in real sandboxes."""

import json
from importlib.metadata import version

import pytest

from tests.models.model_runs import log_of, play
from tests.models.provider import KEY, Say, call
from tests.support import ROOT

BRIDGED = "command: python agent.py\nbridge: true\n"
CLIENTS = [f"{name}=={version(name)}" for name in ("mcp", "openai", "anthropic")]
PLAIN = """
import json, os, sys, urllib.request
def post(url, **body):
    return json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
def tool(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return post(os.environ["FOGBOX_MCP_URL"], id=1, method="tools/call", params=params)["result"]
"""


def agent(folder, source, requirements=()):
    (folder := folder / "agent").mkdir()
    (folder / "agent.py").write_text(source)
    (folder / "agent.yaml").write_text(f"{BRIDGED}requirements: {json.dumps(requirements)}\n")
    return folder


async def test_the_official_clients_work_in_a_container(each_host, provider, tmp_path):
    provider.script = [Say("Going.", [("press", {"key": "a"})])]
    source = agent(tmp_path, (ROOT / "tests/models/clients.py").read_text(), CLIENTS)
    run = await play(each_host, tmp_path, agent=source, model="gemini/m")
    assert run.success, log_of(run)
    [seen] = [json.loads(line) for line in log_of(run).splitlines() if line.startswith("{")]
    notes = (run.folder / "agent-files/bridge.log").read_text().splitlines()
    assert notes[0] == "dropped `temperature` from a request" and len(notes) == 4
    assert "refused POST /v1/messages: Fogbox does not relay an image by url." in notes
    assert all(f"fogbox bridge: {note}" in log_of(run) for note in notes)
    assert seen["chat"] == seen["responses"] == seen["messages"] == ["Going.", '{"key": "a"}', 100]
    assert seen["tools"][:2] == ["observe", "press"] and "model" not in seen["tools"]
    assert seen["goal"] == "Goal: Press w." == "Goal: " + seen["environment"]["FOGBOX_GOAL"]
    assert seen["refused"] and seen["counted"] and seen["declined"] == [True] * 3
    assert KEY not in json.dumps(seen) and run.result.tokens == 6 * 120
    for number in (1, 3, 5):
        request = json.dumps(provider.requests[number])
        assert f"SIGNED{number}" in request and "iVBOR" in request
    assert "temperature" not in json.dumps(provider.requests)
    assert all(path.endswith("/m:generateContent") for path in provider.paths)


@pytest.mark.sweep
async def test_the_example_plays(host, provider, tmp_path):
    provider.script = [call("wait", ticks=1), call("press", key="w")]
    source = ROOT / "examples/existing-agent"
    run = await play(host, tmp_path, agent=source, model="openai/m")
    assert (run.success, run.result.steps) == (True, 2), log_of(run)


@pytest.mark.parametrize(
    ("body", "endings", "starts"),
    [
        ("tool('press', key='w'); sys.exit(not tool('wait', ticks=1)['isError'])", "game game", 2),
        ("tool('press', key='w'); tool('observe')", "game game", 2),
        ("for _ in 'ab': tool('observe'); tool('press', key='w')", "game game", 1),
        ("tool('wait', ticks=1)", "stop stop", 2),
        ("sys.exit(7)", "abort", 1),
    ],
)
async def test_a_program_may_play_one_game_or_all(body, endings, starts, host, tmp_path):
    source = agent(tmp_path, f"{PLAIN}print('started', flush=True)\n{body}")
    run = await play(host, tmp_path, agent=source, games=2)
    assert " ".join(game.ended_by for game in run.result.games) == endings, log_of(run)
    assert log_of(run).count("started") == starts
    assert run.status == ("agent_error" if endings == "abort" else "completed")


async def test_parallel_and_malformed_requests(host, provider, tmp_path):
    body = """
from concurrent.futures import ThreadPoolExecutor
def ask(content):
    messages = [{"role": "user", "content": content}]
    try:
        reply = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", messages=messages)
    except urllib.error.HTTPError as error:
        return error.code
    return reply["choices"][0]["message"]["content"]
print(list(ThreadPoolExecutor(8).map(ask, [*"abcdef", [5], 5])))
"""

    async def echo(request):
        return Say(request["messages"][0]["content"])

    provider.script = [echo]
    source = agent(tmp_path, PLAIN + body)
    run = await play(host, tmp_path, agent=source, model="openai-compatible/m")
    assert str([*"abcdef", 400, 400]) in log_of(run)
