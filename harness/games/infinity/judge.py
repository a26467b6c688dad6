"""Calls a task's own verifier. This runs beside the app's server, and is part of its build hash."""

import hashlib
import json
import runpy
import sys
from pathlib import Path
from typing import Any

# Imported here, so that its absence is a fault and not a lost task.
import requests


def judge(ending: dict[str, Any]) -> dict[str, Any]:
    tasks = json.loads(Path("real-tasks.json").read_bytes())
    verifier = Path(next(task["verify"] for task in tasks if task["id"] == ending["task"]))
    sys.path.append(str(verifier.parent.resolve()))
    state = requests.get(f"{ending['url']}/api/state", timeout=30).content
    raised = False
    try:
        passed, message = runpy.run_path(str(verifier))["verify"](ending["url"])
    except (Exception, SystemExit) as error:
        # The benchmark's own rule.
        passed, message, raised = False, f"{type(error).__name__}: {error}", True
    truth = {
        "message": str(message)[:2000],
        "raised": raised,
        "state": f"sha256:{hashlib.sha256(state).hexdigest()}",
    }
    return {"success": bool(passed), "score": int(bool(passed)), "truth": truth}
