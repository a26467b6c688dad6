"""The number of workers, from given readings, and those readings from given control groups."""

import math

import pytest

from harness.models.traffic import Demand
from harness.suite.crowd import Crowd, Reading, usual_workers
from harness.suite.machine import Machine

MB, GB = 2**20, 2**30
ROOMY = Reading(memory=64 * GB)


def settled(at_start, reading_with):
    """Where the number ends, if each run that starts comes to wait for its model."""
    crowd, running = Crowd(4, at_start), 0
    while (wanted := crowd.wanted(running, Demand(running), reading_with(running))) > running:
        assert wanted - running <= 4
        running = wanted
    return running


def test_the_usual_number_follows_cores_and_memory():
    assert [usual_workers(8, size * GB) for size in (64, 5.5, 0.5)] == [16, 5, 1]


@pytest.mark.parametrize(
    ("running", "demand", "expected"),
    [
        (0, Demand(), 4),
        (4, Demand(waiting=3), 7),
        (200, Demand(waiting=200), 204),
        (200, Demand(waiting=50), 54),
        (200, Demand(waiting=30, most=30), 30),
        (4, Demand(waiting=1, most=1), 1),
    ],
)
def test_only_runs_that_wait_for_a_provider_make_room(running, demand, expected):
    assert Crowd(4, ROOMY).wanted(running, demand, ROOMY) == expected


@pytest.mark.parametrize(("each", "least"), [(38 * MB, 200), (300 * MB, 25), (3 * GB, 4)])
def test_memory_stops_the_rise_with_room_for_growth(each, least):
    runs = settled(Reading(10 * GB), lambda runs: Reading(10 * GB - runs * each))
    assert runs >= least and (runs == 4 or runs * each * 1.25 <= 10 * GB)


def test_what_idle_browsers_keep_does_not_stop_runs_from_being_replaced():
    crowd, running = Crowd(4, Reading(4 * GB)), 0
    while (
        crowd.wanted(running, Demand(running), full := Reading(4 * GB - running * 100 * MB))
        > running
    ):
        running += 1
    for left in range(running):
        assert left < crowd.wanted(left, Demand(left), full) <= running


def test_heavier_games_that_follow_light_ones_get_fewer_workers():
    crowd = Crowd(4, Reading(10 * GB))
    assert crowd.wanted(200, Demand(200), Reading(3 * GB)) > 200
    assert crowd.wanted(25, Demand(25), Reading(1 * GB)) < 25


def test_a_limit_on_threads_stops_the_rise():
    runs = settled(Reading(64 * GB, 2048), lambda runs: Reading(64 * GB, 2048 - 40 * runs))
    assert 30 <= runs <= 2048 / 40 / 1.25


def test_it_falls_when_others_take_the_memory_or_the_processors():
    crowd = Crowd(4, ROOMY)
    assert crowd.wanted(100, Demand(100), Reading(100 * MB)) < 100
    assert crowd.wanted(0, Demand(), Reading(0)) == 1
    loads = (0, 6, 12, 500)
    assert [crowd.wanted(4, Demand(), Reading(64 * GB, load=n)) for n in loads] == [4, 4, 2, 1]


def test_it_passes_the_usual_number_only_as_far_as_max_cost_is_sure_to_pay():
    wanted = [Crowd(4, ROOMY).wanted(50, Demand(50), ROOMY, paid) for paid in (-1, 20, math.inf)]
    assert wanted == [4, 20, 54]


VERSION_2 = {
    "a/memory.max": 900 * MB,
    "a/memory.current": 400 * MB,
    "a/memory.stat": f"anon 5\ninactive_file {100 * MB}",
    "a/cpu.max": "max 100000",
    "a/b/memory.max": "max",
    "a/b/cpu.max": "50000 100000",
    "a/b/pids.max": 500,
    "a/b/pids.current": 20,
}
VERSION_1 = {
    "memory.limit_in_bytes": 9223372036854771712,
    "cpu.cfs_quota_us": -1,
    "cpu.cfs_period_us": 100000,
    "b/memory.limit_in_bytes": 900 * MB,
    "b/memory.usage_in_bytes": 400 * MB,
    "b/memory.stat": f"inactive_file 7\ntotal_inactive_file {100 * MB}",
    "b/cpu.cfs_quota_us": 50000,
    "b/cpu.cfs_period_us": 100000,
    "pids.max": 500,
    "pids.current": 20,
}


@pytest.mark.parametrize(
    ("member", "root", "source", "files"),
    [
        ("0::/a/b", "/", "cgroup2 cgroup2 rw", VERSION_2),
        ("3:cpu,memory,pids:/a/b", "/a", "cgroup cgroup rw,cpu,memory,pids", VERSION_1),
    ],
)
def test_a_control_groups_limits_are_the_machines(tmp_path, member, root, source, files):
    (tmp_path / "cgroup").write_text(member + "\n")
    (tmp_path / "mountinfo").write_text(f"30 20 0:26 {root} {tmp_path}/fs rw - {source}\n")
    for name, value in files.items():
        (path := tmp_path / "fs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
    machine = Machine(tmp_path)
    assert (machine.cores(), machine.read().memory, machine.read().threads) == (1, 600 * MB, 480)
