"""Run at the start of each Python beside a game's server: its randomness then follows the seed."""

from __future__ import annotations

import os
import random
import select
import sys
import time
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

_entropy = random.Random(0)
_seed = random.Random.seed


def _begin_stream() -> None:
    # Each process has its own, or workers would hand out the same "unique" names.
    counter = os.open("/tmp/.processes", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    os.write(counter, b".")
    _entropy.seed(f"{os.environ.get('FOGBOX_SEED')}/{os.lseek(counter, 0, os.SEEK_CUR)}")
    os.close(counter)
    random.seed()


def _urandom(size: int, flags: int = 0) -> bytes:
    return _entropy.getrandbits(8 * size + 8).to_bytes(size + 1, "little")[:size]


def _seed_from_stream(self: random.Random, a: int | None = None, version: int = 2) -> None:
    _seed(self, _entropy.getrandbits(128) if a is None else a, version)


def _sleep(seconds: float) -> None:
    select.select([], [], [], seconds)


vars(os).update(urandom=_urandom, getrandom=_urandom)
random.Random.seed = _seed_from_stream  # type: ignore[assignment,method-assign]
vars(random).update(_urandom=_urandom, seed=vars(random)["_inst"].seed)
_begin_stream()
os.register_at_fork(after_in_child=_begin_stream)

if "FAKETIME_TIMESTAMP_FILE" in os.environ:
    # libfaketime 0.9.10 breaks the system call with which Python sleeps.
    vars(time).update(sleep=_sleep)

# This file stands in front of the one that the sandbox has.
_rest = [folder for folder in sys.path if not __file__.startswith(f"{folder}/sitecustomize")]
if (_spec := PathFinder.find_spec("sitecustomize", _rest)) and _spec.loader:
    _spec.loader.exec_module(module_from_spec(_spec))
