"""What the viewer has read of its folder: runs, their boards, and audits."""

import os
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markupsafe import Markup

from harness.audit.report import AuditReport
from harness.base.errors import InputError
from harness.base.walk import walk
from harness.board.results import Damage, Results, read_results
from harness.records.reader import read_stored
from harness.suite.folder import AUDIT_FILE
from harness.viewer.folder import Folder

# A read is reused for this many times as long as it took: a small folder is always current.
_REUSE = 30
_WORST_FIRST = ("leak", "inconclusive", "nothing-hidden", "clean")


@dataclass(frozen=True)
class Audits:
    reports: dict[str, AuditReport]
    damaged: list[Damage]


class CachedRead:
    """The folder at one moment. Each part is worked out when a page first needs it."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._boards: dict[str, Markup] = {}
        began = time.monotonic()
        try:
            self.results = read_results(folder.root, may_enter=folder.holds)
        except InputError:
            self.results = Results(folder.root)
        now = time.monotonic()
        self.good_until = now + _REUSE * (now - began)

    def boards(self, by: str) -> Markup:
        from harness.board.build import build_report
        from harness.board.html import render_body

        if by not in self._boards:
            report = build_report(self.results, by="score" if by == "score" else "success")
            self._boards[by] = Markup(render_body(report))
        return self._boards[by]

    @cached_property
    def audits(self) -> Audits:
        reports, damaged = {}, []
        for path, below, files in walk(self._folder.root, lambda _: None, self._folder.holds):
            if AUDIT_FILE in files or "run.json" in files:
                below.clear()
            if AUDIT_FILE in files:
                at = str(Path(path).relative_to(self._folder.root))
                try:
                    reports[at] = read_audit(self._folder, at)
                except InputError as error:
                    damaged.append(Damage(at, str(error).removeprefix(f"{path}{os.sep}")))
        order = sorted(reports, key=lambda at: (_WORST_FIRST.index(reports[at].verdict), at))
        return Audits({at: reports[at] for at in order}, sorted(damaged))


def read_audit(folder: Folder, at: str) -> AuditReport:
    return read_stored(folder.file(at, AUDIT_FILE), AuditReport)
