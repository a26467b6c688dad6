"""What a release wrote must open in every later one. These folders are never rewritten."""

from pathlib import Path

from harness.board.results import read_results
from harness.manifest.fingerprint import fingerprint
from harness.records.reader import open_run
from tests.support import fogbox_json

FORMAT_1 = Path(__file__).with_name("format-1")


def test_format_1_opens_whole():
    results = read_results(FORMAT_1)
    assert (len(results.attempts), len(results.audits), results.damaged) == (2, 1, [])
    for attempt in results.attempts:
        run = open_run(FORMAT_1 / attempt.path)
        assert (run.status, fingerprint(run.manifest())) == ("completed", run.header.fingerprint)
        assert all(entry.wire_bytes(run.frames) for entry in run.transcript())
        assert "truth" in next(run.log("truth"))
    assert len(fogbox_json("board", FORMAT_1)["boards"]) == 2
