import json
import os
import subprocess
import sys

import pytest

from harness.board.results import read_results
from harness.records.reader import open_run
from tests.suite.fixtures import press, results_in, write_agent, write_game, write_suite
from tests.support import ROOT

# With clusters "disabled", Ray takes loopback as its address and does not probe for another.
QUIET_RAY = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
ONLY_LOOPBACK = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.mark.sweep
@pytest.mark.timeout(600)
def test_a_suite_outlives_one_of_two_nodes(tmp_path):
    pytest.importorskip("ray")
    if subprocess.run([*ONLY_LOOPBACK, "true"]).returncode:
        pytest.skip("a private network needs root and `ip`")
    write_game(tmp_path / "tiny")
    write_agent(tmp_path / "a.py", press("w"), pause=1.5)
    write_suite(tmp_path, games=["tiny"], seeds=12)
    driver = [*ONLY_LOOPBACK, sys.executable, "-m", "tests.suite.cluster", tmp_path]
    subprocess.run(driver, cwd=ROOT, env=os.environ | QUIET_RAY, check=True)

    summary, out = json.loads((tmp_path / "summary.json").read_text()), tmp_path / "out"
    assert (summary["completed"], summary["audited"], summary["failures"]) == (12, 1, {})
    results = results_in(out)
    assert len({each.seed for each in results}) == len(results) == 12
    assert all(each.success for each in results)
    assert len(read_results(out).attempts) == 12 + summary["retries"] > 12
    run = open_run(out / results[0].path)
    assert run.header.game.source == str(tmp_path / "tiny")
    assert run.frames.get(next(run.transcript()).frame)
