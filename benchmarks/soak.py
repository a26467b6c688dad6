"""`python -m benchmarks.soak [EPISODES]` runs a suite while its parts are killed at random.

It ends only processes and containers that it started. Filling the disk needs root, for a tmpfs.
Then it plays `benchmarks.escapes`, with a seed for every ten episodes.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from benchmarks import escapes
from benchmarks.stage import FOGBOX
from harness.base.errors import InfraError
from harness.board.results import read_results
from harness.isolation.cache import cache_folder
from harness.isolation.docker import OWNER_LABEL
from harness.isolation.engine import connect
from tests.runner.inline_agents import SDK, write_agent, write_game

MAX_SECONDS = 3600
WINNER = f"{SDK}for game in games():\n    while not game.over:\n        game.call('press', key='a')"


class Soak:
    def __init__(self, scratch, disk, episodes):
        self.disk, self.out, self.episodes = disk, (disk or scratch) / "results", episodes
        self.suite = scratch / "suite.yaml"
        game, agent = write_game(scratch / "game"), write_agent(scratch, WINNER)
        suite = {"games": [str(game)], "tracks": ["pure-vision"], "agents": [str(agent)]}
        self.suite.write_text(json.dumps(suite | {"seeds": episodes}))
        self.faults, self.started, self.finished = Counter(), set(), {}
        self.docker = None
        with suppress(InfraError):
            self.docker = connect()

    def run(self):
        deadline, was_killed_on_docker = time.monotonic() + MAX_SECONDS, False
        while time.monotonic() < deadline:
            backend = random.choice(["bubblewrap", "docker"] if self.docker else ["bubblewrap"])
            options = "--out", self.out, "--backend", backend, "--no-audit", "--json"
            command = [FOGBOX, "eval", self.suite, *options]
            with psutil.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as harness:
                self.started.add(harness)
                while harness.poll() is None and time.monotonic() < deadline:
                    time.sleep(random.uniform(1, 4))
                    with suppress(psutil.Error, OSError, IndexError):
                        self.strike(harness)
                with suppress(psutil.Error):
                    harness.kill()
                report = harness.stdout.read()
            self.note_results()
            if backend == "docker":
                was_killed_on_docker = not report
            if report and json.loads(report).get("completed") == self.episodes:
                break
        # A command on bubblewrap leaves the engine alone, so these still await their removal.
        if was_killed_on_docker:
            subprocess.run([FOGBOX, "clean"], check=True)

    def strike(self, harness):
        family = harness.children(recursive=True)
        self.started.update(family)
        weights = {"browser": 4, "sandbox": 4, "harness": 1, "disk": 1 if self.disk else 0}
        [fault] = random.choices(list(weights), list(weights.values()))
        if fault == "browser":
            random.choice([each for each in family if "chrom" in each.name()]).kill()
        elif fault == "sandbox":
            launchers = [each for each in harness.children() if each.name() == "bwrap"]
            if launchers:
                random.choice(launchers).kill()
            else:
                self.docker.kill(random.choice(self.containers({harness.pid})))
        elif fault == "harness":
            harness.kill()
        else:
            with suppress(OSError), (self.disk / "filler").open("wb", buffering=0) as filler:
                while filler.write(bytes(2**20)):
                    pass
            time.sleep(1.5)
            (self.disk / "filler").unlink()
        self.faults[fault] += 1

    def containers(self, pids):
        listed = (
            self.docker.containers(all=True, filters={"label": OWNER_LABEL}) if self.docker else []
        )
        return [c["Id"] for c in listed if int(c["Labels"][OWNER_LABEL].split("-")[3]) in pids]

    def results(self):
        attempts = read_results(self.out).attempts
        return [each for each in attempts if each.success is not None], attempts

    def note_results(self):
        if any(self.out.glob("runs/*/*/run.json")):
            for each in self.results()[0]:
                self.finished.setdefault(each.seed, each.run_id)

    def problems(self):
        results, attempts = self.results()
        print(f"{len(results)} results in {len(attempts)} attempts; faults: {dict(self.faults)}")
        seeds, kept = Counter(each.seed for each in results), {each.run_id for each in results}
        alive = psutil.wait_procs(self.started, timeout=10)[1]
        pids = {each.pid for each in self.started}
        leases = (path.suffix.split("-") for path in cache_folder("live").glob("*.*"))
        return {
            "lost": self.episodes - len(seeds) + len(set(self.finished.values()) - kept),
            "doubled": len(results) - len(seeds),
            "wrongly scored": sum((each.success, each.score) != (1, 3) for each in results),
            "processes left": sum(each.status() != psutil.STATUS_ZOMBIE for each in alive),
            "sandboxes left": len(self.containers(pids)) + sum(int(o[3]) in pids for o in leases),
        }


def main(episodes=1000):
    with ExitStack() as undo:
        scratch = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="fogbox-soak-")))
        disk = scratch / "disk" if os.geteuid() == 0 else None
        if disk:
            disk.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "soak", disk], check=True)
            undo.callback(subprocess.run, ["umount", disk], check=True)
        soak, began = Soak(scratch, disk, int(episodes)), time.monotonic()
        soak.run()
        print(problems := soak.problems(), flush=True)
        for each in soak.results()[0]:
            if not each.success:
                print((soak.out / each.path / "run.json").read_text()[-700:])
    problems |= escapes.problems(max(1, int(episodes) // 10))
    print(
        f"{time.monotonic() - began:.0f} s;",
        ", ".join(f"{n:g} {what}" for what, n in problems.items()),
    )
    return int(any(problems.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
