"""The fuzzer's oracles hold on its first inputs, and do notice a broken check."""

import json

import jsonschema
import pytest

from harness import strictjson
from harness.manifest import values
from tests.fuzz.oracles import TARGETS, calls, json_reader, projection


@pytest.mark.parametrize("target", TARGETS)
def test_the_oracles_hold_on_each_beginning_of_each_seed(target):
    for seed in TARGETS[target]:
        for end in range(len(seed) + 1):
            target(seed[:end])


@pytest.mark.parametrize(
    ("target", "data", "broken"),
    [
        (json_reader, b'{"a":1,"a":2}', (strictjson, "loads", lambda data, _: json.loads(data))),
        (json_reader, rb'"\ud800"', (strictjson, "_has_lone_surrogate", lambda _: False)),
        (calls, b'{"tool":"wait","args":{"ticks":601}}', (values.Number, "check", lambda _, v: v)),
        (projection, b'{"trail":[{"x":100}]}', (values.Number, "check", lambda _, v: v)),
    ],
)
def test_an_oracle_notices_a_broken_check(monkeypatch, target, data, broken):
    target(data)
    monkeypatch.setattr(*broken)
    with pytest.raises((AssertionError, jsonschema.ValidationError)):
        target(data)
