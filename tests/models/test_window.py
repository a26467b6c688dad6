"""How many requests a model is sent at once, from given times."""

import heapq
import math
import random

from harness.models.window import FEW, Sent, Window


def sizes_against(slots, seconds, *, runs=200):
    """The window at each reply of a server that works on `slots` requests and queues the rest."""
    window, now, free, flying, sizes = Window(), 0.0, [0.0] * slots, [], []
    while len(sizes) < 2000:
        while len(flying) < min(runs, window.size(now)):
            done = max(now, heapq.heappop(free)) + seconds(now)
            heapq.heappush(free, done)
            heapq.heappush(flying, (done, Sent(now, len(flying) + 1)))
        now, sent = heapq.heappop(flying)
        window.note_reply(sent, now)
        sizes.append(window.size(now))
    return sizes


def test_a_server_that_queues_gets_enough_to_keep_it_busy_and_no_crowd():
    for slots in (1, 4, 16):
        late = sorted(sizes_against(slots, lambda _: 10)[500:])
        assert slots <= late[0] and late[len(late) * 9 // 10] <= max(12, 5 * slots)


def test_slow_and_uneven_replies_are_no_queue():
    for seed in range(10):
        dice = random.Random(seed)
        sizes = sizes_against(1000, lambda _, dice=dice: dice.lognormvariate(3, 0.8))
        assert sum(size >= 200 for size in sizes) > 0.9 * len(sizes)


def test_a_model_that_slows_down_for_another_reason_gets_its_crowd_back():
    sizes = sizes_against(1000, lambda now: 1 if now < 2 else 30)
    assert min(sizes) >= FEW and sizes[-1] == math.inf


def test_a_burst_of_refusals_makes_one_cut_which_heals():
    window = Window()
    for among in range(41, 100):
        window.note_overload(Sent(0, among), 1)
    assert [window.size(now) for now in (1, 11, 31, 200)] == [30, 32, 60, math.inf]


def test_it_is_cut_again_only_after_the_provider_has_answered():
    window = Window()
    window.note_overload(Sent(0, 41), 0)
    for now in range(1, 10):
        window.note_overload(Sent(now, 3), now)
    assert window.size(10) == 30
    window.note_reply(Sent(10, 1), 11)
    window.note_overload(Sent(11, 21), 11)
    assert window.size(11) == 15


def test_one_request_always_goes():
    window = Window()
    window.note_overload(Sent(0, 1), 0)
    assert window.size(0) == 1
