import json
import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.strictjson import Fault, Limits, StrictJsonError, loads

WIRE = Limits(max_depth=32, max_values=100_000)
EXACT = Limits(exact_numbers=True)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('[]{},:"\\ aé😀\n'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('[{,"\\a'), inner),
    max_leaves=15,
)


def fault(data, limits=WIRE):
    with pytest.raises(StrictJsonError) as caught:
        loads(data, limits)
    return caught.value


@pytest.mark.parametrize(
    "text",
    [
        '{"constructor": 1, "__proto__": 2}\r\n',
        "[0.10000000000000001, -0.0, -0, 1e-999, 1E+2, 18446744073709551616]",
        r'["\ud83d\ude00", "\uD83D\uDE00", "\\ud800", "\\\ud83d\ude00", "\u0000"]',
        '"\u2028\ufeff\x7f"',
    ],
)
def test_ordinary_json_is_read_as_it_is(text):
    assert loads(text, WIRE) == loads(text.encode(), WIRE) == json.loads(text)


FAULTS = {
    Fault.ENCODING: [
        b'"\xff"',
        b'"\xed\xa0\x80"',
        b'"\xc0\xaf"',
        "{}".encode("utf-16"),
        '"\ud800"',
    ],
    Fault.SYNTAX: [
        *("", " ", "\ufeff{}", "NaN", "[Infinity]", "-Infinity", "[1,]", '{"a":1,}', "{} x"),
        *("/**/1", "01", "1.", ".5", "+1", "1e", "-", "'a'", '"\n"', r'"\x"', '"', "[}", "{1:2}"),
        *("\u0661", "1\u0661", "\x0c1", "1\xa0", "truex", '{"a" 1}', r'"\u+123"', r'"\u1_23"'),
        "{}".encode("utf-16-le"),
    ],
    Fault.REPEATED_KEY: ['{"a":1,"a":1}', r'[{"b":{"a":1,"\u0061":2}}]'],
    Fault.NUMBER: ["1e999", "[-1e999]", "9" * 310, "9" * 100_000],
    Fault.SURROGATE: [
        *(r'"\ud800"', r'{"\udc00":1}', r'"\udc00\ud800"', r'"\ud800\\\udc00"'),
        *(r'"\\ud800\udc00"', r'"\ud800\ud800\udc00"', r'"\ud800\udc00\udc00"'),
    ],
    Fault.DEPTH: ["[" * 33 + "]" * 33, "[" * 1_000_000, '{"a":' * 100_000],
    Fault.VALUES: ["[" + "0," * 100_000 + "0]"],
}


@pytest.mark.parametrize("kind", FAULTS)
def test_each_fault_is_named(kind):
    for data in FAULTS[kind]:
        assert fault(data).kind is kind, data[:50]


def test_the_first_fault_is_named_with_its_place():
    error = fault('{"é": 1,\n "é": 1e999, NaN')
    assert (error.kind, error.place) == (Fault.REPEATED_KEY, (2, 2))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    assert fault("[oops" + "[" * 100).kind is Fault.SYNTAX


def test_a_depth_that_the_interpreter_cannot_reach_is_still_a_fault():
    assert fault("[" * 20_000 + "]" * 20_000, Limits(max_depth=10**6)).kind is Fault.DEPTH


def test_banned_keys_are_compared_after_unescaping():
    limits = Limits(banned_keys=frozenset({"a"}))
    assert loads('{"b":"a"}', limits) == {"b": "a"}
    assert fault(r'[{"\u0061":1}]', limits).kind is Fault.BANNED_KEY


def test_exact_numbers():
    for token in ("0e" + "9" * 30, "0.000", "1.50", "5e-324", "9.007199254740991e15", "-1e-7"):
        assert loads(token, EXACT) == float(token)
    for token in (
        *("-0", "-0.0", "-0e7", "1e-400", "1e-" + "9" * 30, "1e" + "9" * 30, "1e16", "4e-324"),
        *("-9007199254740992", "9007199254740992.0", "9007199254740990.5", "0.10000000000000001"),
    ):
        assert fault(token, EXACT).kind is Fault.NUMBER, token


def size(value):
    if not isinstance(value, list | dict):
        return 1, 0
    sizes = [size(member) for member in (value.values() if isinstance(value, dict) else value)]
    return 1 + sum(count for count, _ in sizes), 1 + max((depth for _, depth in sizes), default=0)


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_limits_are_exact(value, indent, escape):
    text = json.dumps(value, indent=indent, ensure_ascii=escape)
    count, depth = size(value)
    assert loads(text, Limits(depth, count)) == value
    assert fault(text, Limits(depth, count - 1)).kind is Fault.VALUES
    if depth:
        assert fault(text, Limits(depth - 1, count)).kind is Fault.DEPTH


def test_grammar_agrees_with_the_standard_library():
    pieces = [*'[]{},:" \\-.e01', '"a"', '"b":', "true", "null", "[]", "{}", "\n"]
    chance, accepted = random.Random(8), 0
    for _ in range(20_000):
        text = "".join(chance.choices(pieces, k=chance.randrange(7)))
        try:
            expected = json.loads(text)
        except ValueError:
            assert fault(text).kind in (Fault.SYNTAX, Fault.NUMBER), text
        else:
            accepted += 1
            assert loads(text, WIRE) == expected
            assert fault(f"[{text},1e999]").kind is Fault.NUMBER, text
    assert accepted > 500
