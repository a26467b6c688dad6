import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base.errors import InputError
from harness.manifest.load import load_manifest
from harness.manifest.values import OutOfBounds, Text
from tests.manifest.edit import write_manifest

PATTERNS = [
    *(r"([a-z]+ ?)*", r"a|b", r"^a*$", r"\w{1,8}\Z", r"(?i)A+", r"\<a\>", r"a{,2}", r"{a}", ""),
    *(r"[^[\]]*", r"[a&b~]+", r"[]a]+", r"[a-]*", r"\++", r"[+*]+", r"(?x) a b # c", r"a+?.", "é"),
]


def admits(bounds, text):
    try:
        return bounds.check(text) == text
    except OutOfBounds:
        return False


@given(st.text("abAé<>{}[]&~+-* \n", max_size=3))
def test_a_pattern_means_what_it_does_in_python(text):
    for pattern in PATTERNS:
        bounds = Text(type="string", max_length=9, pattern=pattern)
        for each in (text, "<a>", "{a}", "ab", "a\n"):
            assert admits(bounds, each) == bool(re.fullmatch(pattern, each)), pattern


@pytest.mark.parametrize("pattern", ["([a-z]+ ?)*", "(a|aa)+", "(.*a){20}", r"(\w*\s*)*"])
def test_a_pattern_that_would_backtrack_for_ever_answers(pattern):
    bounds = Text(type="string", max_length=10**6, pattern=pattern)
    assert not admits(bounds, "a" * 100_000 + ".")
    assert admits(bounds, "a" * 100_000)


@pytest.mark.parametrize("pattern", ["(?=a)a", r"(a)\1", "(?<!b)a", "a++", "(?>a)", "a)|(b"])
def test_a_pattern_that_cannot_be_matched_so_is_refused_with_its_line(tmp_path, pattern):
    move = {"type": "string", "max_length": 9, "pattern": pattern}
    track = write_manifest(tmp_path, "pure-vision", tools={"play": {"params": {"move": move}}})
    with pytest.raises(InputError, match=r":\d+: .*pattern: (cannot be matched|not a regular)"):
        load_manifest(track)


def test_a_stored_runs_pattern_keeps_its_meaning():
    stored = json.dumps({"type": "string", "max_length": 9, "pattern": r"(.)\1"})
    bounds = Text.model_validate_json(stored)
    assert [admits(bounds, "aa"), admits(bounds, "ab")] == [True, False]
