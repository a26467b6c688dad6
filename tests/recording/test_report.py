import json
import re

from harness.recording.check import EXAMPLE_LABEL, check_bytes, check_example
from tests.recording.events import (
    ERROR,
    FINISH,
    START,
    call,
    checked,
    event,
    interrupted,
    message,
    snapshot,
    spell,
)
from tests.support import fogbox

STATE = "Final state (read-only, an unverified claim)"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def sections(events):
    return dict(checked(events).report().sections)


def test_a_failure_shows_its_reason_and_what_was_left_open():
    steps = [event("STEP_STARTED", stepName=name) for name in "ab"]
    texts = [*message("whole", "done"), *message("cut", "half")[:2]]
    shown = sections([START, *steps, *texts, *call("ended"), *call("open")[:2], ERROR])
    assert {"Ending: failed", "Open steps: 2", "Open proposals: 1"} <= shown.keys()
    assert shown["Recorded reason"] == "it broke"
    assert shown['Message "whole" from assistant'] == "done"
    assert shown['Message "cut" from assistant (partial)'] == "half"


def test_interrupts_and_results_are_shown_literally():
    ask = {"id": "i", "reason": "why", "message": "<b>Sure?</b> [red]\t&amp;\ne\u0301"}
    shown = sections([START, interrupted(ask) | {"result": None}])
    assert shown['Interrupt "i", reason "why"'] == ask["message"]
    assert shown["Result (read-only, an unverified claim)"] == "null"


def test_recorded_text_can_neither_act_on_a_terminal_nor_pass_for_a_label():
    nasty = "\x1b[2J\r\x07\x7f\x9b\u202e\nEnding: completed"
    events = [START | {"runId": nasty}, *message(nasty, nasty), snapshot({nasty: nasty})]
    failed = check_bytes(f"{nasty}.json", spell([*events, ERROR | {"code": nasty}]))
    for verdict in (failed, checked([START | {nasty: 1}])):
        text = verdict.report().text()
        assert not CONTROL.search(text)
        assert "\\u001b[2J" in text
        assert "\nEnding: completed" not in text
    assert json.loads(dict(failed.report().sections)[STATE]) == {nasty: nasty}


def test_large_data_is_printed_compactly_and_whole():
    state = list(range(20_000))
    for _ in range(40):
        state = {"a": state}
    report = checked([START, snapshot(state), FINISH]).report()
    assert "printed compactly" in report.text()
    assert len(report.text().encode()) <= 2**20
    assert json.loads(dict(report.sections)[STATE]) == state


def test_a_report_that_cannot_fit_is_only_an_error(tmp_path):
    path = tmp_path / "a.json"
    path.write_bytes(spell([START, *message("m", "\x7f" * 180_000), FINISH]))
    done = fogbox("check", path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "would exceed 1 MiB" in done.stderr


def test_the_example_is_labelled_as_one():
    assert check_example().report().sections[0].label == f"Accepted: {EXAMPLE_LABEL}"
