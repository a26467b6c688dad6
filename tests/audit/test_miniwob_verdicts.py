"""Every MiniWoB task has the verdict that docs/audit.md gives it."""

import re

import pytest

from harness.audit.audit import audit_scenario
from harness.games.miniwob.catalog import names
from harness.runner.plan import prepare_scenario
from tests.support import ROOT

SECTION = (ROOT / "docs/audit.md").read_text().partition("## MiniWoB")[2].partition("\n## ")[0]


def tasks_listed_as(verdict):
    rows = re.findall(rf"^\| (.*?) \| `{verdict}` \|", SECTION, re.M)
    return set(re.findall(r"`([\w-]+)`", " ".join(rows)))


@pytest.mark.sweep
@pytest.mark.parametrize("task", names())
async def test_a_task_has_its_documented_verdict(host, tmp_path, task):
    scenario = prepare_scenario(f"miniwob/{task}", "pure-vision")
    report = await audit_scenario(scenario, host.chromium, tmp_path, quick=True, seed=1)
    listed = [each for each in ("leak", "inconclusive") if task in tasks_listed_as(each)]
    assert report.verdict in (listed or ["clean", "nothing-hidden"]), report.reason
    assert len(tasks_listed_as("inconclusive")) <= 10
