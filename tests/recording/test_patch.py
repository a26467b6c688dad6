import copy
import json
import os
import random
from collections import Counter, OrderedDict
from pathlib import Path
from types import MappingProxyType

import pytest

from harness.recording.check import check_events
from harness.recording.patch import State, apply_patch
from harness.recording.rules import Breach
from harness.recording.values import measure
from tests.recording.events import FINISH, START, answer, delta, nested, op, snapshot
from tests.support import ROOT

SUITE = Path(os.environ.get("JSON_PATCH_TESTS", ROOT.parent / "shared/data/json-patch-tests"))


def broken_rule(state, operations=()):
    with pytest.raises(Breach) as caught:
        apply_patch(state, operations)
    return caught.value.rule


@pytest.mark.sweep
@pytest.mark.skipif(not SUITE.is_dir(), reason="set JSON_PATCH_TESTS to a copy of json-patch-tests")
def test_json_patch_suite():
    tally = Counter()
    for case in (
        case for path in SUITE.glob("*tests.json") for case in json.loads(path.read_text())
    ):
        moves = any(each.get("op") in ("move", "copy") for each in case["patch"])
        if case.get("disabled"):
            continue
        if moves or type(case["doc"]) is not dict or type(case.get("expected", {})) is not dict:
            broken_rule(case["doc"], case["patch"])
        elif "error" in case:
            assert broken_rule(case["doc"], case["patch"]) in ("R23", "R24", "R25"), case
            tally["agrees"] += 1
        elif any(each.keys() - {"op", "path", "value"} for each in case["patch"]):
            tally[broken_rule(case["doc"], case["patch"])] += 1
        else:
            assert apply_patch(case["doc"], case["patch"]) == case["expected"], case
            tally["agrees"] += 1
    assert tally == {"agrees": 56, "R14": 2}


def random_patch(chance):
    values = [0, 1.5, True, None, 'é"\n😀', [], {}, [1, [2]], {"a": {"b": []}}]
    segments = ["/a", "/a", "/b", "/0", "/1", "/-", "/~1é"]
    for _ in range(chance.randrange(1, 4)):
        name = chance.choice(["add", "add", "add", "replace", "remove", "test"])
        path = "".join(chance.choices(segments, k=chance.choice([0, 1, 1, 1, 2, 2, 3])))
        yield op(name, path) if name == "remove" else op(name, path, chance.choice(values))


def test_inputs_never_change_and_the_running_size_stays_exact():
    chance, state, tally = random.Random(26), {}, Counter()
    for _ in range(5000):
        operations = list(random_patch(chance))
        before = json.dumps([state, operations])
        try:
            after = apply_patch(state, operations)
        except Breach:
            after = state
        assert json.dumps([state, operations]) == before
        tally[after is state] += 1
        if after is not state:
            tracked = State(copy.deepcopy(state))
            tracked.apply(json.loads(json.dumps(operations)))
            compact = json.dumps(after, ensure_ascii=False, separators=(",", ":")).encode()
            assert (tracked.size, tracked.size.bytes) == (measure(after), len(compact))
        state = after
    assert min(tally.values()) > 500


def test_shared_references_and_tuples_become_separate_lists():
    shared = [1]
    state = {"a": shared, "b": shared, "c": (1,)}
    operations = (op("add", "/a/-", 2), op("test", "/c", (1.0,)), op("add", "/d", shared))
    after = apply_patch(state, operations)
    assert after == {"a": [1, 2], "b": [1], "c": [1], "d": [1]}
    assert after["d"] is not shared
    assert check_events((START, snapshot(state), delta(*operations), FINISH)).story.state == after
    assert shared == [1]


def test_other_objects_are_refused_without_running_their_code():
    ran = []

    def spy(*_):
        ran.append(True)
        return 1

    names = ("__getattribute__", "__eq__", "__hash__", "__iter__", "__len__", "__repr__")
    spies = dict.fromkeys(names, spy)
    meta = type("Meta", (type,), spies)
    hostile = [meta("Spy", (base,), spies)() for base in (object, dict, list, str, int, float)]
    keyed = [{key: 1} for key in (hostile[3], 1, None, (1,))]
    cycle = []
    cycle.append({"a": cycle})
    plain = [b"", set(), iter([]), OrderedDict(), MappingProxyType({}), cycle]
    ran.clear()
    for value in (*hostile, *keyed, *plain):
        assert broken_rule(value) == broken_rule({"a": value}) == broken_rule({}, value) == "R28"
        assert answer(check_events([START, value])) == "R28"
        assert answer(check_events(value)) == "R28"
    assert not ran


def test_the_starting_state_is_validated():
    for number in (float("nan"), float("inf"), -0.0, 2**53, 1e16, -(10**9000)):
        assert broken_rule({"a": number}) == "R8"
    assert broken_rule({"\ud800": 1}) == "R9"
    assert broken_rule({"a": [{"constructor": 1}]}, [op("remove", "/a")]) == "R10"
    assert broken_rule({}, [op("add", "/__proto__", 1)]) == "R10"
    assert broken_rule([]) == "R22"
    doubling = []
    for _ in range(50):
        doubling = [doubling, doubling]
    assert broken_rule({"a": doubling}) == broken_rule({"a": nested(64)}) == "R11"


def test_sizes_are_limited_in_bytes_of_compact_json():
    full = {"a": "語" * 174_760}
    assert apply_patch(full, []) == full
    assert broken_rule({"ab": full["a"]}) == "R27"
    assert broken_rule({}, [op("add", "", full)]) == "R27"
    assert broken_rule(full, [op("add", "/b", 0)]) == "R27"
    assert broken_rule({"a": [0] * 29_998}, [op("add", "/b", 0)]) == "R27"
    assert broken_rule({"a": "x" * 262_143}, [op("add", "/b", 0)]) == "R27"
