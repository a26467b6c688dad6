import json
import os
import random

import pytest

from harness.base.errors import InputError
from harness.recording.check import check_bytes, check_events, check_file
from tests.recording.events import (
    ERROR,
    FINISH,
    SAMPLES,
    START,
    answer,
    call,
    checked,
    delta,
    event,
    interrupted,
    message,
    nested,
    op,
    result,
    snapshot,
    spell,
)
from tests.support import fogbox, fogbox_json

EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
FORMS = ("json", "jsonl", "sse")
A, Z = json.dumps(START), json.dumps(FINISH)
ASK = {"id": "i", "reason": "confirm"}
STEP, STEP_END = event("STEP_STARTED", stepName="s"), event("STEP_FINISHED", stepName="s")


@pytest.mark.parametrize("name", EXPECTED)
def test_samples(name):
    assert check_file(SAMPLES / name).to_json().items() >= EXPECTED[name].items()


@pytest.mark.parametrize(
    ("expected", "name", "text"),
    [
        ("completed", "A.JSONL", f"\ufeff{A}\r\n \t\r\n{Z}"),
        ("completed", "a.sse", f"\ufeffdata:{A}\r\rid\rretry: x\rdata: {Z}\r\n\r: bye"),
        ("completed", "a.sse", f"event: x\n\ndata:{A}\ndata\n\nevent: x\nevent\ndata:{Z}\n\nid: 1"),
        ("completed", "a.sse", f"data:{A}\nevent: message\n\ndata:{Z}\n\n"),
        ("R2", "a.txt", f"[{A},{Z}]"),
        ("R2", "json", f"[{A},{Z}]"),
        ("R3", "a.json", f"[{A},null,{Z}]"),
        ("R3", "a.jsonl", f"[{A},{Z}]"),
        ("R4", "a.sse", "data: []\n\n"),
        ("R4", "a.sse", f"data:{A}\n\ndata:{Z}\r\n"),
        ("R4", "a.sse", f"data:{A}\n\ndata:{Z}\n: comment\n"),
        ("R5", "a.sse", f"Data:{A}\n\n"),
        ("R5", "a.sse", f"data:{A}\n \n"),
        ("R5", "a.sse", f"event:  RUN_STARTED\ndata:{A}\n\n"),
        ("R5", "a.sse", f"event: RUN_STARTED\nevent: other\ndata:{A}\n\n"),
        ("R6", "a.sse", "data\n\n"),
        ("R6", "a.sse", "data: [DONE]\n\n"),
        ("R6", "a.json", ""),
        ("R6", "a.json", f"\ufeff\ufeff[{A},{Z}]"),
        ("R6", "a.jsonl", f"{A}\r{Z}"),
        ("R6", "a.jsonl", f"{A}\n\x0c\n{Z}"),
        ("R16", "a.jsonl", ""),
        ("R16", "a.sse", ""),
        # A fault of reading comes first, wherever it is.
        ("R7", "a.jsonl", f'{Z}\n{{"a":1,"a":1}}'),
        ("R4", "a.sse", f'data:{{"type":"CUSTOM"}}\n\ndata:{Z}'),
    ],
)
def test_reading(expected, name, text):
    assert answer(check_bytes(name, text.encode())) == expected


CASES = {
    "completed": [
        [START | {"timestamp": 1.0, "parentRunId": "p", "protocolVersion": ""}, FINISH],
        [START, FINISH | {"result": None, "outcome": {"type": "success"}}],
        [START, *message("m", "\u2028\x85 a\u0301"), delta(), FINISH],
        [START, *call("m"), result("m", role="tool"), STEP, STEP_END, STEP, STEP_END, FINISH],
        [START, delta(op("add", "/__PROTO__", "prototype"), op("add", "/-", 1)), FINISH],
    ],
    "interrupted": [[START, *call("c"), interrupted(ASK | {"toolCallId": "c", "message": ""})]],
    "failed": [[START, STEP, call("c")[0], message("m")[0], ERROR | {"message": ""}]],
    "R10": [
        [event("CUSTOM"), delta(op("remove", "/a/constructor/b"))],
        [START, event("CUSTOM", value={"prototype": 1})],
    ],
    "R12": [[START, event(kind, odd=1)] for kind in ("RAW", "TEXT_MESSAGE_CHUNK", "run_error", "")],
    "R13": [
        *([START | fields] for fields in ({"runId": ""}, {"runId": 1}, {"parentRunId": None})),
        *([START | {"timestamp": value}] for value in (1.5, "1", None)),
        [{}],
        [{"type": []}],
        [START, FINISH | {"outcome": None}],
        [START, message("m")[0] | {"role": "tool"}],
        [START, *call("c"), result("c", role="assistant")],
        [START, interrupted(ASK | {"reason": ""})],
        [START, interrupted(ASK | {"message": None})],
        [START, event("STATE_SNAPSHOT")],
    ],
    "R14": [
        [START | {"rawEvent": None}],
        [START, ERROR | {"runId": "r"}],
        [START, FINISH | {"outcome": {"type": "success", "pendingToolCallIds": []}}],
        [START, delta(op("remove", "/a", 1))],
    ],
    "R15": [[ERROR], [START, START], [START, FINISH, START], [START, FINISH | {"threadId": "u"}]],
    "R16": [[START], [START, ERROR, FINISH], [START, FINISH, STEP]],
    "R17": [
        [START, message("m")[0], FINISH],
        [START, *message("m"), *message("m")],
        [START, *message("m"), *call("c"), result("c")],
        [START, *call("c"), result("c"), *message("m")],
        [START, *call("c"), result("c"), message("m")[2]],
    ],
    "R18": [[START, STEP, STEP], [START, STEP_END], [START, STEP, interrupted(ASK)]],
    "R19": [
        [START, call("c")[0], FINISH],
        [START, *call("c"), *call("c")],
        [START, *call("c"), call("c")[2]],
        [START, call("c")[0], result("c")],
        [START, *call("c"), result("c"), result("c")],
    ],
    "R20": [
        [START, FINISH | {"outcome": outcome}]
        for outcome in ("success", {}, {"type": []}, {"type": "cancelled", "why": 1})
    ],
    "R21": [
        [START, interrupted()],
        [START, FINISH | {"outcome": {"type": "interrupt"}}],
        *([START, interrupted(bad)] for bad in ("i", {"id": "i"}, ASK | {"message": 1})),
        [START, interrupted(ASK | {"reason": "tool_call"})],
        [START, *call("c"), result("c"), interrupted(ASK | {"toolCallId": "c"})],
    ],
    "R22": [[START, snapshot(None)], [START, delta(op("add", "", []), op("add", "", {}))]],
    "R23": [
        [START, event("STATE_DELTA", delta={})],
        *([START, delta(bad)] for bad in (1, {}, op([], ""), op("add", "/a"), {"op": "remove"})),
    ],
    "R24": [
        *(
            [START, snapshot({"a": [0], "s": "x"}), delta(op("add", path, 1))]
            for path in (
                "a",
                1,
                "/~",
                "/~2",
                "/b/c",
                "/s/0",
                "/a/2",
                "/a/+0",
                "/a/0\n",
                "/a/\u0660",
            )
        ),
        *(
            [START, snapshot({"a": [0]}), delta(op("test", path, 0))]
            for path in ("/b", "/a/-", "/a/1", "/a/-1", "/a/", "/a/" + "9" * 5000)
        ),
    ],
    "R25": [
        [START, snapshot({"a": held}), delta(op("test", "/a", tested))]
        for held, tested in (([0], [False]), ({"b": 1}, {"b": True}), ([1, 2], [2, 1]), ({}, []))
    ],
    "R27": [
        [START, snapshot({"a": nested(60)}), delta(op("replace", "/a" + "/0" * 60, nested(4)))],
        [START, delta(op("add", "/a", "語" * 100_000)), delta(op("add", "/b", "語" * 100_000))],
    ],
}


@pytest.mark.parametrize("expected", CASES)
def test_rules_hold_in_every_form(expected):
    for events in CASES[expected]:
        verdicts = [*(checked(events, form) for form in FORMS), check_events(events)]
        assert {answer(verdict) for verdict in verdicts} == {expected}, str(events)[:500]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("over", "expected"), [(0, "completed"), (1, "R11")])
def test_limits_are_exact(form, over, expected):
    used = len("".join([*START, *START.values(), *FINISH, *FINISH.values(), "result"]))
    text = "😀" * 1000 + "x" * (262_144 - used - 2000 + over)
    for value in ([0] * (30_000 - 9 + over), text, nested(63 + over)):
        assert answer(checked([START, FINISH | {"result": value}], form)) == expected


def test_file_size_limit_counts_every_byte(tmp_path):
    path = tmp_path / "a.json"
    for size, expected in ((2**21, "completed"), (2**21 + 1, "R2")):
        path.write_bytes((b"\xef\xbb\xbf" + spell([START, FINISH])).ljust(size))
        assert answer(check_file(path)) == expected
    os.truncate(path, 2**40)
    assert answer(check_file(path)) == "R2"


def test_only_a_regular_file_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe.json")
    for name in ("pipe.json", ".", "absent.json"):
        with pytest.raises(InputError):
            check_file(tmp_path / name)


def test_a_place_in_a_block_is_its_place_in_the_file():
    verdict = check_bytes("a.sse", b': hi\r\ndata: {"a":\r\n: hi\r\ndata:  NaN}\r\n\r\n')
    assert verdict.breach.place == "line 4, column 8"


def test_any_bytes_end_in_a_verdict():
    chance, answers = random.Random(8), set()
    samples = [(name, (SAMPLES / name).read_bytes()) for name in EXPECTED]
    for _ in range(6000):
        name, data = chance.choice(samples)
        at, donor = chance.randrange(len(data)), chance.choice(samples)[1]
        graft = chance.choice([b"", chance.randbytes(2), donor[at : at + chance.randrange(60)]])
        verdict = check_bytes(name, data[:at] + graft + data[at + chance.randrange(9) :])
        assert verdict.report().text().encode()
        answers.add(answer(verdict))
    assert len(answers) > 20


def test_any_value_in_any_field_ends_in_a_verdict():
    whole = [START, STEP, STEP_END, *message("m"), *call("c"), result("c", "n"), *call("d")]
    whole += [snapshot({"a": [1]}), delta(op("add", "/a/0", 1)), interrupted(ASK)]
    odd = [None, True, 0, 1.5, "", "/", [], [[]], {}, {"type": {}}]

    def spoilt(value):
        yield from odd
        if isinstance(value, list | dict):
            for key in value if isinstance(value, dict) else range(len(value)):
                for member in spoilt(value[key]):
                    copy = value.copy()
                    copy[key] = member
                    yield copy

    verdicts = [check_events(events) for events in spoilt(whole)]
    assert all(verdict.report().sections for verdict in verdicts)
    assert len({answer(verdict) for verdict in verdicts}) > 12


def test_command():
    name = "accept/r24-escapes-and-append.json"
    assert fogbox_json("check", SAMPLES / name) == EXPECTED[name]
    done = fogbox("check", SAMPLES / "reject/r07-duplicate-key-escaped.json")
    assert done.returncode == 1
    assert 'Rule: R7\nPlace: line 3, column 48\nCause: the key "score" is repeated' in done.stdout
    assert "absent.json" in fogbox_json("check", "absent.json", status=2)["error"]
