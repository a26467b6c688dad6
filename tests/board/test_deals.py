import pytest

from harness.board.deals import is_one_deal
from harness.records.model import DealDigest


def deal(start="s", moves="m", end="e", has_chance=False):
    return DealDigest(start=start, moves=moves, end=end, has_chance=has_chance)


@pytest.mark.parametrize(
    ("seed", "other", "expected"),
    [
        ("2", deal(), True),
        ("2", deal(moves="other", end="other"), True),
        ("1", deal(), False),
        ("2", deal(start="other"), False),
        ("2", deal(end="other"), False),
        ("2", deal(has_chance=True), False),
    ],
)
def test_seeds_gave_one_deal_only_if_nothing_tells_them_apart(seed, other, expected):
    assert is_one_deal([("1", deal()), (seed, other)]) == expected
