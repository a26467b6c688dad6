# Built by `fogbox images build`, with no network: `packages` holds numpy and Pillow, unpacked from
# wheels. The `sandbox` package is not in the image; each run mounts the current one at /opt/fogbox.
ARG BASE=python:3.11-slim
FROM ${BASE}
ARG PYTHON_VERSION=3.11

COPY packages /opt/packages
COPY sitecustomize.py /opt/
# Official images ship no bytecode, and a read-only root cannot make any.
RUN set -e; \
    found=$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])'); \
    [ "$found" = "$PYTHON_VERSION" ] || { echo "The base needs Python $PYTHON_VERSION"; exit 1; }; \
    stdlib=$(python -c 'import os; print(os.path.dirname(os.__file__))'); \
    rm -f "$stdlib/sitecustomize.py" "$stdlib"/__pycache__/sitecustomize.*; \
    mv /opt/sitecustomize.py "$stdlib"; \
    [ -e "$stdlib/__pycache__/zipapp.cpython-$(echo "$found" | tr -d .).pyc" ] \
        || python -m compileall -qq --invalidation-mode unchecked-hash "$stdlib" || true; \
    python -m compileall -q --invalidation-mode unchecked-hash "$stdlib/sitecustomize.py"; \
    mkdir -p /agent /opt/fogbox; \
    python -c 'import numpy, PIL.Image'

USER 65534:65534
WORKDIR /agent
CMD ["python", "-m", "sandbox.agents.noop"]
