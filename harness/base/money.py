"""Amounts of US dollars, of which None is an unknown one."""

from collections.abc import Iterable


def total(amounts: Iterable[float | None]) -> float | None:
    """A sum is unknown if any part is."""
    summed = 0.0
    for amount in amounts:
        if amount is None:
            return None
        summed += amount
    return round(summed, 12)


def dollars(amount: float | None) -> str:
    """In cents or, for less than ten of them, to two digits, so that no cost looks like none."""
    if amount is None:
        return "unknown"
    places = 1 - int(f"{amount:.1e}".partition("e")[2]) if amount else 0
    return f"${amount:,.{max(2, places)}f}"
