"""How many runs to play at once, from readings of the machine and the models. No I/O."""

import math
from dataclasses import dataclass

from harness.models.traffic import Demand

# More runs at work than cores, so that one's sandbox and page start while another plays.
RUNS_FOR_A_CORE = 2
# What a run at work may come to take: its agent's limit, and a heavy page.
BYTES_FOR_A_RUN = 2**30
# Fewer runs are at work once more threads than this want each of the machine's cores.
MOST_LOAD = 6.0
# Room is kept for every run to grow by this share.
GROWTH = 0.25


@dataclass(frozen=True)
class Reading:
    """The machine at one moment: bytes and threads left to take, and its load for each core."""

    memory: float
    threads: float = math.inf
    load: float = 0.0


@dataclass(frozen=True)
class _Stock:
    """Something that runs use up: the least that one is taken to need, and what is left alone."""

    least: int
    reserve: int

    def enough_for(
        self, was_free: float, free: float, running: int, starting: int, peak: int
    ) -> float:
        """How many runs it allows, by what the `peak` of them so far has taken.

        Browsers outlast their runs, so little comes back when one ends, and the next needs little.
        Up to the peak, half of the room for growth is therefore enough.
        """
        if math.isinf(free):
            return free
        each = max(self.least, (was_free - free) / max(1, peak))
        spare, growth = (free - self.reserve) / each - starting, GROWTH * peak
        return max(
            running + (spare - growth) // (1 + GROWTH), min(peak, running + spare - growth / 2)
        )


_MEMORY = _Stock(least=2**25, reserve=2**28)
_THREADS = _Stock(least=16, reserve=128)


def usual_workers(cores: int, memory: float) -> int:
    return max(1, min(RUNS_FOR_A_CORE * cores, int(memory // BYTES_FOR_A_RUN)))


class Crowd:
    """Keeps the usual number of runs at work. One that waits for a provider's reply is not.

    A run that is starting is at work, so starts never come faster than the machine gets through
    them, and none comes while the runs in play have the processors busy.
    """

    def __init__(self, usual: int, at_start: Reading) -> None:
        self._usual = usual
        self._at_start = at_start
        self._peak = 0

    def wanted(self, running: int, demand: Demand, now: Reading, paid_for: float = math.inf) -> int:
        """`paid_for` runs could spend all their tokens within the suite's `max_cost`."""
        at_work = max(1, round(self._usual * MOST_LOAD / max(MOST_LOAD, now.load)))
        starting = min(at_work, max(0, running - demand.waiting))
        self._peak = max(self._peak, running)
        runs = running, starting, self._peak
        allowed = min(
            at_work + demand.waiting,
            demand.most,
            _MEMORY.enough_for(self._at_start.memory, now.memory, *runs),
            _THREADS.enough_for(self._at_start.threads, now.threads, *runs),
            max(at_work, paid_for),
        )
        return max(1, int(allowed))
