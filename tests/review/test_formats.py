import json
import typing

import pytest

from harness.base.errors import InputError
from harness.review.review import review
from tests.review.support import closed, rules_of, text
from tests.support import fogbox

SCHEMA = closed(command=text())
NAMED = {"name": "t", "description": "Does its thing"}
GEMINI = {"type": "OBJECT", "properties": {"command": {"type": "STRING"}}}


def reviewed(tmp_path, data):
    (tmp_path / "tools.json").write_text(json.dumps(data))
    return review(tmp_path / "tools.json")


@pytest.mark.parametrize(
    "data",
    [
        [{"type": "function", "function": NAMED | {"parameters": SCHEMA}}],
        {"model": "m", "tools": [{"type": "function", **NAMED, "parameters": SCHEMA}]},
        {"model": "m", "functions": [NAMED | {"parameters": SCHEMA}]},
        [{"type": "custom", "custom": {"name": "t", "description": "Runs Python"}}],
        [{"type": "custom", "name": "t", "description": "Runs Python"}],
        [{"type": "namespace", "name": "n", "tools": [NAMED | {"parameters": SCHEMA}]}],
        [{"type": "custom", **NAMED, "input_schema": SCHEMA}],
        [{"type": "bash_20250124", "name": "t"}],
        {"tools": [{"functionDeclarations": [NAMED | {"parameters": GEMINI}]}]},
        {"functionDeclarations": [NAMED | {"parametersJsonSchema": SCHEMA}]},
        NAMED | {"inputSchema": SCHEMA},
    ],
)
def test_a_tool_is_read_as_each_provider_declares_it(tmp_path, data):
    assert reviewed(tmp_path, data).capabilities == {"t": ["code-exec"]}


def test_what_geminis_sdk_writes_is_read(tmp_path):
    types = pytest.importorskip("google.genai.types")
    either = types.Schema(any_of=[types.Schema.model_validate(GEMINI)])
    declared = types.FunctionDeclaration(**NAMED, parameters=either)
    tools = [types.Tool(function_declarations=[declared]), types.Tool(google_search={})]
    for by_alias in (True, False):
        dumped = [each.model_dump(mode="json", by_alias=by_alias) for each in tools]
        found = reviewed(tmp_path, dumped).capabilities
        assert found == {"t": ["code-exec"], "google_search": ["navigate"]}


@pytest.mark.parametrize(
    ("module", "union"),
    [("openai.types.responses", "ToolParam"), ("anthropic.types", "ToolUnionParam")],
)
def test_no_tool_type_of_an_sdk_passes_as_safe(tmp_path, module, union):
    def literals(hint):
        inner = typing.get_args(hint)
        return [hint] if isinstance(hint, str) else [x for each in inner for x in literals(each)]

    members = typing.get_args(getattr(pytest.importorskip(module), union))
    kinds = {kind for each in members for kind in literals(typing.get_type_hints(each)["type"])}
    kinds -= {"function", "custom", "namespace"}
    found = reviewed(tmp_path, [{"type": kind} for kind in kinds]).capabilities
    assert found.keys() == kinds and len(kinds) > 8
    for kind, classes in found.items():
        assert "computer" in kind or set(classes) - {"input", "screenshot", "none"}
        if any(word in kind for word in ("bash", "shell", "code_")):
            assert classes == ["code-exec"]
        if kind.startswith("web_"):
            assert "navigate" in classes


def test_a_remote_servers_tools_are_unknown(tmp_path):
    result = reviewed(tmp_path, [{"type": "mcp", "server_label": "far"}])
    assert (result.track, rules_of(result)) == ("unknown", {"unclassified-tool"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mcp.json", '{"servers": {"a": {"command": "a"}}, "inputs": []}'),
        ("settings.json", '{\n  // mine\n  "mcp": {"servers": {}}\n}'),
        ("config.toml", '[mcp_servers.a]\ncommand = "a"\n'),
        ("config.yaml", "mcpServers:\n  - name: a\n"),
    ],
)
def test_a_clients_configuration_is_named(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="client's configuration"):
        review(tmp_path / name)


def test_a_clients_configuration_gets_one_line(tmp_path):
    (tmp_path / "client.json").write_text('{"mcpServers": {"a": {"command": "a"}}}')
    done = fogbox("review", tmp_path / "client.json")
    [line] = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 2 and "holds no tools" in line and "tools/list" in line
