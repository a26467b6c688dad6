# Runs the code that an agent sends to `exec`. It shares the agent image's layers, and nothing else.
ARG BASE=fogbox-agent
FROM ${BASE}
CMD ["python", "-m", "sandbox.workbench"]
