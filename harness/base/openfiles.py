"""The limit on a process's open files, which many runs at once would pass."""

import resource
from contextlib import suppress

# The first is Linux's usual ceiling, and the second is the most that macOS grants.
_WANTED = (2**20, 10_240)


def raise_file_limit() -> int:
    """Raises the soft limit as far as allowed, for this process and its children, and gives it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return _WANTED[0]
    for wanted in _WANTED:
        limit = max(soft, wanted if hard == resource.RLIM_INFINITY else min(wanted, hard))
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return limit
    return soft
