"""The stock model agent, which `sandbox.agents.model` runs."""
