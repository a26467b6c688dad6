"""Reads an agent's calls back out of a record."""

from collections.abc import Iterator

from harness.broker.services import Served
from harness.records.reader import Run
from harness.records.transcript import Sent, log_of, workbench_of
from harness.replay.puppet import Step
from harness.runner.workbench import PRINTED


def is_abort(sent: Sent) -> bool:
    return bool(sent.message.get("error") == {"code": "timeout"})


def recorded_steps(run: Run, party: str = "agent") -> Iterator[Step]:
    """Each line that was answered, through all games; also the one on which a page failed."""
    frames, notes = run.frames, run.log(log_of(party, "truth"))
    line: bytes | None = None
    inner: list[bytes] = []
    for entry in run.transcript():
        if not isinstance(entry, Sent):
            if entry.party == party:
                line, inner = entry.wire_bytes(frames), []
            elif entry.party == workbench_of(party):
                inner.append(entry.wire_bytes(frames))
        elif entry.party == party and line is not None:
            calls = tuple(each for each in inner if not each.startswith(PRINTED))
            if is_abort(entry):
                if run.result.page_fault:
                    yield Step(line, calls)
                return
            note = next((n for n in notes if n.get("party") == party and n.get("actionId")), {})
            served = Served(
                output=entry.message.get("output"),
                refused=note.get("refused"),
                failed=note.get("failed"),
                tokens=note.get("tokens", 0),
            )
            yield Step(line, calls, served)
            line = None
