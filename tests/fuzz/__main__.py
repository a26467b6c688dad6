"""Coverage-guided fuzzing: `python -m tests.fuzz [SECONDS]` gives each target that long.

Inputs that reach new code are kept in .fuzz/TARGET, and one that fails in .fuzz/TARGET-crash-*.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["harness", "tests.fuzz.reference"]):
    from tests.fuzz.oracles import TARGETS

KEPT = Path(".fuzz")
EDGES = [None, True, 0, -1, -0.0, 0.5, 8, 9, 99, 100, 600, 601, 2**53, 1e308, 10**400, [], {}]
EDGES += [
    float("nan"),
    "",
    " ",
    "+",
    "a",
    "a\n",
    "a+a",
    "Space",
    "F1",
    "\x00",
    "\ud800",
    "a" * 1001,
]


def _parts(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value, *(part for each in inner for part in _parts(each))]


def mutator(seeds):
    """Most changed bytes are no longer JSON, so half of the changes are made to the value."""
    parts = _parts([json.loads(seed) for seed in seeds])[1:]
    keys = sorted({key for part in parts if isinstance(part, dict) for key in part})

    def mutate(data, max_size, seed):
        chance = random.Random(seed)
        if chance.random() < 0.5:
            return atheris.Mutate(data, max_size)
        try:
            value = json.loads(data)
            holder = chance.choice([p for p in _parts(value) if isinstance(p, dict | list)])
        except (ValueError, IndexError, RecursionError):
            return atheris.Mutate(data, max_size)
        new = chance.choice(chance.choice((EDGES, parts)))
        places = list(holder) if isinstance(holder, dict) else range(len(holder))
        if places and chance.random() < 0.2:
            del holder[chance.choice(places)]
        elif places and chance.random() < 0.7:
            holder[chance.choice(places)] = new
        elif isinstance(holder, dict):
            holder[chance.choice(keys)] = new
        else:
            holder.append(new)
        return json.dumps(value).encode()[:max_size]

    return mutate


def fuzz(target, seconds):
    corpus = KEPT / target.__name__
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target]):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", "-timeout=20"]
    arguments = [sys.argv[0], str(corpus), "-max_len=4096", "-len_control=0", *options]
    atheris.Setup(arguments, target, custom_mutator=mutator(TARGETS[target]))
    atheris.Fuzz()


seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 80
by_name = {target.__name__: target for target in TARGETS}
if len(sys.argv) > 2:
    fuzz(by_name[sys.argv[2]], seconds)
# The fuzzer ends its process, so each target has its own.
command = [sys.executable, "-m", "tests.fuzz", str(seconds)]
failed = [name for name in by_name if subprocess.run([*command, name]).returncode]
sys.exit(f"Failed: {', '.join(failed)}. The inputs are in {KEPT}." if failed else 0)
