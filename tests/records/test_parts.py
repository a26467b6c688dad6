"""What a request repeats is stored once, and every byte comes back."""

import json
import random
import tracemalloc
from base64 import b64encode
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.base.errors import InputError
from harness.records import parts
from harness.records.exchanges import Exchange
from harness.records.reader import open_run
from harness.records.transcript import Received, Sent
from harness.records.writer import RunWriter
from tests.support import ROOT

OLD = open_run(ROOT / "tests/stored/model-calls/stock-agent")
MANIFEST = OLD.manifest()
WORDS = ["door", "wall,", "key.", "left", "é", "turn", "鍵", "the", "of", "chest"]
IMAGE = b";base64," + b64encode(bytes(range(256)))


def written(folder, lines=(), requests=()):
    with closing(RunWriter(Path(folder) / "run", OLD.header, MANIFEST)) as record:
        for line in lines:
            record.received("agent", line)
        for request in requests:
            record.append("model", {"actionId": "action-1", "request": request})
    return open_run(record.folder)


def read_back(run):
    return [entry.wire_bytes(run.frames) for entry in run.transcript()]


def size_of(run):
    return sum(path.stat().st_size for path in run.folder.glob("*.jsonl"))


def said(step):
    return " ".join(random.Random(step).choices(WORDS, k=40))


def message(step, has_image=False):
    url = "data:image/png;base64," + b64encode(random.Random(step).randbytes(300)).decode()
    image = [{"type": "image_url", "image_url": {"url": url}}] * has_image
    return {"role": "user", "content": [{"type": "text", "text": said(step)}, *image]}


OLDER, NEWER = ([message(step, has_image) for step in range(200)] for has_image in (False, True))
TEXTS = list(map(said, range(200)))
HISTORIES = {
    "whole": lambda now: OLDER[:now],
    "the later half": lambda now: OLDER[now // 2 : now],
    "old images dropped": lambda now: OLDER[: max(0, now - 3)] + NEWER[max(0, now - 3) : now],
    "a changing opening": lambda now: [{"content": f"Step {now}"}, *OLDER[:now]],
    "newest first": lambda now: OLDER[:now][::-1],
    "two conversations": lambda now: OLDER[now % 2 : now : 2],
    "one text": lambda now: [{"content": " ".join(TEXTS[now // 2 : now])}],
    "the same again": lambda now: OLDER[:1] * now,
}


@pytest.mark.parametrize("kind", HISTORIES)
def test_a_record_grows_in_step_with_the_run(kind, tmp_path):
    sizes = []
    for steps in (50, 200):
        requests = [{"messages": HISTORIES[kind](now)} for now in range(steps)]
        lines = [json.dumps({"tool": "model", "args": each}).encode() for each in requests]
        run = written(tmp_path / str(steps), lines, requests)
        assert read_back(run) == lines
        assert [entry["request"] for entry in run.log("model")] == requests
        sizes.append(size_of(run))
    # Stored whole, it would be sixteen times as large.
    assert sizes[1] < 5 * sizes[0]


def test_the_transcript_and_the_model_log_share_their_text(tmp_path):
    request = {"messages": OLDER}
    line = json.dumps({"tool": "model", "args": request}).encode()
    assert size_of(written(tmp_path, [line], [request])) < 1.2 * len(line)


FORGERIES = [
    *(b'{"part":1,"length":64}', b'"},{"part":1,"length":64}]}', b"[1,2]", b'"\n[1,1]\n"'),
    *(b'{"frame":"sha256:' + b"0" * 64 + b'"}', IMAGE, IMAGE[:-3], IMAGE[:-3] + b"x=="),
    *(b"\\", b"{", b"\r", b"\0", "\u2028\U0001f600é".encode(), b"\xef\xbb\xbf", b" " * 700),
    *(b"a" * 1100, b"{" * 1100, said(1).encode() * 5),
]
LINES = st.lists(st.sampled_from(FORGERIES) | st.binary(max_size=1), max_size=12).map(b"".join)


@settings(deadline=None, max_examples=60)
@given(st.lists(LINES, max_size=8))
def test_whatever_an_agent_writes_comes_back_as_it_was(lines):
    requests = [{"request_part": {"part": 1}, "text": each.decode("latin-1")} for each in lines]
    with TemporaryDirectory() as folder:
        run = written(folder, lines, requests)
        assert read_back(run) == lines
        assert [entry["request"] for entry in run.log("model")] == requests


def test_a_flood_of_new_text_fills_no_memory_and_is_not_blown_up(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_REMEMBERED_BYTES", 0)
    lines = ["".join(f"{{{n}.{i}" for i in range(2000)).encode() for n in range(150)]
    tracemalloc.start()
    run = written(tmp_path, lines)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert read_back(run) == lines
    assert (peak < sum(map(len, lines)) / 2, size_of(run) < 1.2 * sum(map(len, lines))) == (1, 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: lines[1:],
        lambda lines: lines[:-1],
        lambda lines: ['"other"', *lines[1:]],
        lambda lines: ["{", *lines[1:]],
        lambda lines: [*lines[:-1], f"[{len(lines)},{len(lines)}]"],
        lambda lines: [*lines[:-1], "[-1,true]"],
        lambda lines: ['""', *(f"[{n},{n}]" for n in range(1, len(lines)))],
    ],
)
def test_damaged_parts_are_named(change, tmp_path):
    run = written(tmp_path, [json.dumps(OLDER[:40]).encode()], [{"messages": OLDER[:40]}])
    path = run.folder / parts.PARTS_FILE
    last = json.loads((run.folder / "transcript.jsonl").read_text())["line"][1]["part"]
    path.write_text("\n".join([*change(path.read_text().splitlines()[:last]), ""]))
    with pytest.raises(InputError, match=r"transcript\.jsonl:1: damaged .* of parts\.jsonl"):
        list(run.transcript())
    with pytest.raises(InputError, match=r"model\.jsonl:1: damaged .* of parts\.jsonl"):
        list(run.model_calls())
    path.unlink()
    with pytest.raises(InputError, match=r"parts\.jsonl: No such file"):
        list(run.transcript())


def test_a_few_edited_lines_cannot_stand_for_an_endless_text(tmp_path):
    (tmp_path / "parts").write_text('""\n' + "".join(f"[{n},{n}]\n" for n in range(1, 60)))
    with pytest.raises(ValueError, match="damaged"):
        parts.PartReader(lambda: tmp_path / "parts").pieces({"part": 60, "length": 0})


def test_a_run_can_be_read_while_it_is_written(tmp_path):
    lines = [json.dumps(OLDER[:count]).encode() for count in (10, 20)]
    with closing(RunWriter(tmp_path / "run", OLD.header, MANIFEST)) as record:
        record.received("agent", lines[0])
        entries = open_run(record.folder).transcript()
        assert next(entries).text.encode() == lines[0]
        record.received("agent", lines[1])
        assert next(entries).text.encode() == lines[1]


@pytest.mark.parametrize(
    ("line", "error", "tool"),
    [
        ('{"tool": "model", "args": {}}', None, "model"),
        ('\ufeff{"args": {"tool": "model"}, "tool": "stop"}', None, "stop"),
        ('{"tool": "mod\\u0065l"}', None, "model"),
        ('{"tool": "model", "tool": "stop"}', {"code": "unsupported_action"}, None),
    ],
)
def test_the_start_of_a_line_does_not_pass_for_another_tool(line, error, tool):
    exchange = Exchange("agent", Received("agent", [line]), Sent("agent", {"error": error}))
    assert exchange.accepted_tool == tool
