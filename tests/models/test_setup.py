"""What is checked before a run starts, and the commands."""

import asyncio
import json
import os

import pytest

from harness.base.errors import InputError
from harness.models import providers
from harness.runner.plan import Request, prepare
from tests.models.model_runs import relayed
from tests.models.provider import KEY, PROVIDERS, call, fail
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
        ({"agent": "model:anthropic/m", "model_settings": {"thinking_budget": 1023}}, "1024"),
        ({"model_settings": {"actions": "qwen", "images": 0}}, "needs screenshots"),
        ({"model_settings": {"actions": "computer", "coordinates": "pixels"}}, "fixes"),
        ({"model_settings": {"base_url": "127.0.0.1:8000"}}, "base_url: expected an address"),
        ({"model_settings": {"base_url": "http://me:pw@127.0.0.1/"}}, "base_url: .*no login"),
        ({"model_settings": {"api_key_env": KEY}}, "api_key_env: .*not the key$"),
        ({"model_settings": {"api_key_env": "NO_SUCH_KEY"}}, "set NO_SUCH_KEY"),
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


@pytest.mark.parametrize("name", PROVIDERS)
async def test_a_base_url_gets_only_the_key_that_is_named(name, provider, monkeypatch, tmp_path):
    variable = providers.PROVIDERS[name].url_variable
    address = os.environ[variable]
    monkeypatch.setenv(variable, f"{address}/elsewhere")
    for each in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(each, KEY)
    for vendor in ("ANTHROPIC", "OPENAI"):
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    monkeypatch.setenv("MY_KEY", "mine-0123456789")
    for settings in ({}, {"api_key_env": "MY_KEY"}):
        async with relayed(tmp_path, name, {"base_url": address, **settings}) as wire:
            assert (await wire.ask())["output"]
        sent = " ".join(provider.headers[-1].values())
        assert KEY not in sent and ("mine-0123456789" in sent) == bool(settings)
        assert "elsewhere" not in provider.paths[-1] and "mine-01" not in wire.everything()


async def test_run_and_transcript_from_the_command_line(provider, tmp_path):
    provider.script = [call("play", move="[crane]"), fail(401, f"Revoked: {KEY}")]
    provider.control = None
    command = ["run", "text/wordle", "--track", "pure-vision", "--backend", "bubblewrap"]
    command += ["--agent", "model:openai-compatible/m", "--model-setting", "temperature=0.7"]
    done = await asyncio.to_thread(fogbox, *command, "--out", tmp_path, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["tokens"]) == (3, "infra_error", 120)
    header = json.loads(next(tmp_path.glob("*/run.json")).read_text())["header"]
    assert header["agent"]["model_settings"] == {"temperature": 0.7}
    entries = fogbox_json("transcript", result["run"], "--model")["requests"]
    assert [entry["actionId"] for entry in entries] == ["action-1", "action-3"]
    assert [entry["request"] for entry in entries] == provider.requests[:2]
    files = "".join(path.read_text() for path in tmp_path.glob("*/*.*"))
    assert KEY not in done.stdout + done.stderr + files
