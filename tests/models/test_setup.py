"""What is checked before a run starts, and the commands."""

import asyncio
import json

import pytest

from harness.base.errors import InputError
from harness.models import providers
from harness.runner.plan import Request, prepare
from tests.models.provider import KEY, call, fail
from tests.support import fogbox, fogbox_json


def plan(agent="model:openai/m", **fields):
    return prepare(Request(game="text/wordle", track="pure-vision", agent=agent, **fields))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"agent": "model:antropic/m"}, "Unknown provider.*anthropic"),
        ({"agent": "noop", "model": "gpt"}, "PROVIDER/NAME"),
        ({"agent": "model"}, "--model"),
        ({"model": "gemini/m"}, "already names its model"),
        ({"model_settings": {"temprature": 1}}, "no setting.*temperature"),
        ({"model_settings": {"temperature": "hot"}}, "temperature"),
        ({"model_settings": {"top_k": 4}}, "openai has no setting"),
        ({"agent": "noop", "model_settings": {"top_p": 1}}, "--model"),
        ({"agent": "noop", "model": "openai/m", "model_settings": {"images": 1}}, "stock model"),
        ({"agent": "model:openai-compatible/m", "model_settings": {"actions": "computer"}}, "no c"),
    ],
)
def test_bad_choices_are_named(fields, cause, provider):
    with pytest.raises(InputError, match=cause):
        plan(**fields)


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("openai", "OPENAI_API_KEY"),
        ("anthropic", "ANTHROPIC_API_KEY"),
        ("gemini", "GEMINI_API_KEY"),
        ("openai-compatible", "OPENAI_BASE_URL"),
    ],
)
def test_a_missing_variable_is_named(name, variable, provider, monkeypatch):
    monkeypatch.delenv(variable)
    with pytest.raises(InputError, match=variable):
        plan(f"model:{name}/m")


def test_a_missing_extra_is_named(provider, monkeypatch):
    monkeypatch.setattr(providers, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"fogbox\[gemini\]"):
        plan("model:gemini/m")


def test_a_key_saved_with_a_line_end_works_and_a_broken_one_is_not_shown(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    assert providers.choose_model("OpenAI/m", {}).key().value == KEY
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with pytest.raises(InputError, match="OPENAI_API_KEY") as caught:
        plan()
    assert KEY not in str(caught.value)


async def test_run_and_transcript_from_the_command_line(provider, tmp_path):
    provider.script = [call("play", move="[crane]"), fail(401, f"Revoked: {KEY}")]
    command = ["run", "text/wordle", "--track", "pure-vision", "--backend", "bubblewrap"]
    command += ["--agent", "model:openai-compatible/m", "--model-setting", "temperature=0.7"]
    done = await asyncio.to_thread(fogbox, *command, "--out", tmp_path, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["tokens"]) == (3, "infra_error", 120)
    header = json.loads(next(tmp_path.glob("*/run.json")).read_text())["header"]
    assert header["agent"]["model_settings"] == {"temperature": 0.7}
    entries = fogbox_json("transcript", result["run"], "--model")["requests"]
    assert [entry["actionId"] for entry in entries] == ["action-1", "action-3"]
    assert [entry["request"] for entry in entries] == provider.requests
    files = "".join(path.read_text() for path in tmp_path.glob("*/*.*"))
    assert KEY not in done.stdout + done.stderr + files
