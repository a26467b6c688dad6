"""Existing agents behind the bridge, in real sandboxes."""

import json
import re
from importlib.metadata import version

import pytest

from harness.core.actions import Click, Press
from tests.models.model_runs import Canvas, log_of, play
from tests.models.provider import KEY, Say, call, fail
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


ASK = """
def ask(path="/chat/completions", **fields):
    fields.setdefault("input" if path == "/responses" else "messages", [HI])
    return post(os.environ["OPENAI_BASE_URL"] + path, **fields)
HI = {"role": "user", "content": "hi"}
def show(*values):
    print(json.dumps(values), flush=True)
"""


def shown(run):
    return [json.loads(line) for line in log_of(run).splitlines() if line.startswith("[")]


async def test_calls_are_mended_and_refusals_explained(host, tmp_path):
    body = """
listed = post(os.environ["FOGBOX_MCP_URL"], id=1, method="tools/list")["result"]["tools"]
refused = tool("wait", ticks=601)
show(refused["isError"], refused["content"][0]["text"], listed[1]["inputSchema"]["properties"])
tool("click", ref="e1", x=0, y=0, button=None)
tool("press", key="enter", ticks=None)
"""
    source, game = agent(tmp_path, PLAIN + ASK + body), Canvas()
    run = await play(host, tmp_path, game, track="dom-assisted", agent=source)
    assert game.actions == [Click(ref="e1"), Press(key=("Enter",))], log_of(run)
    [[failed, text, press]] = shown(run)
    assert failed and "a whole number from 1 to 600" in text
    assert press["ticks"]["nullable"] and "nullable" not in press["key"]
    chord = press["key"]["anyOf"][1]["pattern"]
    assert "\\-" not in chord and all(re.fullmatch(chord, f"Alt+{key}") for key in "-^]\\")


async def test_the_end_of_a_game_is_a_last_reply_and_a_deaf_program_is_stopped(
    host, provider, tmp_path
):
    body = """
ask(); tool("press", key="w")
show(*(tool("wait", ticks=1)["isError"] for _ in "ab"))
schema = {"type": "object", "properties": {"won": {"type": "boolean"}}, "required": ["won"]}
submit = {"type": "function", "function": {"name": "submit", "parameters": schema}}
typed = {"type": "json_schema", "json_schema": {"schema": schema}}
requests = {}, {"tools": [submit]}, {"response_format": typed}
show(*(ask(**each)["choices"][0]["message"] for each in requests))
while True:
    ask()
"""
    provider.script = [Say(calls=[("press", {"key": "w"}), ("wait", {"ticks": 1})])]
    source = agent(tmp_path, PLAIN + ASK + body)
    run = await play(host, tmp_path, agent=source, model="openai-compatible/m", games=2)
    assert run.success and len(provider.requests) == 2, log_of(run)
    assert "Traceback" not in log_of(run) and "stopped the program" in log_of(run)
    errors, [plain, submitted, typed] = shown(run)[2:]
    assert errors == [False, True] and plain["content"] == "The game is over."
    assert (
        submitted["tool_calls"][0]["function"]["arguments"] == typed["content"] == '{"won": false}'
    )


async def test_free_text_tools_are_relayed_and_a_search_is_not(host, provider, tmp_path):
    body = """
patch = {"type": "custom", "name": "patch", "format": {"type": "grammar", "definition": "RULES"}}
search = {"type": "web_search", "external_web_access": True}
[item] = ask("/responses", tools=[patch, search])["output"]
show(item["type"], item["input"])
done = {"type": "custom_tool_call_output", "call_id": item["call_id"], "output": "PATCHED"}
ask("/responses", input=[HI, item, done], tools=[patch])
try:
    ask("/responses", tools=[{"type": "web_search"}])
except urllib.error.HTTPError as error:
    show(error.code)
"""
    provider.script = [call("patch", input="a\nb")]
    source = agent(tmp_path, PLAIN + ASK + body)
    run = await play(host, tmp_path, agent=source, model="openai-compatible/m")
    assert shown(run) == [["custom_tool_call", "a\nb"], [400]], log_of(run)
    sent = json.dumps(provider.requests)
    assert "RULES" in sent and "PATCHED" in sent and "web_search" not in sent
    assert "dropped the tool `web_search`" in log_of(run) and "refused POST" in log_of(run)


async def test_smolagents_gets_screenshots_unless_the_model_takes_none(host, provider, tmp_path):
    body = """
its = [{"role": "system", "content": "Observation: ... final_answer"}, HI]
ask(); ask(messages=its); ask(messages=its); ask(messages=its)
"""
    provider.script = [Say("a"), Say("b"), *[fail(400)] * 3, Say("c")]
    source = agent(tmp_path, PLAIN + ASK + body)
    run = await play(host, tmp_path, agent=source, model="openai-compatible/m")
    with_image = ["iVBOR" in json.dumps(request) for request in provider.requests]
    assert with_image == [False, True, *[True] * 3, False, False], log_of(run)
