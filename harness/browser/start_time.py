"""The date and time at which a game begins."""

from datetime import UTC, datetime, timedelta

from harness.seeds import Seeds, derive

RELEASED_START = datetime(2025, 1, 15, 12, tzinfo=UTC)
# It ends well before 2038, when seconds since 1970 no longer fit in 31 bits.
_EARLIEST, _LATEST = datetime(2025, 1, 1, tzinfo=UTC), datetime(2035, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def start_time(fixed: datetime | None, seeds: Seeds, time_rules: int) -> datetime:
    """Unless the game fixes it, it follows the seed, so that a game seeded by the clock varies."""
    start = fixed or (RELEASED_START if time_rules == 1 else _following(seeds.seed))
    return start + seeds.clock_shift_ms * _MILLISECOND


def file_time(fixed: datetime | None) -> float:
    """The date of a server's files, which are copied before the seed is known."""
    return (fixed or _EARLIEST).timestamp()


def _following(seed: str) -> datetime:
    choices = (_LATEST - _EARLIEST) // _MILLISECOND
    return _EARLIEST + int(derive(seed, "start_time"), 16) % choices * _MILLISECOND
