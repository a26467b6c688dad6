"""Adds up what an audit compared."""

from dataclasses import dataclass, field

from harness.audit.compare import Comparison, reveals
from harness.audit.grounds import Compared
from harness.audit.report import Coverage
from harness.audit.scripts import Trial
from harness.audit.trace import Script, Trace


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
    """The outcomes at hand, on top of what was compared `earlier`."""

    outcomes: list[Outcome] = field(default_factory=list)
    earlier: Compared = field(default_factory=Compared)

    @property
    def has_twins(self) -> bool:
        return self.earlier.has_twins or any(each.truths_differ for each in self._verdicts())

    def compared(self) -> Compared:
        earlier, verdicts = self.earlier, self._verdicts()
        traces = (trace for each in self.outcomes for _, twins in each.pairs for trace in twins)
        return Compared(
            coverage=earlier.coverage + self._coverage(),
            has_revealed=earlier.has_revealed or any(reveals(each.moments) for each in traces),
            passed_a_reveal=earlier.passed_a_reveal or any(v.passed_a_reveal for v in verdicts),
        )

    def _coverage(self) -> list[Coverage]:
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

    def _verdicts(self) -> list[Comparison]:
        return [verdict for outcome in self.outcomes for verdict, _ in outcome.pairs]
