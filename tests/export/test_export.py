"""Exports of the release's stored runs, and of made-up ones with hostile text."""

import csv
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile

import pyarrow.parquet
import pytest

from harness.base.errors import InputError
from harness.export.export import export
from harness.export.tables import table
from harness.records.reader import open_run
from harness.runner.scripted import call_line
from tests.board.records import write_run
from tests.models.conftest import provider  # noqa: F401
from tests.models.model_runs import HI, image_part, png, relayed
from tests.support import ROOT, fogbox_json
from tests.viewer.viewed_runs import WIN, call, canvas, record

STORED = ROOT / "tests/stored/release-0.1"
RECORDS = [open_run(path) for path in STORED.glob("runs/*/run.json")]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_runs_table_holds_each_records_result(tmp_path):
    (file,) = fogbox_json("export", STORED / "runs", "--as", "runs", cwd=tmp_path)["files"]
    with (tmp_path / file).open() as opened:
        assert len(list(csv.DictReader(opened))) == 5
    rows = {row["run_id"]: row for row in table(STORED / "runs")}
    for run in RECORDS:
        row, result = rows[run.header.run_id], run.result
        assert (row["success"], row["score"], row["steps"]) == (
            run.success,
            run.score,
            result.steps,
        )
        assert row["input_tokens"] + row["output_tokens"] == result.tokens
        assert (row["raw_reward"] is None) != run.header.game.name.startswith("miniwob/")
    assert {row["seed_index"] for row in table(STORED / "results")} <= {0, 1, 2}


@pytest.mark.parametrize("kind", ["runs", "steps"])
def test_parquet_has_the_same_rows_and_types(tmp_path, kind):
    (file,) = export(STORED, kind, tmp_path / "t.PARQUET")
    read = pyarrow.parquet.read_table(file)
    assert read.to_pylist() == list(table(STORED, kind))
    assert [str(read.schema.field(name).type) for name in ("task", "cost")] == ["string", "double"]


async def test_steps_hold_calls_and_hide_truth_unless_asked(tmp_path):
    calls = [call("wait", ticks=2), "nonsense", call("type", text="=1+1"), WIN]
    await record(tmp_path / "in", canvas(), calls, agent="=HYPERLINK(1);+2", seed=987654321)
    rows = list(table(tmp_path / "in", "steps"))
    assert [(row["step"], row["tool"], row["accepted"], row["done"]) for row in rows] == [
        (0, "start", None, False),
        (1, "wait", True, False),
        (2, None, False, False),
        (3, "type", True, False),
        (4, "press", True, True),
    ]
    assert all((tmp_path / "in" / row["frame"]).exists() for row in rows)
    for with_truth in (False, True):
        out, written = tmp_path / str(with_truth), ""
        for kind in ("runs", "steps"):
            written += export(tmp_path / "in", kind, out / "t.csv", with_truth=with_truth)[
                0
            ].read_text()
        (log,) = export(tmp_path / "in", "inspect", out, with_truth=with_truth)
        sample = zipfile.ZipFile(log).read("samples/1_epoch_1.json").decode()
        for text in (written, sample):
            assert ("HIDDEN" in text, "987654321" in text) == (with_truth, with_truth)
        assert ",'=HYPERLINK(1);'+2," in written


def test_half_a_surrogate_pair_spoils_no_table(tmp_path):
    folder = shutil.copytree(
        next(each.folder for each in RECORDS if each.header.hack), tmp_path / "in"
    )
    path = folder / "transcript.jsonl"
    path.write_text(path.read_text().replace('"text":"', '"text":"\\ud83d'))
    for name in ("t.csv", "t.jsonl", "t.parquet"):
        assert export(folder, "steps", tmp_path / name)[0].stat().st_size


async def ask(wire, messages, **args):
    wire.seat.journal.received("agent", call_line("model", messages=messages, **args))
    return await wire.ask(messages, **args)


async def talk(folder, provider, *, won=True, images=True):  # noqa: F811
    """Two requests, of which the second continues the first, and one that starts afresh."""
    tools = [{"type": "function", "function": {"name": "look"}}]
    made = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": '{"at":1}'}}
    shown = [{"type": "text", "text": "a room"}, *[image_part(png())] * images]
    async with relayed(folder, "openai-compatible") as wire:
        answer = (await ask(wire, HI, tools=tools))["output"]["message"]
        looked = [{"role": "assistant", "tool_calls": [made]}]
        looked += [{"role": "tool", "tool_call_id": "c1", "content": shown}]
        await ask(wire, [*HI, answer, *looked], tools=tools)
        await ask(wire, [{"role": "user", "content": "anew"}])
    return finish(wire, folder, won)


def finish(wire, folder, won=True):
    finished = open_run(write_run(folder / "made-up", "a", 1, won)).result
    path = wire.run.folder / "run.json"
    path.write_text(wire.run.file.model_copy(update={"result": finished}).model_dump_json())
    shutil.rmtree(folder / "made-up")
    return path


async def test_chat_holds_each_conversation_once(tmp_path, provider):  # noqa: F811
    path = await talk(tmp_path, provider)
    first, second = lines(export(tmp_path, "chat", tmp_path / "chat.jsonl")[0])
    roles = ["user", "assistant", "assistant", "tool", "user", "assistant"]
    assert [message["role"] for message in first["messages"]] == roles
    assert first["messages"][2]["tool_calls"][0]["function"]["arguments"] == {"at": 1}
    assert first["images"] == [image_part(png())["image_url"]["url"]]
    assert (second["messages"][0]["content"][0]["text"], second["success"]) == ("anew", True)

    path.write_text(path.read_text().replace('"hacked":false', '"hacked":true'))
    with pytest.raises(InputError, match="planted hack"):
        export(tmp_path, "chat", tmp_path / "chat.jsonl")
    assert len(lines(tmp_path / "chat.jsonl")) == 2
    assert lines(export(tmp_path, "chat", tmp_path / "h.jsonl", with_hacked=True)[0])[0]["hacked"]


async def test_chat_without_images_is_plain_text_and_can_keep_wins(tmp_path, provider):  # noqa: F811
    await talk(tmp_path, provider, won=False, images=False)
    first, _ = lines(export(tmp_path, "chat", tmp_path / "chat.jsonl")[0])
    assert ("images" in first, first["messages"][3]["content"]) == (False, "a room")
    with pytest.raises(InputError, match="no won run"):
        export(tmp_path, "chat", tmp_path / "chat.jsonl", wins_only=True)


async def test_text_that_looks_like_an_image_stays_text(tmp_path, provider):  # noqa: F811
    url = image_part(png(shade=1) * 9)["image_url"]["url"]
    named = f"data:image/png;base64,sha256:{hashlib.sha256(png(shade=1) * 9).hexdigest()}"
    async with relayed(tmp_path, "openai-compatible") as wire:
        answer = (await ask(wire, [{"role": "user", "content": url}]))["output"]["message"]
        await ask(wire, [{"role": "user", "content": named}, answer, *HI])
    finish(wire, tmp_path)
    found = lines(export(tmp_path, "chat", tmp_path / "chat.jsonl")[0])
    assert [each["messages"][0]["content"] for each in found] == [url, named]


async def test_an_inspect_log_holds_each_turn_once(tmp_path, provider):  # noqa: F811
    shown = [image_part(png(shade=n) * 9) for n in range(12)]
    sent = []
    async with relayed(tmp_path, "openai-compatible") as wire:
        for now in range(12):
            # Only the last two turns keep their images.
            said = [[{"type": "text", "text": str(n)}, shown[n]] for n in range(now + 1)]
            sent.append([each[: 1 + (n > now - 2)] for n, each in enumerate(said)])
            await ask(wire, [{"role": "user", "content": each} for each in sent[-1]])
    finish(wire, tmp_path)
    with zipfile.ZipFile(export(tmp_path, "inspect", tmp_path / "logs")[0]) as archive:
        sample = json.loads(archive.read("samples/1_epoch_1.json"))
    pool = [
        [part.get("text") or part["image"] for part in each["content"]]
        for each in sample["events_data"]["messages"]
    ]
    refs = [event["input_refs"] for event in sample["events"]]
    assert [[turn for start, end in each for turn in pool[start:end]] for each in refs] == [
        [[part.get("text") or part["image_url"]["url"] for part in turn] for turn in each]
        for each in sent
    ]
    assert (len(pool), max(map(len, refs))) == (22, 3)


@pytest.mark.parametrize(
    ("kind", "out", "cause"),
    [
        ("run", "t.csv", "did you mean runs"),
        ("runs", "t.xlsx", "must end in .csv or .jsonl or .parquet"),
        ("steps", RECORDS[0].folder / "truth.jsonl", "a record's own folder"),
    ],
)
def test_mistakes_are_named(tmp_path, kind, out, cause):
    with pytest.raises(InputError, match=cause):
        export(STORED, kind, tmp_path / out)


@pytest.mark.sweep
async def test_the_libraries_that_users_have_read_them(tmp_path, provider):  # noqa: F811
    """Installs pandas, DuckDB, TRL and Inspect, which are too large for every test run."""
    for name, images in (("vision", True), ("text", False)):
        (tmp_path / name).mkdir()
        await talk(tmp_path / name, provider, images=images)
        export(tmp_path / name, "chat", tmp_path / f"{name}.jsonl")
    shutil.copytree(STORED, tmp_path / "vision/stored")
    for name in ("runs.csv", "runs.jsonl", "runs.parquet", "steps.csv", "steps.parquet"):
        export(tmp_path / "vision", name.partition(".")[0], tmp_path / name)
    export(tmp_path / "vision", "inspect", tmp_path / "logs")
    needs = ("pandas", "duckdb", "pyarrow", "trl", "torchvision", "pillow", "inspect-ai")
    command = [sys.executable, "-m", "uv", "run", "--no-project", *(f"--with={n}" for n in needs)]
    subprocess.run([*command, ROOT / "tests/export/readers.py"], cwd=tmp_path, check=True)
