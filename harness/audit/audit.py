"""The twin audit: the same visible game, other hidden state, the same calls, and the same bytes."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from harness.audit.agent_scripts import AgentScript
from harness.audit.cache import AuditCache, ScriptedAudit, sample_of
from harness.audit.inquiry import Inquiry
from harness.audit.leaks import Unrepeatable
from harness.audit.report import AUDIT_VERSION, AuditReport, Verdict
from harness.audit.slots import Slots
from harness.audit.text import not_proven, render
from harness.audit.trace import Stage
from harness.base.errors import InfraError
from harness.browser.chromium import Chromium
from harness.records.writer import write_atomically
from harness.runner.scenario import Scenario
from harness.seeds import random_root

_LEAKED = "Twins that had rightly seen the same could be told apart."


async def audit_scenario(
    scenario: Scenario,
    chromium: Chromium,
    folder: Path,
    *,
    quick: bool = False,
    seed: int | None = None,
    agent_scripts: Sequence[AgentScript] = (),
    cache: AuditCache | None = None,
    slots: Slots | None = None,
) -> AuditReport:
    """Writes the report and its evidence into `folder`.

    `seed` makes the audit repeatable. Without one, `cache` may spare it its own scripts.
    Audits that go on at once share their `slots`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    place = await asyncio.to_thread(cache.place_of, scenario, quick) if cache else None
    known = place.read() if place and seed is None else None
    root = int(known.seed) if known else random_root() if seed is None else seed
    audit = _Audit(Stage(scenario, chromium, folder, slots), folder, root, quick)
    report = await audit.run(known, agent_scripts)
    if place and (report.leaks or report.controls["same_secret_same_bytes"] is False):
        place.forget()
    # A seed that the user chose may be that of a private run.
    elif place and audit.worth_keeping and seed is None:
        await asyncio.to_thread(place.write, audit.worth_keeping)
    (folder / "report.txt").write_text(render(report) + "\n", encoding="utf-8")
    write_atomically(folder / "audit.json", report.model_dump_json(indent=1) + "\n")
    return report


class _Audit:
    """First the audit's own scripts, unless their result is known, and then real runs' calls."""

    def __init__(self, stage: Stage, folder: Path, root: int, quick: bool) -> None:
        self.worth_keeping: ScriptedAudit | None = None
        self._inquiry = Inquiry(stage, folder, root, quick)
        self._stage = stage
        self._root = root
        self._quick = quick
        self._began = time.monotonic()
        self._reused_from: str | None = None

    async def run(self, known: ScriptedAudit | None, calls: Sequence[AgentScript]) -> AuditReport:
        try:
            await self._play(known, calls)
        except Unrepeatable as error:
            return self._report("inconclusive", str(error))
        except InfraError as error:
            return self._report("inconclusive", f"The game could not be played: {error}", True)
        return self._report(*self._inquiry.grounds().verdict(self._stage.scenario.game.info))

    async def _play(self, known: ScriptedAudit | None, calls: Sequence[AgentScript]) -> None:
        inquiry, made = self._inquiry, None
        sample = sample_of(await inquiry.look())
        if known and known.sample == sample:
            self._reused_from = known.made_at
            inquiry.take_over(known.grounds)
        else:
            await inquiry.play_scripts()
            if inquiry.is_beyond_load():
                made = ScriptedAudit(seed=str(self._root), sample=sample, grounds=inquiry.grounds())
        await inquiry.play_calls(calls)
        self.worth_keeping = made

    def _report(self, verdict: Verdict, reason: str, is_fault: bool = False) -> AuditReport:
        scenario, grounds = self._stage.scenario, self._inquiry.grounds()
        if leaks := self._inquiry.findings.leaks:
            verdict, reason = "leak", _LEAKED
        compared, is_all_shown = grounds.compared, verdict == "nothing-hidden"
        report = AuditReport(
            version=AUDIT_VERSION,
            verdict=verdict,
            reason=reason,
            game=scenario.game.info.name,
            task=scenario.game.info.task,
            build_hash=scenario.game.info.build_hash,
            params=dict(scenario.params),
            track=scenario.manifest.name,
            fingerprint=scenario.fingerprint,
            seed=str(self._root),
            quick=self._quick,
            reused_from=self._reused_from,
            infra_error=is_fault and not leaks,
            leaks=leaks,
            coverage=compared.coverage,
            share_compared=round(compared.share, 3),
            pixels_judged=grounds.declares_revealed and not is_all_shown,
            timing_tested=grounds.timing_tested,
            controls={
                "same_secret_same_bytes": grounds.is_repeatable,
                "truths_differ": None if is_all_shown else compared.has_twins,
            },
            open_draws=grounds.searched.draws,
            passed_a_reveal=compared.passed_a_reveal,
            not_proven=[],
            plays=self._stage.plays,
            seconds=round(time.monotonic() - self._began, 2),
        )
        limits = not_proven(report, is_planted=bool(scenario.manifest.hack))
        return report.model_copy(update={"not_proven": limits})
