"""What its audits add to an `eval` of games that are new to the machine, and of known ones."""

import json
import os
from collections import Counter

from benchmarks.stage import Row, command_seconds

# Two in nine hide something, as about one in seven of all the tasks do.
TASKS = (
    *("click-button", "click-checkboxes", "click-link", "choose-list", "enter-text"),
    *("login-user", "use-slider", "click-tab-2", "find-greatest"),
)


def audited_suite(scratch):
    suite = scratch / "suite.yaml"
    games = [f"miniwob/{task}" for task in TASKS]
    spec = {"games": games, "tracks": ["pure-vision"], "agents": ["random"]}
    suite.write_text(json.dumps(spec | {"seeds": 5, "max_steps": 10}))
    env = os.environ | {"FOGBOX_AUDIT_CACHE": str(scratch / "cache")}

    def seconds(out, *options):
        command = "eval", suite, "--out", scratch / out, "--backend", "docker", *options
        return command_seconds(*command, repeats=1, env=env)

    bare = seconds("bare", "--no-audit")
    for cache in ("cold", "warm"):
        audited = seconds(cache)
        reports = [json.loads(path.read_text()) for path in scratch.glob(f"{cache}/*/*/audit.json")]
        verdicts = Counter(report["verdict"] for report in reports)
        found = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
        yield Row(
            f"`eval` with audits, 9 MiniWoB tasks, 5 seeds of 10 steps, {cache} cache",
            f"{audited:.1f} s ({found})",
            f"`--no-audit` {bare:.1f} s; {audited / bare:.1f} times as long",
        )
