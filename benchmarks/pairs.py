"""Times one job at its usual size and at ten times it, as a command and from Python."""

import json
import subprocess
import sys
import time
import urllib.parse
import urllib.request

from benchmarks.stage import FOGBOX, Row

# A child's peak memory begins at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


def _metered(args):
    command = [sys.executable, "-S", "-c", _METER, FOGBOX, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"fogbox {args[0]}: {done.stderr[-500:]}")
    return tuple(map(float, done.stdout.split()))


def _seconds(job, each):
    began = time.perf_counter()
    job(each)
    return time.perf_counter() - began


def pair(work, inputs, command=None, python=None):
    """`command` gives the arguments for an input, and `python` does the job in this process."""
    figures = []
    if command:
        times, peaks = zip(*(_metered(command(each)) for each in inputs), strict=True)
        figures.append("{:.2f} s, {:.2f} s in {:.0f} MB, {:.0f} MB".format(*times, *peaks))
    if python:
        times = [_seconds(python, each) for each in inputs]
        figures.append(("Python " * bool(command) + "{:.2f} s, {:.2f} s").format(*times))
    return Row(work, "; ".join(figures))


def viewed(folder, page, expected):
    """Starts the viewer, and gets one page."""
    command = [FOGBOX, "view", folder, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as viewer:
        try:
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            first = browser.open(json.loads(viewer.stdout.readline())["url"])
            text = (browser.open(urllib.parse.urljoin(first.url, page)) if page else first).read()
        finally:
            viewer.terminate()
    if expected not in text:
        raise RuntimeError(f"the viewer's page does not show {expected}")
