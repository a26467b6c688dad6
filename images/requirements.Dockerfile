# Adds the `requirements` of an agent.yaml, unpacked from wheels.
ARG BASE=fogbox-agent
FROM ${BASE}
COPY requirements /opt/requirements
