"""Helpers that tests of every package share."""

import json
import subprocess
import sys
from pathlib import Path

FOGBOX = Path(sys.executable).with_name("fogbox")
ROOT = Path(__file__).resolve().parent.parent


def fogbox(*args, **options):
    """Run the installed command as a user would."""
    command = [FOGBOX, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def fogbox_json(*args, status=0, **options):
    done = fogbox(*args, "--json", **options)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)
