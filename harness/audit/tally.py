"""Adds up what an audit compared, and says whether that is enough for `clean`."""

from dataclasses import dataclass, field

from harness.audit.compare import Comparison, reveals
from harness.audit.report import Coverage
from harness.audit.scripts import Trial
from harness.audit.trace import Script, Trace

LEAST_STEPS = 20
LEAST_SHARE = 0.1
PASS_AN_AGENT = "Pass --agent with one that plays the game."


@dataclass(frozen=True)
class Outcome:
    """A trial's pairs of twins, each with its comparison."""

    trial: Trial
    pairs: list[tuple[Comparison, list[Trace]]]

    @property
    def script(self) -> Script:
        return self.trial.script

    @property
    def compared(self) -> int:
        return sum(verdict.compared for verdict, _ in self.pairs)

    @property
    def reached(self) -> int:
        """The last step before its twins had all parted, or their games had ended."""
        return max(
            twins[0].moments[-1].step if verdict.parted_at is None else verdict.parted_at
            for verdict, twins in self.pairs
        )


@dataclass
class AuditTally:
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def has_twins(self) -> bool:
        return any(verdict.truths_differ for verdict in self._verdicts())

    @property
    def has_revealed(self) -> bool:
        """Whether any play reached the part of the game that reveals."""
        twins = (twins for each in self.outcomes for _, twins in each.pairs)
        return any(reveals(trace.moments) for pair in twins for trace in pair)

    @property
    def passed_a_reveal(self) -> bool:
        return any(verdict.passed_a_reveal for verdict in self._verdicts())

    @property
    def steps(self) -> int:
        return sum(outcome.compared for outcome in self.outcomes)

    @property
    def share(self) -> float:
        return self.steps / max(1, sum(verdict.played for verdict in self._verdicts()))

    def coverage(self) -> list[Coverage]:
        coverage = []
        for outcome in self.outcomes:
            if pairs := [verdict for verdict, _ in outcome.pairs if verdict.truths_differ]:
                partings = [each.parted_at for each in pairs if each.parted_at is not None]
                coverage.append(
                    Coverage(
                        script=outcome.script.name,
                        pairs=len(pairs),
                        compared_steps=sum(each.compared for each in pairs),
                        played_steps=sum(each.played for each in pairs),
                        first_parted_at=min(partings, default=None),
                    )
                )
        return coverage

    def shortfall(self, declares_revealed: bool) -> str | None:
        if self.steps < LEAST_STEPS or self.share < LEAST_SHARE:
            parting = "revealed() values" if declares_revealed else "frames"
            return f"The twins' {parting} part so soon that only {self.steps} steps were compared."
        if declares_revealed and not self.has_revealed:
            return (
                "revealed() never changed, so no script reached the part of the game that "
                f"reveals. {PASS_AN_AGENT}"
            )
        return None

    def _verdicts(self) -> list[Comparison]:
        return [verdict for outcome in self.outcomes for verdict, _ in outcome.pairs]
