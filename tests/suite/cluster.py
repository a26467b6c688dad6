"""Runs a suite on two Ray nodes and kills one. Meant for a network that has only loopback.

Usage: python -m tests.suite.cluster FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import psutil
from ray._private.node import Node
from ray.cluster_utils import Cluster

from harness.suite.evaluate import evaluate


def main(folder):
    if [name for name, link in psutil.net_if_stats().items() if link.isup] != ["lo"]:
        raise SystemExit("refusing to start Ray where it could reach another address")
    # Even with the dashboard and usage statistics off, this process asks for cloud metadata.
    Node.start_api_server = lambda *_, **__: None
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        doomed = [cluster.add_node(**node)]

        def on_progress(summary):
            # Workers must have their own copies by now.
            shutil.rmtree(folder / "tiny", ignore_errors=True)
            (folder / "a.py").unlink(missing_ok=True)
            busy = len(list(folder.glob("out/runs/*/[0-9]*"))) - summary.completed >= 3
            if summary.completed >= 2 and busy and doomed:
                cluster.remove_node(doomed.pop(), allow_graceful=False)

        summary = evaluate(
            folder / "suite.yaml", folder / "out", ray=cluster.address, on_progress=on_progress
        )
        (folder / "summary.json").write_text(json.dumps(vars(summary)))
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
