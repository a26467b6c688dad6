"""How many requests a model takes at once, as far as its answers show. No clock and no I/O."""

import math
from collections import deque
from statistics import median
from typing import NamedTuple

# After an overload, the share of the requests in flight that go on, and when that has doubled.
KEPT_SHARE = 0.75
DOUBLING_SECONDS = 30.0
# A reply's usual time is that of requests that were sent among at most this many.
FEW = 4
# A server queues if each of its latest replies took twice the usual time.
LATEST_REPLIES = 6
SLOWED = 2.0
# It is then given enough to take this many times as long, as batches may still gain by that.
TOLERATED = 4.0


class Sent(NamedTuple):
    """When a request went out, and how many were then in flight, itself included."""

    at: float
    among: int


class Window:
    """Wide open until the provider turns a request away, or its replies slow down in a crowd."""

    def __init__(self) -> None:
        self._cut_to = math.inf
        self._cut_at = self._overloaded_at = -math.inf
        self._may_cut = True
        self._usual: deque[float] = deque(maxlen=LATEST_REPLIES)
        self._latest: deque[tuple[int, float]] = deque(maxlen=LATEST_REPLIES)

    def size(self, now: float) -> float:
        size = min(self._after_overload(now), self._before_queueing())
        return size if math.isinf(size) else max(1, math.floor(size))

    def note_reply(self, sent: Sent, now: float) -> None:
        self._may_cut = self._may_cut or sent.at > self._cut_at
        self._latest.append((sent.among, now - sent.at))
        if sent.among <= FEW:
            self._usual.append(now - sent.at)

    def note_overload(self, sent: Sent, now: float) -> None:
        """One cut answers a whole burst of refusals, or a minute whose quota is spent."""
        size = self._after_overload(now)
        if sent.at > self._cut_at and (self._may_cut or sent.among > self._cut_to):
            size = max(1, min(size, sent.among - 1) * KEPT_SHARE)
            self._cut_at, self._may_cut = now, False
        self._cut_to, self._overloaded_at = size, now

    def _after_overload(self, now: float) -> float:
        """Widens slowly near the size that failed, and ever faster once that is passed."""
        doublings = ((now - self._overloaded_at) / DOUBLING_SECONDS) ** 2
        return self._cut_to * 2**doublings if doublings < 16 else math.inf

    def _before_queueing(self) -> float:
        """If replies are slower for another reason, this falls to `FEW` and learns their time."""
        if len(self._latest) < LATEST_REPLIES or not self._usual:
            return math.inf
        usual = median(self._usual)
        if any(seconds <= SLOWED * usual for _, seconds in self._latest):
            return math.inf
        return max(FEW, *(among * TOLERATED * usual / seconds for among, seconds in self._latest))
