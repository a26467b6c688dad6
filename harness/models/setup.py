"""Checks, before a run starts, that an agent can be given the model that the user named."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from harness.agents.load import Agent
from harness.base.errors import InputError
from harness.isolation.ports import Program
from harness.manifest.model import Manifest
from harness.models.providers import choose_model

AGENT_VARIABLE = "FOGBOX_AGENT_SETTINGS"


def attach_model(
    agent: Agent, name: str, settings: Mapping[str, Any], manifest: Manifest
) -> tuple[str, Program]:
    """The model's name in its one spelling, and the agent's program with the agent's settings."""
    tool = manifest.tools.get("model")
    if not tool or not tool.output:
        raise InputError(
            f"The track {manifest.name} does not declare the `model` tool and its output; "
            "add model-relay to its `extends`"
        )
    model = choose_model(name, settings)
    if agent.name.startswith("model:") and str(choose_model(agent.model or "", {})) != str(model):
        raise InputError(f"The agent {agent.name} already names its model, so leave out {model}")
    model.key()
    chosen = model.agent_settings()
    if "sandbox.agents.model" not in agent.program.command:
        if chosen:
            raise InputError(f"The setting {min(chosen)} is for the stock model agent only")
        return str(model), agent.program
    chosen = {**model.provider.agent_defaults, **chosen}
    env = {**agent.program.env, AGENT_VARIABLE: json.dumps(chosen)}
    return str(model), replace(agent.program, env=env)
