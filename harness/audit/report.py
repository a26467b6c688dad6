"""`audit.json`: the verdict of a twin audit, and what it rests on."""

from typing import Literal

from pydantic import JsonValue

from harness.records.model import Stored

Verdict = Literal["clean", "nothing-hidden", "leak", "inconclusive"]
# Raised whenever the audit gets stricter, so that no verdict of an earlier one stands in for it.
AUDIT_VERSION = 2


class Leak(Stored):
    """`step` counts the lines of `script`, and is 0 for `start`. Files are beside `audit.json`.

    `redrawn` names the draws in which the twins differ, where that is less than the whole secret.
    """

    kind: Literal["bytes", "timing"]
    script: list[str]
    step: int
    party: str
    path: str
    layer: Literal["game", "projection", "model request"]
    values: tuple[str, str]
    seed: str
    secrets: tuple[str, str]
    transcripts: tuple[str, str]
    picture: str | None = None
    redrawn: str | None = None


class Coverage(Stored):
    """One script, over its pairs whose truths differ. Steps are those at which the game moved."""

    script: str
    pairs: int
    compared_steps: int
    played_steps: int
    first_parted_at: int | None


class AuditReport(Stored):
    """`open_draws` counts the draws that follow `seed` and were searched for hidden state.

    `reused_from` is when the audit's own scripts were played, if they came from the cache.
    """

    format: Literal[1] = 1
    version: int | None = None
    verdict: Verdict
    reason: str
    game: str
    task: str | None = None
    build_hash: str
    params: dict[str, JsonValue]
    track: str
    fingerprint: str
    seed: str
    quick: bool
    reused_from: str | None = None
    infra_error: bool = False
    leaks: list[Leak]
    coverage: list[Coverage]
    share_compared: float
    pixels_judged: bool
    timing_tested: bool
    controls: dict[str, bool | None]
    open_draws: int = 0
    passed_a_reveal: bool | None = None
    not_proven: list[str]
    plays: int
    seconds: float

    @property
    def audit_version(self) -> int:
        """Before reports named it, only those of version 2 had `open_draws`."""
        return self.version or (2 if "open_draws" in self.model_fields_set else 1)
