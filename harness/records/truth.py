"""The lines of `truth.jsonl`: what only the host knew at each reply."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from harness.core.ports import HiddenState, Verdict
from harness.core.scene import Status


class TruthEntry(BaseModel):
    """One reply's entry. `action_id` is None for `start`. A field that was never set is not stored.

    `truth` is set where the game moved, and `revealed` too if the game has one. Where it
    could not be had, `truth_missing` is set instead. A judge's truth is the last entry's `truth`,
    or its `judge_truth` in a game that has an adapter too.
    """

    model_config = ConfigDict(extra="forbid", defer_build=True)

    action_id: str | None = Field(alias="actionId")
    tool: str | None = None
    refused: str | None = None
    failed: str | None = None
    tokens: int = 0
    reply_ms: float | None = None
    party: str
    game: int
    status: Status = Status()
    hack: dict[str, int] = Field(default_factory=dict)
    withheld: list[str] = Field(default_factory=list)
    truth: Any = None
    revealed: Any = None
    judge_truth: Any = None
    truth_missing: bool = False

    @property
    def hidden_state(self) -> HiddenState | None:
        if "truth" not in self.model_fields_set:
            return None
        return HiddenState(self.truth, self.revealed, "revealed" in self.model_fields_set)

    def add_hidden_state(self, hidden: HiddenState) -> None:
        if self.truth is None:
            self.truth = hidden.truth
        if hidden.declares_revealed:
            self.revealed = hidden.revealed

    def add_verdict(self, verdict: Verdict) -> None:
        if verdict.truth is not None:
            setattr(self, "judge_truth" if verdict.is_beside_adapter else "truth", verdict.truth)

    def as_json(self, only: set[str] | None = None) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True, include=only)
