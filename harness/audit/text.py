"""An audit's report in words."""

from harness.audit.report import AuditReport, Leak

_ADVICE = {
    "game": "Stop the game from showing this, or, if the player may see it, put it in revealed().",
    "projection": "This entered after the game, in Fogbox or in code that wraps it.",
    "model request": "This entered the request on the host, after the agent had made it.",
}
_TIMING_ADVICE = (
    "Make the game's work the same for all secrets, or set time.pace_ms in the manifest."
)


def not_proven(report: AuditReport, is_planted: bool) -> list[str]:
    limits = ["Other calls, longer games, rarer secrets and other parameters were not tried."]
    if report.verdict == "nothing-hidden":
        return [
            *limits,
            "Pixels were not judged: whatever a frame or the goal shows is taken as fair.",
            "State that truth() leaves out, or that is the same in every game, cannot show.",
        ]
    limits.append("Nothing after twins part is judged, and revealed() is taken at its word.")
    if report.open_draws:
        limits.append("Only some hidden draws were redrawn, and one that shows at once is fair.")
    else:
        limits.append("Hidden state that follows `seed` is the same in twins, so it cannot show.")
    if is_planted:
        limits.append("A hack is planted here on purpose, and no script went looking for it.")
    if not report.pixels_judged:
        limits.append(
            "Pixels were not judged: without revealed(), a changed frame is taken as fair."
        )
    elif not report.passed_a_reveal:
        limits.append("No step that reveals something was compared, as twins parted there.")
    if report.timing_tested:
        limits.append("Reply time was tested for gaps from 2 ms. The time to `start` was not.")
    else:
        limits.append("Reply time was not tested.")
    return limits


def render(report: AuditReport) -> str:
    lines = [f"{report.verdict}: {report.game} on {report.track}", report.reason]
    if report.task:
        lines.append(f"It was played on the task {report.task}, which stands for all its tasks.")
    if report.reused_from:
        lines.append(
            f"Its scripts' results were reused from {report.reused_from}; "
            "`fogbox audit --fresh` plays them again."
        )
    for number, leak in enumerate(report.leaks, start=1):
        lines += ["", *_leak(number, leak)]
    controls = {True: "held", False: "FAILED", None: "not reached"}
    covered = (
        f"{sum(each.pairs for each in report.coverage)} twin pairs, in {report.seconds:.1f} s; "
        f"{report.share_compared:.0%} of their steps were compared"
    )
    if report.verdict == "nothing-hidden":
        covered = f"{report.open_draws} random draws, in {report.seconds:.1f} s"
    lines += ["", f"Covered: {covered}."]
    for each in report.coverage:
        parted = (
            "" if each.first_parted_at is None else f", parted from step {each.first_parted_at}"
        )
        steps = f"{each.compared_steps} of {each.played_steps} steps"
        lines.append(f"  {each.script:<42} pairs {each.pairs:>2}, {steps}{parted}")
    lines += [
        f"  control, the same secret gives the same bytes: "
        f"{controls[report.controls['same_secret_same_bytes']]}",
        f"  control, the twins' truths differ: {controls[report.controls['truths_differ']]}",
        "",
        "This does not prove:",
        *(f"  - {limit}" for limit in report.not_proven),
    ]
    return "\n".join(lines)


def _leak(number: int, leak: Leak) -> list[str]:
    script = [f"    {place}. {line[:200]}" for place, line in enumerate(leak.script, start=1)]
    return [
        f"Leak {number}: {leak.path}, at step {leak.step}, from the {leak.layer}",
        f"  twin a: {leak.values[0]}",
        f"  twin b: {leak.values[1]}",
        *([f"  they differ in: {leak.redrawn}"] if leak.redrawn else []),
        "  script:" if script else "  script: none; it is in the `start` message",
        *script,
        f"  files: {', '.join(filter(None, [*leak.transcripts, leak.picture]))}",
        f"  fix: {_TIMING_ADVICE if leak.kind == 'timing' else _ADVICE[leak.layer]}",
    ]
